//! Decides which nodes draw their debug shapes.

use crate::class::listed_ids;
use crate::class::{Behaviour, Instance, global, in_editor};
use godot::classes::EditorInterface;
use godot::obj::Singleton;
use prowl_core::base::{NodeId, OrderedSet};
use std::cell::RefCell;

global! {
    /// The nodes that `ProwlServer.show_debug` has chosen.
    pub fn shown_nodes() -> RefCell<OrderedSet<NodeId>>
}

/// Whether to draw a node: by its own `show_debug`, by the server's, or as selected in the editor.
pub fn is_shown(show_debug: bool, node: impl Fn() -> NodeId) -> bool {
    let shown = shown_nodes().borrow();
    show_debug || !shown.is_empty() && shown.contains(&node()) || in_editor() && is_selected(node())
}

fn is_selected(node: NodeId) -> bool {
    let selection = EditorInterface::singleton().get_selection();
    selection
        .is_some_and(|selection| listed_ids(&selection.get_selected_nodes()).any(|id| id == node))
}

impl<B: Behaviour> Instance<B> {
    pub fn is_shown(&self, show_debug: bool) -> bool {
        self.is_in_tree() && is_shown(show_debug, || self.id())
    }
}
