//! Tells whether one region can be reached from another, by a bidirectional greedy flood of the region graph.
//! No polygon is searched.

use super::costs::Costs;
use super::region_graph::RouteNode;
use super::search::{Problem, Search, Visit};
use super::view::MeshQuery;
use crate::base::OrderedSet;
use crate::nav::mesh::{NONE, RegionRef, TileKey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reachable {
    Yes,
    No,
    /// If there is a way, it leads through tiles that have never been baked.
    Perhaps,
}

/// A flood of the known regions, which spreads toward the other end first.
#[derive(Default)]
struct RegionFlood {
    search: Search<RegionRef>,
    seen: OrderedSet<RegionRef>,
    meets_unknown: bool,
}

struct RegionFloodProblem<'a> {
    mesh: MeshQuery<'a>,
    costs: &'a Costs,
    is_backward: bool,
    toward: TileKey,
    seen: &'a mut OrderedSet<RegionRef>,
    meets_unknown: &'a mut bool,
}

impl Problem for RegionFloodProblem<'_> {
    type Entry = RegionRef;

    fn expand(&mut self, from: Visit<RegionRef>, search: &mut Search<RegionRef>) {
        self.mesh.for_each_neighbour(
            RouteNode::Region(from.entry),
            self.costs,
            self.is_backward,
            |node, _| {
                let RouteNode::Region(entry) = node else {
                    *self.meets_unknown = true;
                    return;
                };
                let visit = Visit { node: self.seen.insert_full(entry).0 as u32, cost: 0.0, entry };
                search.offer(from.node, visit, || entry.tile.distance_squared(self.toward) as f32);
            },
        );
    }
}

impl RegionFlood {
    fn restart(&mut self, from: RegionRef) {
        self.seen.clear();
        self.seen.insert(from);
        self.search.restart();
        self.search.offer(NONE, Visit { node: 0, cost: 0.0, entry: from }, || 0.0);
        self.meets_unknown = false;
    }

    fn is_done(&self) -> bool {
        self.search.open_count() == 0
    }

    /// Spreads from one region. Returns whether that met `other`.
    fn spread(
        &mut self,
        mesh: MeshQuery,
        costs: &Costs,
        is_backward: bool,
        toward: TileKey,
        other: &Self,
    ) -> bool {
        let Self { search, seen, meets_unknown } = self;
        let known = seen.len();
        search.advance(&mut RegionFloodProblem {
            mesh,
            costs,
            is_backward,
            toward,
            seen,
            meets_unknown,
        });
        seen[known..].iter().any(|region| other.seen.contains(region))
    }
}

/// Floods from both ends in turn, so an island at either end is found out at once.
#[derive(Default)]
pub(super) struct Reachability {
    start: Option<RegionRef>,
    forward: RegionFlood,
    backward: RegionFlood,
    answers: Vec<(RegionRef, Reachable)>,
}

impl Reachability {
    pub fn start_from(&mut self, start: RegionRef) {
        self.start = Some(start);
        self.forward.restart(start);
        self.answers.clear();
    }

    /// Whether the known ground round the start has an edge that has not been explored.
    pub fn can_explore(&mut self, mesh: MeshQuery, costs: &Costs, toward: TileKey) -> bool {
        while !self.forward.meets_unknown && !self.forward.is_done() {
            self.forward.spread(mesh, costs, false, toward, &self.backward);
        }
        self.forward.meets_unknown
    }

    pub fn test(&mut self, mesh: MeshQuery, costs: &Costs, goal: RegionRef) -> Reachable {
        let Some(start) = self.start.filter(|_| !self.forward.seen.contains(&goal)) else {
            return Reachable::Yes;
        };
        if let Some(&(_, answer)) =
            self.answers.iter().rev().take(16).find(|(region, _)| *region == goal)
        {
            return answer;
        }
        self.backward.restart(goal);
        let answer = loop {
            let is_closed = |flood: &RegionFlood| flood.is_done() && !flood.meets_unknown;
            if is_closed(&self.forward) || is_closed(&self.backward) {
                break Reachable::No;
            }
            // With one side done, the other only has to show that it too borders the unknown.
            if self.forward.meets_unknown
                && self.backward.meets_unknown
                && (self.forward.is_done() || self.backward.is_done())
            {
                break Reachable::Perhaps;
            }
            if self.backward.spread(mesh, costs, true, start.tile, &self.forward)
                || self.forward.spread(mesh, costs, false, goal.tile, &self.backward)
            {
                break Reachable::Yes;
            }
        };
        self.answers.push((goal, answer));
        answer
    }
}
