//! Gathers the state of the Prowl nodes under a root, and puts it back.

use crate::class::describe;
use crate::engine::{id_of, node_from};
use crate::{alert, flank, pursuit, sight};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::alert::Memory;
use prowl_core::save::{self, Number, Save, Saved};
use std::rc::Rc;

/// A node with state to save.
pub trait Persists {
    fn save(&self, paths: &Paths) -> Saved;

    /// Emits nothing. `None` if `saved` is of another class.
    fn load(&self, saved: &Saved, paths: &Paths) -> Option<()>;

    /// Emits the signals for what has changed, once every node has loaded.
    fn catch_up(&self) {}
}

/// Turns nodes into paths from the root, and back.
pub struct Paths<'a>(&'a Gd<Node>);

impl Paths<'_> {
    pub fn of(&self, id: NodeId) -> Option<String> {
        node_from::<Node>(id)
            .filter(|node| node.is_inside_tree())
            .map(|node| self.0.get_path_to(&node).to_string())
    }

    /// Warns if there is none.
    pub fn node(&self, path: &str) -> Option<NodeId> {
        let node = (!path.contains([':', '\0'])).then(|| self.0.get_node_or_null(path)).flatten();
        if node.is_none() {
            self.skip(path, "no longer exists");
        }
        node.map(|node| id_of(&node))
    }

    fn skip(&self, path: &str, cause: &str) {
        godot::global::push_warning(vslice![format!(
            "{}: the saved node {path:?} {cause}, and was skipped.",
            describe(self.0.instance_id())
        )]);
    }

    pub fn save_memory(&self, memory: Memory) -> save::Memory {
        save::Memory {
            position: save::point(memory.position),
            velocity: save::point(memory.velocity),
            target: memory.target.and_then(|id| self.of(id)),
            age: Number(memory.age),
        }
    }

    pub fn load_memory(&self, saved: &save::Memory) -> Memory {
        Memory {
            position: save::vector(saved.position),
            velocity: save::vector(saved.velocity),
            target: saved.target.as_ref().and_then(|path| self.node(path)),
            age: saved.age.0.max(0.0),
        }
    }
}

fn persistent(node: NodeId) -> Option<Rc<dyn Persists>> {
    [sight::persistent, alert::persistent, flank::persistent, pursuit::persistent]
        .into_iter()
        .find_map(|find| find(node))
}

pub fn collect(root: &Gd<Node>) -> Save {
    let (paths, below) = (Paths(root), root.find_children_ex("*").owned(false).done());
    let nodes = below.iter_shared().map(|node| id_of(&node)).chain([id_of(root)]);
    Save::new(
        nodes
            .filter_map(|id| {
                persistent(id).and_then(|state| Some((paths.of(id)?, state.save(&paths))))
            })
            .collect(),
    )
}

pub fn restore(root: &Gd<Node>, saved: &Save) {
    let (paths, mut loaded) = (Paths(root), Vec::new());
    for (path, saved) in &saved.nodes {
        let Some(node) = paths.node(path) else { continue };
        match persistent(node).filter(|state| state.load(saved, &paths).is_some()) {
            Some(state) => loaded.push((saved.detector.is_none(), state)),
            None => paths.skip(path, "is now of another class"),
        }
    }
    // In the order of a tick, with sight first.
    loaded.sort_by_key(|&(is_later, _)| is_later);
    loaded.iter().for_each(|(_, state)| state.catch_up());
}
