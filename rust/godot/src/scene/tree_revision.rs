//! Tells when what was read from the tree has to be read again.

use std::sync::atomic::{AtomicU64, Ordering};

static CHANGES: AtomicU64 = AtomicU64::new(0);

/// Changes whenever a node enters, leaves or moves in the tree.
pub fn tree_revision() -> u64 {
    CHANGES.load(Ordering::Relaxed)
}

pub fn note_tree_change() {
    CHANGES.fetch_add(1, Ordering::Relaxed);
}
