//! The agents of a side view that stand still, sorted along X so that each finds its neighbours by binary search.

use crate::base::{NodeId, OrderedMap, OrderedSet};
use glam::Vec2;

/// An agent that stands still, in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Stander {
    pub feet: Vec2,
    pub half_width: f32,
}

/// The agents of a world that stood in the last tick.
#[derive(Default)]
pub struct Standers {
    /// The agents, in the order in which they came to stand.
    nodes: OrderedSet<NodeId>,
    /// Their bodies, sorted along X, each after its index in `nodes`.
    by_x: Vec<(usize, Stander)>,
    greatest_half_width: f32,
    noted: OrderedMap<NodeId, Stander>,
}

/// The standers that one agent has to make room for, because they were there first.
#[derive(Clone, Copy, Default)]
pub struct EarlierStanders<'a> {
    by_x: &'a [(usize, Stander)],
    greatest_half_width: f32,
    count: usize,
}

impl Standers {
    pub fn before(&self, node: NodeId) -> EarlierStanders<'_> {
        let count = self.nodes.get_index_of(&node).unwrap_or(self.nodes.len());
        EarlierStanders { by_x: &self.by_x, greatest_half_width: self.greatest_half_width, count }
    }

    pub fn note(&mut self, node: NodeId, body: Stander) {
        self.noted.insert(node, body);
    }

    pub fn finish_tick(&mut self) {
        self.nodes.retain(|node| self.noted.contains_key(node));
        self.nodes.extend(self.noted.keys());
        self.by_x.clear();
        self.by_x.extend(self.nodes.iter().map(|node| self.noted[node]).enumerate());
        self.by_x.sort_by(|(_, a), (_, b)| a.feet.x.total_cmp(&b.feet.x));
        self.greatest_half_width =
            self.noted.values().map(|body| body.half_width).fold(0.0, f32::max);
        self.noted.clear();
    }
}

impl EarlierStanders<'_> {
    /// All those whose bodies come within `reach` of an X, and maybe some that are a little further.
    pub(super) fn near(self, x: f32, reach: f32) -> impl Iterator<Item = Stander> {
        let reach = reach + self.greatest_half_width;
        let first = self.by_x.partition_point(|(_, other)| other.feet.x < x - reach);
        let window =
            self.by_x[first..].iter().take_while(move |(_, other)| other.feet.x <= x + reach);
        window.filter(move |(index, _)| *index < self.count).map(|&(_, other)| other)
    }
}
