//! Debug drawing. It goes straight to the rendering server, so it adds no node to anyone's scene.

mod overlay;
mod sketch;

pub use overlay::Overlay;
pub use sketch::{Sketch, palette};

use crate::engine::{in_editor, listed_ids};
use godot::classes::EditorInterface;
use godot::prelude::*;
use prowl_core::NodeId;

/// Whether to draw a node: if its `show_debug` says so, or it is selected in the editor.
pub fn is_shown(show_debug: bool, node: NodeId) -> bool {
    show_debug || is_selected(node)
}

fn is_selected(node: NodeId) -> bool {
    let selection = in_editor().then(|| EditorInterface::singleton().get_selection()).flatten();
    selection
        .is_some_and(|selection| listed_ids(&selection.get_selected_nodes()).any(|id| id == node))
}
