//! The states of all the nodes of one class that are in the tree, side by side.

use super::identity::id_of;
use super::instance::{Behaviour, Shared};
use prowl_core::base::NodeId;
use rustc_hash::FxHashMap;
use slotmap::DenseSlotMap;
use smallvec::SmallVec;
use std::cell::{Ref, RefCell, RefMut};

slotmap::new_key_type! {
    pub struct RowKey;
}

pub struct Row<B: Behaviour> {
    pub state: B,
    pub node: Shared<B>,
    /// In a running game, and not paused.
    pub is_running: bool,
    parent: Option<NodeId>,
}

pub type Rows<B> = DenseSlotMap<RowKey, Row<B>>;

#[derive(Default)]
struct Index {
    by_node: FxHashMap<NodeId, RowKey>,
    by_parent: FxHashMap<NodeId, SmallVec<[RowKey; 1]>>,
}

/// Borrowing one node's state borrows the rows of its whole class, so no script may run meanwhile.
#[derive(Default)]
pub struct Table<B: Behaviour> {
    rows: RefCell<Rows<B>>,
    index: RefCell<Index>,
}

impl<B: Behaviour> Table<B> {
    pub fn rows(&self) -> Ref<'_, Rows<B>> {
        self.rows.borrow()
    }

    pub fn rows_mut(&self) -> RefMut<'_, Rows<B>> {
        self.rows.borrow_mut()
    }

    /// For a pass in which scripts can add and remove rows.
    pub fn running_keys(&self) -> Vec<RowKey> {
        self.rows().iter().filter(|(_, row)| row.is_running).map(|(key, _)| key).collect()
    }

    pub fn key_of(&self, node: NodeId) -> Option<RowKey> {
        self.index.borrow().by_node.get(&node).copied()
    }

    pub fn node(&self, key: RowKey) -> Option<Shared<B>> {
        Some(self.rows().get(key)?.node.clone())
    }

    pub fn find(&self, node: NodeId) -> Option<Shared<B>> {
        self.node(self.key_of(node)?)
    }

    /// Oldest first. Empty unless the class [`Behaviour::IS_FOUND_BY_PARENT`].
    pub fn children_of(&self, parent: NodeId) -> SmallVec<[RowKey; 1]> {
        self.index.borrow().by_parent.get(&parent).cloned().unwrap_or_default()
    }

    pub fn newest_child_of(&self, parent: NodeId) -> Option<RowKey> {
        self.index.borrow().by_parent.get(&parent)?.last().copied()
    }

    pub(super) fn insert(&self, node: Shared<B>, state: B) -> RowKey {
        let parent = node
            .as_node()
            .get_parent()
            .filter(|_| B::IS_FOUND_BY_PARENT)
            .map(|parent| id_of(&parent));
        let (id, index) = (node.id(), &mut *self.index.borrow_mut());
        let key = self.rows_mut().insert(Row { state, node, is_running: false, parent });
        index.by_node.insert(id, key);
        parent.into_iter().for_each(|parent| index.by_parent.entry(parent).or_default().push(key));
        key
    }

    pub(super) fn remove(&self, key: RowKey) -> Option<B> {
        let Row { state, node, parent, .. } = self.rows_mut().remove(key)?;
        let index = &mut *self.index.borrow_mut();
        index.by_node.remove(&node.id());
        if let Some((parent, siblings)) =
            parent.and_then(|id| Some((id, index.by_parent.get_mut(&id)?)))
        {
            siblings.retain(|other| *other != key);
            if siblings.is_empty() {
                index.by_parent.remove(&parent);
            }
        }
        Some(state)
    }

    /// Gives every state back to its node.
    pub fn clear(&self) {
        let nodes = Vec::from_iter(self.rows().values().map(|row| row.node.clone()));
        nodes.iter().for_each(|node| node.withdraw());
    }
}
