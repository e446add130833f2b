//! The open and settled nodes of one direction of a search.

use glam::Vec3;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Default)]
struct Label {
    /// The tree's stamp while it is open, and one more once it is settled.
    stamp: u32,
    cost: f32,
}

/// A gate, with what expanding it needs: fetching that from the mesh would miss the cache.
#[derive(Clone, Copy, Default)]
pub(super) struct Passage {
    pub gate: u32,
    pub to: u32,
    pub arrival: Vec3,
}

/// Stamps spare clearing it, so a short search costs the same in any world.
#[derive(Default)]
pub(super) struct Tree {
    labels: Vec<Label>,
    /// For each labelled node, its parent and how it was entered. Labels are read far more often.
    trail: Vec<(u32, Passage)>,
    /// The bits of a non-negative key, then the node.
    open: BinaryHeap<Reverse<u64>>,
    stamp: u32,
}

impl Tree {
    pub fn restart(&mut self, nodes: usize) {
        if self.stamp >= u32::MAX - 3 {
            *self = Self::default();
        }
        self.stamp += 2;
        self.open.clear();
        if self.labels.len() < nodes {
            self.labels.resize(nodes, Label::default());
            self.trail.resize(nodes, Default::default());
        }
    }

    pub fn cost_of(&self, node: u32) -> f32 {
        let label = &self.labels[node as usize];
        if label.stamp >= self.stamp { label.cost } else { f32::INFINITY }
    }

    pub fn is_settled(&self, node: u32) -> bool {
        self.labels[node as usize].stamp > self.stamp
    }

    pub fn offer(
        &mut self,
        node: u32,
        passage: Passage,
        parent: u32,
        cost: f32,
        estimate: impl FnOnce() -> f32,
    ) {
        if cost < self.cost_of(node) && !self.is_settled(node) {
            self.labels[node as usize] = Label { stamp: self.stamp, cost };
            self.trail[node as usize] = (parent, passage);
            let key = cost + estimate().max(0.0);
            self.open.push(Reverse(u64::from(key.to_bits()) << 32 | u64::from(node)));
        }
    }

    /// The open node with the least key.
    pub fn peek(&mut self) -> Option<(f32, u32)> {
        loop {
            let Reverse(entry) = *self.open.peek()?;
            if !self.is_settled(entry as u32) {
                return Some((f32::from_bits((entry >> 32) as u32), entry as u32));
            }
            self.open.pop();
        }
    }

    /// Settles the node that `peek` gave.
    pub fn settle(&mut self, node: u32) -> (f32, Passage) {
        self.open.pop();
        self.labels[node as usize].stamp += 1;
        (self.labels[node as usize].cost, self.trail[node as usize].1)
    }

    pub fn open_count(&self) -> usize {
        self.open.len()
    }

    /// From a node to the root.
    pub fn gates_from(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.trail.get(node as usize), |(parent, _)| {
            self.trail.get(*parent as usize)
        })
        .map(|(_, passage)| passage.gate)
    }
}
