//! Debug drawing. Shapes go straight to the rendering server, so they add no node to anyone's scene.

mod captions;
mod overlay;
mod sketch;
pub mod switch;

pub use overlay::Overlay;
pub use sketch::{Sketch, palette};

use crate::engine::{in_editor, listed_ids};
use godot::classes::EditorInterface;
use godot::prelude::*;
use prowl_core::NodeId;

/// Whether to draw a node: by its own `show_debug`, by the server's, or as selected in the editor.
pub fn is_shown(show_debug: bool, node: NodeId) -> bool {
    show_debug || switch::shows(node) || is_selected(node)
}

fn is_selected(node: NodeId) -> bool {
    let selection = in_editor().then(|| EditorInterface::singleton().get_selection()).flatten();
    selection
        .is_some_and(|selection| listed_ids(&selection.get_selected_nodes()).any(|id| id == node))
}
