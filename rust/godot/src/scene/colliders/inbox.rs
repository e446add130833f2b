//! Collects what the engine and the game announce between two ticks.

use crate::class::id_of;
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet};
use prowl_core::collision::Aabb;
use std::cell::RefCell;
use std::rc::Rc;

/// The shared list of pending changes. Signal handlers write only to this, so a signal is safe at
/// any time.
pub type Inbox = Rc<RefCell<SceneChanges>>;

#[derive(Default)]
pub struct SceneChanges {
    /// The nodes that have left the tree. They are handled first, so one that came back is read afresh.
    pub removed: Vec<NodeId>,
    /// The nodes that have entered the tree, or whose shapes have changed.
    pub to_read: OrderedSet<NodeId>,
    /// The bodies whose watchers have reported a move.
    pub moved: Vec<NodeId>,
    /// The shapes whose resources have changed, for a reader that knows its shapes by RID.
    pub edited_shapes: Vec<Rid>,
    /// The boxes that the game has passed to `invalidate`, in metres.
    pub invalidated: Vec<Aabb>,
}

impl SceneChanges {
    /// Notes that a node which may collide has entered or left the tree.
    pub fn note_collider(&mut self, node: NodeId, is_added: bool) {
        if is_added {
            self.to_read.insert(node);
        } else {
            self.removed.push(node);
        }
    }

    /// Notes that a shape's node has entered or left the tree, which changes its parent.
    pub fn note_shape(&mut self, shape: &Node) {
        if let Some(parent) = shape.get_parent() {
            self.to_read.insert(id_of(&parent));
        }
    }

    /// Makes the tracker drop a node, and then read it as if it were new.
    pub fn replace(&mut self, node: NodeId) {
        self.removed.push(node);
        self.to_read.insert(node);
    }
}
