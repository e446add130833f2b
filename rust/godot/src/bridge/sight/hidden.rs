//! The targets that no detector sees, because they are in a hiding spot.

use crate::class::global;
use prowl_core::base::{NodeId, OrderedMap};
use std::cell::RefCell;

global! {
    /// Each target that hides, with its hiding spot.
    pub fn hidden_targets() -> RefCell<OrderedMap<NodeId, NodeId>>
}

/// Whether any of a node and its ancestors is in a hiding spot.
pub(super) fn is_hidden(lineage: &[NodeId]) -> bool {
    let hidden = hidden_targets().borrow();
    !hidden.is_empty() && lineage.iter().any(|node| hidden.contains_key(node))
}
