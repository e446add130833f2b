//! What a class implements to be part of a saved state.

use crate::class::{describe, id_of, node_from};
use godot::prelude::*;
use prowl_core::base::{NodeId, NodePaths, saved_state};

/// A node with state to save.
pub trait Persists {
    fn save(&self, paths: &Paths) -> saved_state::Saved;

    /// Emits nothing. `None` if `saved` is of another class.
    fn load(&self, saved: &saved_state::Saved, paths: &Paths) -> Option<()>;

    /// Emits the signals for what has changed, once every node has loaded.
    fn catch_up(&self) {}
}

/// Turns nodes into paths from the root, and back.
pub struct Paths<'a>(pub &'a Gd<Node>);

impl NodePaths for Paths<'_> {
    fn path_of(&self, id: NodeId) -> Option<String> {
        node_from::<Node>(id)
            .filter(|node| node.is_inside_tree())
            .map(|node| self.0.get_path_to(&node).to_string())
    }

    /// Warns if there is none.
    fn node_at(&self, path: &str) -> Option<NodeId> {
        let node = (!path.contains([':', '\0'])).then(|| self.0.get_node_or_null(path)).flatten();
        if node.is_none() {
            self.skip(path, "no longer exists");
        }
        node.map(|node| id_of(&node))
    }
}

impl Paths<'_> {
    pub fn skip(&self, path: &str, cause: &str) {
        godot::global::push_warning(vslice![format!(
            "{}: the saved node {path:?} {cause}, and was skipped.",
            describe(self.0.instance_id())
        )]);
    }
}
