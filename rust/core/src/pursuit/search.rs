//! A* over the gates, from one end or from both. A gate's place is the middle of its edge.

use super::costs::Costs;
use super::locate::Spot;
use super::navmesh::{Exit, NONE, NavMesh, Polygon};
use super::patches::PatchRef;
use super::search_tree::{Passage, Tree};
use crate::cache::prefetch;
use glam::Vec3;
use rustc_hash::FxHashMap;

/// How much more a metre costs a flanker on the wrong side of the straight line.
const WRONG_SIDE_COST: f32 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SearchMode {
    #[default]
    Forward,
    Bidirectional,
}

/// What earlier searches for the same goal learnt: for some nodes, a better estimate of the rest.
pub(super) type Learnt = FxHashMap<u32, f32>;

#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    pub mesh: &'a NavMesh,
    pub costs: &'a Costs,
    pub start: Spot,
    pub goal: Spot,
    pub max_nodes: usize,
    /// Positive to keep right of the straight line, negative to keep left, or 0.
    pub side: f32,
    /// Unless it is empty, a forward search keeps to these patches.
    pub within: &'a [PatchRef],
}

impl Query<'_> {
    /// From a point in a polygon of `terrain` to the far end of one of its exits.
    pub fn cost_through(&self, terrain: u16, point: Vec3, exit: &Exit) -> f32 {
        let mut cost = point.distance(exit.point) * self.costs.travel(terrain)
            + self.costs.entry(terrain, exit.terrain);
        if exit.twin == NONE {
            cost += if self.costs.allows(exit.kind) {
                self.mesh.gate(exit.gate).toll
            } else {
                f32::INFINITY
            };
        }
        let is_astray = self.side != 0.0
            && super::turn(self.goal.point - self.start.point, exit.point - self.start.point)
                * self.side
                < 0.0;
        if is_astray { cost * WRONG_SIDE_COST } else { cost }
    }

    fn may_enter(&self, polygon: u32) -> bool {
        self.within.is_empty() || self.within.contains(&self.mesh.patch_of(polygon))
    }

    fn passage(&self, exit: &Exit) -> Passage {
        Passage { gate: exit.gate, to: exit.to, arrival: self.arrival(exit) }
    }

    pub fn arrival(&self, exit: &Exit) -> Vec3 {
        if exit.twin == NONE { self.mesh.gate(exit.gate).arrival } else { exit.point }
    }

    /// From a point in the goal's polygon.
    pub fn last_stretch(&self, point: Vec3) -> f32 {
        point.distance(self.goal.point)
            * self.costs.travel(self.mesh.polygon(self.goal.polygon).terrain)
    }

    fn estimate(&self, from: Vec3, to: Vec3) -> f32 {
        from.distance(to) * self.costs.cheapest
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    Found {
        cost: f32,
    },
    /// The gates lead to the most promising place so far.
    OutOfNodes,
    NoWay,
}

/// Keeps its memory from search to search.
#[derive(Default)]
pub(super) struct Search {
    forward: Tree,
    backward: Tree,
    settled: Vec<u32>,
    pub gates: Vec<u32>,
    pub expanded: usize,
}

impl Search {
    pub fn run(&mut self, query: &Query, mode: SearchMode) -> Outcome {
        match mode {
            SearchMode::Bidirectional if query.side == 0.0 => self.run_bidirectional(query),
            _ => self.run_forward(query, None),
        }
    }

    /// With `learnt`, repeated searches that each run out of nodes still get there in the end.
    pub fn run_forward(&mut self, query: &Query, learnt: Option<&mut Learnt>) -> Outcome {
        let (mesh, tree) = (query.mesh, &mut self.forward);
        tree.restart(mesh.gates.capacity());
        self.settled.clear();
        let known = learnt.as_deref().filter(|learnt| !learnt.is_empty());
        let mut best = (f32::INFINITY, NONE);
        let (mut node, mut polygon_id, mut point, mut cost) =
            (NONE, query.start.polygon, query.start.point, 0.0);
        let outcome = loop {
            if polygon_id == query.goal.polygon && cost + query.last_stretch(point) < best.0 {
                best = (cost + query.last_stretch(point), node);
            }
            let polygon = mesh.polygon(polygon_id);
            for exit in &polygon.exits {
                // An edge is one node for both ways: whichever way reaches it cheaper leaves the other
                // nothing to offer.
                let next = exit.gate.min(exit.twin);
                if !tree.is_settled(next) && query.may_enter(exit.to) {
                    tree.offer(
                        next,
                        query.passage(exit),
                        node,
                        cost + query.cost_through(polygon.terrain, point, exit),
                        || {
                            prefetch(mesh.polygon(exit.to), size_of::<Polygon>());
                            known.and_then(|known| known.get(&next).copied()).unwrap_or_else(|| {
                                query.estimate(query.arrival(exit), query.goal.point)
                            })
                        },
                    );
                }
            }
            let Some((key, next)) = tree.peek().filter(|&(key, _)| key < best.0) else {
                node = best.1;
                break if best.0.is_finite() {
                    Outcome::Found { cost: best.0 }
                } else {
                    Outcome::NoWay
                };
            };
            if self.settled.len() >= query.max_nodes {
                if best.0.is_finite() {
                    node = best.1;
                    break Outcome::Found { cost: best.0 };
                }
                node = next;
                if let Some(learnt) = learnt {
                    learnt.extend(
                        self.settled.iter().map(|&settled| (settled, key - tree.cost_of(settled))),
                    );
                }
                break Outcome::OutOfNodes;
            }
            let (cost_there, passage) = tree.settle(next);
            self.settled.push(next);
            (node, polygon_id, point, cost) = (next, passage.to, passage.arrival, cost_there);
        };
        self.expanded = self.settled.len();
        self.gates.clear();
        self.gates.extend(tree.gates_from(node));
        self.gates.reverse();
        outcome
    }

    /// Each side estimates with half the difference of the distances to the two ends, which keeps
    /// them consistent with each other. A node is a gate in one direction, at its far end.
    fn run_bidirectional(&mut self, query: &Query) -> Outcome {
        let (mesh, start, goal) = (query.mesh, query.start, query.goal);
        let Self { forward, backward, .. } = self;
        forward.restart(mesh.gates.capacity());
        backward.restart(mesh.gates.capacity());
        let span = query.estimate(start.point, goal.point);
        let lean = |point: Vec3| {
            (query.estimate(point, goal.point) - query.estimate(point, start.point) + span) / 2.0
        };
        let meet = |found: (f32, u32), forward: &Tree, backward: &Tree, gate: u32| {
            let total = forward.cost_of(gate) + backward.cost_of(gate);
            if total < found.0 { (total, gate) } else { found }
        };
        let entries = |polygon: u32| {
            let polygon = mesh.polygon(polygon);
            polygon
                .exits
                .iter()
                .map(|exit| exit.twin)
                .filter(|&twin| twin != NONE)
                .chain(polygon.arriving_links.iter().copied())
        };
        let mut found = (f32::INFINITY, NONE);
        for gate in entries(goal.polygon) {
            let point = mesh.gate(gate).arrival;
            backward.offer(
                gate,
                Passage { gate, to: goal.polygon, arrival: point },
                NONE,
                query.last_stretch(point),
                || span - lean(point),
            );
        }
        if start.polygon == goal.polygon {
            found.0 = query.last_stretch(start.point);
        }
        let mut next_forward = Some((NONE, start.polygon, start.point, 0.0));
        self.expanded = 0;
        let mut outcome = loop {
            if let Some((node, polygon, point, cost)) = next_forward.take() {
                let polygon = mesh.polygon(polygon);
                for exit in polygon.exits.iter().filter(|exit| node == NONE || exit.twin != node) {
                    forward.offer(
                        exit.gate,
                        query.passage(exit),
                        node,
                        cost + query.cost_through(polygon.terrain, point, exit),
                        || lean(query.arrival(exit)),
                    );
                    found = meet(found, forward, backward, exit.gate);
                }
            }
            let (Some(ahead), Some(behind)) = (forward.peek(), backward.peek()) else {
                break Outcome::NoWay;
            };
            if ahead.0 + behind.0 - span >= found.0 {
                break Outcome::NoWay;
            } else if self.expanded >= query.max_nodes {
                found.1 = if found.0.is_finite() { found.1 } else { ahead.1 };
                break Outcome::OutOfNodes;
            }
            self.expanded += 1;
            if forward.open_count() <= backward.open_count() {
                let (cost, passage) = forward.settle(ahead.1);
                next_forward = Some((ahead.1, passage.to, passage.arrival, cost));
                continue;
            }
            let (cost, from) = (backward.settle(behind.1).0, mesh.gate(behind.1).from);
            let polygon = mesh.polygon(from);
            for exit in polygon.exits.iter().filter(|exit| exit.gate == behind.1) {
                for gate in entries(from).filter(|&gate| gate != exit.twin) {
                    let point = mesh.gate(gate).arrival;
                    backward.offer(
                        gate,
                        Passage { gate, to: from, arrival: point },
                        behind.1,
                        cost + query.cost_through(polygon.terrain, point, exit),
                        || span - lean(point),
                    );
                    found = meet(found, forward, backward, gate);
                }
            }
        };
        self.gates.clear();
        self.gates.extend(forward.gates_from(found.1));
        self.gates.reverse();
        if found.0.is_finite() {
            self.gates.extend(backward.gates_from(found.1).skip(1));
            outcome = Outcome::Found { cost: found.0 };
        }
        outcome
    }
}
