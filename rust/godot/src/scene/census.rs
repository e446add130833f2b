//! Keeps track of the nodes of one class as they enter and leave the tree.

use crate::class::id_of;
use crate::ffi::Subscription;
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet};
use std::cell::{Ref, RefCell};
use std::rc::Rc;

/// Calls `note` with true for each node of a class that is in the tree, in the tree's order, and
/// for each that enters later. Calls it with false for each node that leaves.
pub fn watch_tree<T: Inherits<Node>>(
    tree: &Gd<SceneTree>,
    note: impl Fn(&Gd<T>, bool) + Clone + 'static,
) -> [Subscription; 2] {
    if let Some(root) = tree.get_root() {
        let class = T::class_id().to_gstring();
        let below = root.find_children_ex("").type_(&class).owned(false).done();
        let all = std::iter::once(root.upcast::<Node>()).chain(below.iter_shared());
        let present = all.filter(|node| node.is_inside_tree());
        present.filter_map(|node| node.try_cast().ok()).for_each(|node| note(&node, true));
    }
    [("node_added", true), ("node_removed", false)].map(|(signal, is_added)| {
        let note = note.clone();
        Subscription::new(tree, signal, move |arguments| {
            let node = arguments.first().and_then(|node| node.try_to::<Gd<Node>>().ok());
            if let Some(Ok(node)) = node.map(Gd::try_cast) {
                note(&node, is_added);
            }
        })
    })
}

/// The nodes of one class that are in the tree.
pub struct Census {
    members: Rc<RefCell<OrderedSet<NodeId>>>,
    _subscriptions: [Subscription; 2],
}

impl Census {
    pub fn of<T: Inherits<Node>>(tree: &Gd<SceneTree>) -> Self {
        let members = Rc::<RefCell<OrderedSet<NodeId>>>::default();
        let noted = members.clone();
        let note = move |node: &Gd<T>, is_added: bool| {
            let members = &mut *noted.borrow_mut();
            if is_added {
                members.insert(id_of(node));
            } else {
                members.swap_remove(&id_of(node));
            }
        };
        Self { members, _subscriptions: watch_tree(tree, note) }
    }

    pub fn members(&self) -> Ref<'_, OrderedSet<NodeId>> {
        self.members.borrow()
    }
}
