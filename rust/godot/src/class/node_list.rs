//! A property that lists nodes.

use super::identity::{EngineNode, id_of, node_from};
use godot::builtin::AnyArray;
use godot::prelude::*;
use prowl_core::base::NodeId;
use std::cell::{Cell, Ref, RefCell};

/// As scripts see it. Entries can be null, and freed ones turn null when it is next fetched.
pub type NodeList<T> = Array<Option<Gd<T>>>;

/// How often a list is used between readings, when no script has asked for it.
const USES_PER_READING: u8 = 31;

/// Scripts edit the array in place, and reading it costs more than most of a tick's other work. So
/// it is read again after a script has fetched it, and now and then for scripts that keep it.
pub struct WatchedList<T: EngineNode> {
    list: NodeList<T>,
    ids: RefCell<Vec<NodeId>>,
    is_empty: Cell<bool>,
    /// Some entry has been found freed since the last `drop_freed`.
    has_freed: Cell<bool>,
    uses_left: Cell<u8>,
    uses_per_reading: u8,
}

impl<T: EngineNode> Default for WatchedList<T> {
    fn default() -> Self {
        Array::new().into()
    }
}

impl<T: EngineNode> From<NodeList<T>> for WatchedList<T> {
    fn from(list: NodeList<T>) -> Self {
        Self {
            list,
            ids: RefCell::default(),
            is_empty: Cell::new(true),
            has_freed: Cell::new(false),
            uses_left: Cell::new(0),
            uses_per_reading: USES_PER_READING,
        }
    }
}

impl<T: EngineNode> From<&WatchedList<T>> for NodeList<T> {
    fn from(watched: &WatchedList<T>) -> Self {
        watched.uses_left.set(0);
        // The engine's `duplicate` crashes on a freed entry.
        let mut list = watched.list.clone();
        for (index, entry) in watched.entries().enumerate() {
            let is_freed = entry.is_none() && !AnyArray::at(&list, index).is_nil();
            if is_freed && !list.is_read_only() {
                list.set(index, Gd::null_arg());
                watched.has_freed.set(true);
            }
        }
        list
    }
}

impl<T: EngineNode> WatchedList<T> {
    /// Lists with different serials fall due in different ticks.
    pub fn stagger(&mut self, serial: usize) {
        self.uses_per_reading = USES_PER_READING - (serial % 13) as u8;
    }

    /// Some may have been freed since.
    pub fn ids(&self) -> Ref<'_, Vec<NodeId>> {
        if let Some(left) = self.uses_left.get().checked_sub(1) {
            self.uses_left.set(left);
        } else if let Ok(mut ids) = self.ids.try_borrow_mut() {
            self.uses_left.set(self.uses_per_reading);
            self.is_empty.set(self.list.is_empty());
            ids.clear();
            ids.extend(listed_ids(&self.list));
            if ids.len() < self.list.len() && self.has_freed_entry() {
                self.has_freed.set(true);
            }
        }
        self.ids.borrow()
    }

    fn has_freed_entry(&self) -> bool {
        let is_freed = |(index, entry): (usize, Option<NodeId>)| {
            entry.is_none() && !AnyArray::at(&self.list, index).is_nil()
        };
        self.entries().enumerate().any(is_freed)
    }

    /// Takes out the empty entries, once a node in the list has been freed. It is for a list whose order
    /// means nothing, and must not be called while a script may be going through it.
    pub fn drop_freed(&mut self) {
        if self.has_freed.take() && !self.list.is_read_only() {
            let live = Vec::from_iter(listed_ids(&self.list).filter_map(node_from::<T>));
            self.list.clear();
            live.iter().for_each(|node| self.list.push(Some(node)));
        }
    }

    /// Read afresh, each in its place. A null or freed entry is `None`.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Option<NodeId>> {
        let list: &AnyArray = &self.list;
        (0..list.len())
            .map(|index| list.at(index).try_to::<Gd<Object>>().ok().map(|node| id_of(&node)))
    }

    /// Adds a node unless it is listed, or takes it out.
    pub fn set_listed(&mut self, node: &Gd<T>, is_listed: bool) {
        let index = self.entries().position(|entry| entry == Some(id_of(node)));
        if index.is_some() == is_listed {
            return;
        }
        if self.list.is_read_only() {
            self.list = NodeList::from(&*self).duplicate_shallow();
        }
        match index {
            Some(index) => _ = self.list.remove(index),
            None => self.list.push(Some(node)),
        }
        self.uses_left.set(0);
    }

    /// False also when every entry is null or freed.
    pub fn is_empty(&self) -> bool {
        self.ids().is_empty() && self.is_empty.get()
    }
}

/// The ids of the live objects in an array.
pub fn listed_ids(list: &AnyArray) -> impl Iterator<Item = NodeId> {
    let object_at = |index| list.at(index).try_to::<Gd<Object>>().ok();
    (0..list.len()).filter_map(object_at).map(|object| id_of(&object))
}
