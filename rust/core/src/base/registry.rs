//! Dense storage for the state of one kind of node, with lookups by node and by parent.

use super::NodeId;
use rustc_hash::FxHashMap;
use slotmap::DenseSlotMap;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

slotmap::new_key_type! {
    /// Names one entry of a `Registry`, or nothing once that entry has been removed.
    pub struct EntryKey;
}

/// Whether a node takes part in the tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ProcessState {
    Running,
    #[default]
    Paused,
    /// The game has switched the node off, so others do not count on it as they do during a pause.
    Disabled,
}

pub struct RegistryEntry<T> {
    pub node: NodeId,
    pub process_state: ProcessState,
    pub value: T,
    parent: Option<NodeId>,
}

impl<T> RegistryEntry<T> {
    pub fn is_running(&self) -> bool {
        self.process_state == ProcessState::Running
    }
}

/// Finds keys by node and by parent.
#[derive(Default)]
pub struct NodeIndex {
    by_node: FxHashMap<NodeId, EntryKey>,
    by_parent: FxHashMap<NodeId, SmallVec<[EntryKey; 1]>>,
}

impl NodeIndex {
    pub fn insert(&mut self, key: EntryKey, node: NodeId, parent: Option<NodeId>) {
        self.by_node.insert(node, key);
        if let Some(parent) = parent {
            self.by_parent.entry(parent).or_default().push(key);
        }
    }

    pub fn remove(&mut self, node: NodeId, parent: Option<NodeId>) {
        let key = self.by_node.remove(&node);
        let Some(parent) = parent else { return };
        let Some(siblings) = self.by_parent.get_mut(&parent) else { return };
        siblings.retain(|other| Some(*other) != key);
        if siblings.is_empty() {
            self.by_parent.remove(&parent);
        }
    }

    pub fn key_of(&self, node: NodeId) -> Option<EntryKey> {
        self.by_node.get(&node).copied()
    }

    /// The keys of a parent's children, oldest first.
    pub fn children_of(&self, parent: NodeId) -> &[EntryKey] {
        self.by_parent.get(&parent).map_or(&[], |keys| keys)
    }
}

pub struct Registry<T> {
    entries: DenseSlotMap<EntryKey, RegistryEntry<T>>,
    index: NodeIndex,
}

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self { entries: DenseSlotMap::default(), index: NodeIndex::default() }
    }
}

impl<T> Registry<T> {
    /// Adds a node's state. It starts paused.
    pub fn insert(&mut self, node: NodeId, parent: Option<NodeId>, value: T) -> EntryKey {
        let entry = RegistryEntry { node, process_state: ProcessState::Paused, value, parent };
        let key = self.entries.insert(entry);
        self.index.insert(key, node, parent);
        key
    }

    pub fn remove(&mut self, key: EntryKey) -> Option<T> {
        let entry = self.entries.remove(key)?;
        self.index.remove(entry.node, entry.parent);
        Some(entry.value)
    }

    pub fn set_process_state(&mut self, key: EntryKey, state: ProcessState) {
        self.entries[key].process_state = state;
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn entry(&self, key: EntryKey) -> Option<&RegistryEntry<T>> {
        self.entries.get(key)
    }

    pub fn get_mut(&mut self, key: EntryKey) -> Option<&mut T> {
        Some(&mut self.entries.get_mut(key)?.value)
    }

    pub fn find(&self, node: NodeId) -> Option<&T> {
        Some(&self[self.index.key_of(node)?])
    }

    #[cfg(test)]
    pub fn find_mut(&mut self, node: NodeId) -> Option<&mut T> {
        self.get_mut(self.index.key_of(node)?)
    }

    /// The keys of a parent's children, oldest first.
    pub fn children_of(&self, parent: NodeId) -> &[EntryKey] {
        self.index.children_of(parent)
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntryKey, &RegistryEntry<T>)> {
        self.entries.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (EntryKey, &mut RegistryEntry<T>)> {
        self.entries.iter_mut()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.values_mut().map(|entry| &mut entry.value)
    }

    pub fn running_mut(&mut self) -> impl Iterator<Item = (EntryKey, &mut T)> {
        let running = self.iter_mut().filter(|(_, entry)| entry.is_running());
        running.map(|(key, entry)| (key, &mut entry.value))
    }
}

impl<T> Index<EntryKey> for Registry<T> {
    type Output = T;

    fn index(&self, key: EntryKey) -> &T {
        &self.entries[key].value
    }
}

impl<T> IndexMut<EntryKey> for Registry<T> {
    fn index_mut(&mut self, key: EntryKey) -> &mut T {
        &mut self.entries[key].value
    }
}
