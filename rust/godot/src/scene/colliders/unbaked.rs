//! Records the nodes whose colliders are not baked with the level.
//!
//! A *fixture* is a door or a platform's body, which a map takes in apart from its tiles. A
//! *character* is no ground at all, and neither is anything that it carries.

use crate::class::{id_of, node_from};
use crate::scene::bodies::Bodies;
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet};
use prowl_core::collision::Owner;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Default)]
pub struct Unbaked {
    pub fixtures: Rc<Subtrees>,
    pub characters: Rc<Subtrees>,
}

impl Unbaked {
    /// Whether a body is part of an agent's character, or of any character body such as the player's. A platform
    /// that an agent steers is not, since others walk on it.
    pub fn is_carried<D: Bodies>(&self, owner: &Owner) -> bool {
        let is_character = |&node: &NodeId| node_from::<D::Character>(node).is_some();
        (self.characters.among(&owner.lineage).is_some() || owner.lineage.iter().any(is_character))
            && self.fixtures.among(&owner.lineage).is_none()
    }

    /// Whether any of these nodes is a fixture or an agent's character.
    pub fn holds(&self, nodes: &[NodeId]) -> bool {
        self.characters.among(nodes).or_else(|| self.fixtures.among(nodes)).is_some()
    }

    /// Returns the nodes that have joined or left a fixture or a character since the last call.
    pub(super) fn take_changes(&self) -> Vec<NodeId> {
        let roots = self.fixtures.changed.take().into_iter().chain(self.characters.changed.take());
        let with_parts = |root: Gd<Node>| {
            let parts = root.find_children_ex("*").owned(false).done();
            Vec::from_iter(parts.iter_shared().chain([root]).map(|node| id_of(&node)))
        };
        roots.filter_map(node_from::<Node>).flat_map(with_parts).collect()
    }
}

/// A set of nodes, each with all that is below it.
#[derive(Default)]
pub struct Subtrees {
    /// Each root, and how many `Registration`s hold it.
    roots: RefCell<FxHashMap<NodeId, u32>>,
    /// The roots that have been added or released since `take_changes`.
    changed: RefCell<OrderedSet<NodeId>>,
}

/// Keeps a node among some `Subtrees` until it is dropped.
pub struct Registration {
    subtrees: Rc<Subtrees>,
    pub root: NodeId,
}

impl Subtrees {
    pub fn add(self: &Rc<Self>, root: NodeId) -> Registration {
        let roots = &mut *self.roots.borrow_mut();
        let count = roots.entry(root).or_default();
        *count += 1;
        if *count == 1 {
            self.note_change(root);
        }
        Registration { subtrees: self.clone(), root }
    }

    /// Returns the first of these nodes that is a root.
    pub fn among(&self, lineage: &[NodeId]) -> Option<NodeId> {
        let roots = self.roots.borrow();
        if roots.is_empty() {
            return None;
        }
        lineage.iter().find(|node| roots.contains_key(node)).copied()
    }

    /// A second change undoes the first, so the list stays short in a world where no map reads it.
    fn note_change(&self, root: NodeId) {
        let changed = &mut *self.changed.borrow_mut();
        if !changed.swap_remove(&root) {
            changed.insert(root);
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let Self { subtrees, root } = self;
        let roots = &mut *subtrees.roots.borrow_mut();
        let count = roots.remove(root).unwrap_or(1) - 1;
        if count > 0 {
            roots.insert(*root, count);
        } else {
            subtrees.note_change(*root);
        }
    }
}
