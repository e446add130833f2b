//! Counts the changes to the scene tree, so that a cache can tell when to read the tree again.

use std::sync::atomic::{AtomicU64, Ordering};

static CHANGES: AtomicU64 = AtomicU64::new(0);

/// Returns a number that changes whenever a node enters, leaves or moves in the tree.
pub fn tree_revision() -> u64 {
    CHANGES.load(Ordering::Relaxed)
}

pub fn note_tree_change() {
    CHANGES.fetch_add(1, Ordering::Relaxed);
}
