//! A first-in, first-out queue of the nodes that wait to be read, a few in each tick.

use crate::base::{NodeId, UniqueQueue};

#[derive(Default)]
pub(super) struct NodeBacklog {
    turns: UniqueQueue<NodeId>,
    /// How many turns are left of the first round, once that has begun.
    first_round: Option<usize>,
}

impl NodeBacklog {
    /// Adds a node at the back. One that is already waiting keeps its place.
    pub fn push(&mut self, node: NodeId) {
        self.turns.push(node);
    }

    pub fn pop(&mut self) -> Option<NodeId> {
        self.first_round = self.first_round.map(|left| left.saturating_sub(1));
        self.turns.pop()
    }

    pub fn is_empty(&self) -> bool {
        self.turns.is_empty()
    }

    /// Takes the nodes that are waiting now as the first round. Later calls do nothing.
    pub fn begin_first_round(&mut self) {
        self.first_round.get_or_insert(self.turns.len());
    }

    pub fn has_done_first_round(&self) -> bool {
        self.first_round == Some(0)
    }
}
