//! A first-in, first-out queue that holds each item at most once.

use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::hash::Hash;

pub struct UniqueQueue<T> {
    order: VecDeque<T>,
    waiting: FxHashSet<T>,
}

impl<T> Default for UniqueQueue<T> {
    fn default() -> Self {
        Self { order: VecDeque::new(), waiting: FxHashSet::default() }
    }
}

impl<T: Copy + Eq + Hash> UniqueQueue<T> {
    /// Adds an item at the back. An item that is already waiting keeps its place.
    pub fn push(&mut self, item: T) {
        if self.waiting.insert(item) {
            self.order.push_back(item);
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        let item = self.order.pop_front()?;
        self.waiting.remove(&item);
        Some(item)
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.order.iter().copied()
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }
}
