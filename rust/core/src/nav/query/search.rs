//! The one best-first search. With an estimate it is A*, and without one it is Dijkstra's.

use crate::nav::mesh::NONE;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A graph, and what is sought in it. Nodes are small numbers.
pub(crate) trait Problem {
    /// How a node was entered, with all that expanding it needs.
    type Entry: Copy;

    /// Offers `search` each node that follows this one.
    fn expand(&mut self, from: Visit<Self::Entry>, search: &mut Search<Self::Entry>);

    /// What is left to pay, if the goal is at this node.
    fn cost_to_finish(&self, _entry: &Self::Entry) -> Option<f32> {
        None
    }
}

/// A node, and the least that it costs to get there. The start's node is `NONE`.
#[derive(Clone, Copy)]
pub(crate) struct Visit<E> {
    pub node: u32,
    pub cost: f32,
    pub entry: E,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Limits {
    pub max_nodes: Option<usize>,
    /// The greatest sum of a node's cost and its estimate.
    pub max_cost: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Found {
        node: u32,
        cost: f32,
    },
    /// The most promising node so far, and its cost with its estimate.
    OutOfNodes {
        node: u32,
        key: f32,
    },
    /// Nothing is left within the cost limit.
    Exhausted,
}

#[derive(Clone, Copy, Default)]
struct Label {
    /// The search's stamp while the node is open, and one more once it is settled.
    stamp: u32,
    /// The node's index in `trail`.
    place: u32,
}

/// The state of a search, which is reused for the next. Stamps make clearing it needless, so a short search
/// costs the same in any world.
pub(crate) struct Search<E> {
    labels: Vec<Label>,
    /// Each node that has been offered, as its parent and its visit. The list is packed, so that it stays in
    /// the cache.
    trail: Vec<(u32, Visit<E>)>,
    /// The open list. An entry has the bits of a non-negative key in its upper half, and the node in its
    /// lower.
    open: BinaryHeap<Reverse<u64>>,
    settled: Vec<u32>,
    stamp: u32,
}

impl<E> Default for Search<E> {
    fn default() -> Self {
        Self {
            labels: Vec::new(),
            trail: Vec::new(),
            open: BinaryHeap::new(),
            settled: Vec::new(),
            stamp: 0,
        }
    }
}

impl<E: Copy> Search<E> {
    pub fn restart(&mut self) {
        if self.stamp >= u32::MAX - 3 {
            *self = Self::default();
        }
        self.stamp += 2;
        self.open.clear();
        self.trail.clear();
        self.settled.clear();
    }

    /// Searches from `start` until the goal cannot be bettered or a limit is met.
    pub fn run(
        &mut self,
        problem: &mut impl Problem<Entry = E>,
        start: E,
        limits: Limits,
    ) -> Outcome {
        self.restart();
        let mut bound = limits.max_cost.map_or(f32::INFINITY, f32::next_up);
        let mut visit = Visit { node: NONE, cost: 0.0, entry: start };
        let mut found = None;
        loop {
            let total = problem.cost_to_finish(&visit.entry).map(|rest| visit.cost + rest);
            if let Some(cost) = total.filter(|&cost| cost < bound) {
                bound = cost;
                found = Some(Outcome::Found { node: visit.node, cost });
            }
            problem.expand(visit, self);
            let Some((key, node)) = self.peek().filter(|&(key, _)| key < bound) else {
                return found.unwrap_or(Outcome::Exhausted);
            };
            if limits.max_nodes.is_some_and(|limit| self.settled.len() >= limit) {
                return found.unwrap_or(Outcome::OutOfNodes { node, key });
            }
            visit = self.settle(node);
        }
    }

    /// Expands one node, for two searches that take turns.
    pub fn advance(&mut self, problem: &mut impl Problem<Entry = E>) {
        if let Some((_, node)) = self.peek() {
            let visit = self.settle(node);
            problem.expand(visit, self);
        }
    }

    /// Takes a way to a node if it is the cheapest so far.
    #[inline(always)]
    pub fn offer(&mut self, parent: u32, visit: Visit<E>, estimate: impl FnOnce() -> f32) {
        let Visit { node, cost, .. } = visit;
        if node as usize >= self.labels.len() {
            self.labels.resize(node as usize + 1, Label::default());
        }
        let label = &mut self.labels[node as usize];
        if label.stamp < self.stamp && cost < f32::INFINITY {
            *label = Label { stamp: self.stamp, place: self.trail.len() as u32 };
            self.trail.push((parent, visit));
        } else if label.stamp == self.stamp && cost < self.trail[label.place as usize].1.cost {
            self.trail[label.place as usize] = (parent, visit);
        } else {
            return;
        }
        let key = cost + estimate().max(0.0);
        self.open.push(Reverse(u64::from(key.to_bits()) << 32 | u64::from(node)));
    }

    #[inline]
    fn find(&self, node: u32) -> Option<&(u32, Visit<E>)> {
        let label = self.labels.get(node as usize).filter(|label| label.stamp >= self.stamp)?;
        self.trail.get(label.place as usize)
    }

    /// Returns the least cost of a node so far, or infinity if it has not been offered.
    pub fn cost_of(&self, node: u32) -> f32 {
        self.find(node).map_or(f32::INFINITY, |(_, visit)| visit.cost)
    }

    pub fn parent_of(&self, node: u32) -> u32 {
        self.find(node).map_or(NONE, |&(parent, _)| parent)
    }

    pub fn is_settled(&self, node: u32) -> bool {
        self.labels.get(node as usize).is_some_and(|label| label.stamp > self.stamp)
    }

    /// Returns the least key in the open list, and its node.
    #[inline]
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
    #[inline(always)]
    fn settle(&mut self, node: u32) -> Visit<E> {
        self.open.pop();
        self.labels[node as usize].stamp += 1;
        self.settled.push(node);
        self.visit(node)
    }

    #[inline]
    fn visit(&self, node: u32) -> Visit<E> {
        self.trail[self.labels[node as usize].place as usize].1
    }

    pub fn open_count(&self) -> usize {
        self.open.len()
    }

    /// Returns the settled nodes, in the order that they were settled.
    pub fn settled(&self) -> impl ExactSizeIterator<Item = Visit<E>> {
        self.settled.iter().map(|&node| self.visit(node))
    }

    /// The entries from a node back to the start, which is left out.
    pub fn trail_from(&self, node: u32) -> impl Iterator<Item = E> {
        let ancestry = std::iter::successors(self.find(node), |(parent, _)| self.find(*parent));
        ancestry.map(|(_, visit)| visit.entry)
    }
}
