//! Records which nodes are *fixtures*: the doors and platform bodies whose colliders are not baked
//! with the level.

use crate::class::{id_of, node_from};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Default)]
pub struct Fixtures {
    /// Each fixture's root, and how many `Fixture`s hold it.
    roots: RefCell<FxHashMap<NodeId, u32>>,
    /// The roots that have been added or released since `take_changes`.
    changed: RefCell<OrderedSet<NodeId>>,
}

/// A guard that keeps a node registered as a fixture until it is dropped.
pub struct Fixture(Rc<Fixtures>, pub NodeId);

impl Fixtures {
    pub fn add(self: &Rc<Self>, root: NodeId) -> Fixture {
        *self.roots.borrow_mut().entry(root).or_default() += 1;
        self.changed.borrow_mut().insert(root);
        Fixture(self.clone(), root)
    }

    /// Returns the first of these nodes that is the root of a fixture.
    pub fn among(&self, lineage: &[NodeId]) -> Option<NodeId> {
        let roots = self.roots.borrow();
        if roots.is_empty() {
            return None;
        }
        lineage.iter().find(|node| roots.contains_key(node)).copied()
    }

    /// Returns the nodes that have joined or left a fixture since the last call.
    pub(super) fn take_changes(&self) -> Vec<NodeId> {
        let roots = self.changed.take().into_iter().filter_map(node_from::<Node>);
        let with_parts = |root: Gd<Node>| {
            let parts = root.find_children_ex("*").owned(false).done();
            Vec::from_iter(parts.iter_shared().chain([root]).map(|node| id_of(&node)))
        };
        roots.flat_map(with_parts).collect()
    }
}

impl Drop for Fixture {
    fn drop(&mut self) {
        let Self(fixtures, root) = self;
        let roots = &mut *fixtures.roots.borrow_mut();
        let count = roots.remove(root).unwrap_or(1) - 1;
        if count > 0 {
            roots.insert(*root, count);
        }
        fixtures.changed.borrow_mut().insert(*root);
    }
}
