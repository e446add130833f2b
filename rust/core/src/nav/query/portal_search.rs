//! Searches over portals: A*, bidirectional A* and a Dijkstra flood. A portal's place is the middle of its
//! edge. Only A* on a 2D mesh, whose polygons are long, takes the point that is nearest the way to the goal.

use super::any_angle_search::{AnyAngle, Fit, FunnelLabel};
use super::costs::Costs;
use super::landmarks::LandmarkEstimate;
use super::search::{Limits, Outcome, Problem, Search, Visit};
use super::view::MeshQuery;
use crate::base::{nearest_on_segment, turn, way_across};
use crate::nav::mesh::{Exit, Location, NONE, RegionRef};
use glam::Vec3;
use rustc_hash::FxHashMap;

/// The factor on a flanker's costs on the wrong side of the straight line.
const WRONG_SIDE_COST: f32 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SearchMode {
    #[default]
    Forward,
    Bidirectional,
}

/// For some nodes, a better estimate of the rest, from earlier searches for the same goal.
pub(super) type LearnedEstimates = FxHashMap<u32, f32>;

/// A portal, with what expanding it needs: fetching that from the mesh would miss the cache.
#[derive(Clone, Copy)]
struct PortalEntry {
    portal: u32,
    to: u32,
    terrain: u16,
    arrival: Vec3,
}

impl PortalEntry {
    fn start(mesh: MeshQuery, at: Location) -> Self {
        let to = at.polygon.index;
        Self { portal: NONE, to, terrain: mesh.polygon(to).terrain, arrival: at.point }
    }

    fn through(mesh: MeshQuery, exit: &Exit) -> Self {
        let arrival = if exit.twin == NONE { mesh.portal(exit.portal).arrival } else { exit.point };
        Self { portal: exit.portal, to: exit.to, terrain: exit.terrain, arrival }
    }
}

/// Returns the cost from a point in a polygon of `terrain` to the far end of one of its exits.
#[inline]
fn cost_through(mesh: MeshQuery, costs: &Costs, terrain: u16, point: Vec3, exit: &Exit) -> f32 {
    let walk =
        point.distance(exit.point) * costs.travel(terrain) + costs.entry(terrain, exit.terrain);
    match exit.twin {
        NONE if costs.allows(exit.flags) => walk + mesh.portal(exit.portal).toll,
        NONE => f32::INFINITY,
        _ => walk,
    }
}

/// Returns an exit's node. An edge is one node for both directions, because the cheaper way to it leaves the
/// other nothing to offer.
pub(super) fn edge_node(exit: &Exit) -> u32 {
    exit.portal.min(exit.twin)
}

#[derive(Clone, Copy)]
pub(super) struct Trip<'a> {
    pub mesh: MeshQuery<'a>,
    pub costs: &'a Costs,
    pub start: Location,
    pub goal: Location,
    pub max_nodes: Option<usize>,
    /// The side that a flanker keeps to: positive for right of the straight line, negative for left, and 0
    /// for neither.
    pub side: f32,
    pub landmarks: Option<&'a LandmarkEstimate>,
}

impl Trip<'_> {
    #[inline(always)]
    fn cost_through(&self, terrain: u16, point: Vec3, exit: &Exit) -> f32 {
        let cost = cost_through(self.mesh, self.costs, terrain, point, exit);
        let is_astray = self.side != 0.0
            && turn(self.goal.point - self.start.point, exit.point - self.start.point) * self.side
                < 0.0;
        if is_astray { cost * WRONG_SIDE_COST } else { cost }
    }

    #[inline(always)]
    fn aimed(&self, exit: &Exit, from: Vec3) -> Exit {
        if self.mesh.settings.plane.is_none() || exit.twin == NONE {
            return *exit;
        }
        let portal = self.mesh.portal(exit.portal);
        Exit { point: way_across(portal.left, portal.right, from, self.goal.point), ..*exit }
    }

    /// Returns the cost to the goal from a point in the goal's polygon.
    fn last_stretch(&self, point: Vec3) -> f32 {
        point.distance(self.goal.point)
            * self.costs.travel(self.mesh.polygon(self.goal.polygon.index).terrain)
    }

    /// The least that is left to pay from any point of an exit, by the landmarks.
    fn least_beyond(&self, exit: &Exit) -> f32 {
        let estimate = self.landmarks.and_then(|landmarks| landmarks.at(self.mesh, exit.portal));
        estimate
            .map_or(0.0, |estimate| estimate.at(0.0).min(estimate.at(1.0)) * self.costs.cheapest())
    }

    fn estimate(&self, from: Vec3, to: Vec3) -> f32 {
        self.costs.least_between(from, to)
    }
}

struct Forward<'a> {
    trip: Trip<'a>,
    within: Option<&'a [RegionRef]>,
    learned: Option<&'a LearnedEstimates>,
}

impl Problem for Forward<'_> {
    type Entry = PortalEntry;

    #[inline]
    fn expand(&mut self, from: Visit<PortalEntry>, search: &mut Search<PortalEntry>) {
        let trip = &self.trip;
        let may_enter =
            |to| self.within.is_none_or(|within| within.contains(&trip.mesh.graph.region_of(to)));
        for exit in trip.mesh.graph.exits(from.entry.to) {
            let node = edge_node(exit);
            if !search.is_settled(node) && may_enter(exit.to) {
                let exit = &trip.aimed(exit, from.entry.arrival);
                let cost =
                    from.cost + trip.cost_through(from.entry.terrain, from.entry.arrival, exit);
                let entry = PortalEntry::through(trip.mesh, exit);
                search.offer(from.node, Visit { node, cost, entry }, || {
                    trip.mesh.graph.expect_exits(exit.to);
                    let learned = self.learned.and_then(|learned| learned.get(&node).copied());
                    learned.unwrap_or_else(|| {
                        trip.estimate(entry.arrival, trip.goal.point).max(trip.least_beyond(exit))
                    })
                });
            }
        }
    }

    fn cost_to_finish(&self, entry: &PortalEntry) -> Option<f32> {
        (entry.to == self.trip.goal.polygon.index).then(|| self.trip.last_stretch(entry.arrival))
    }
}

struct RadiusFloodProblem<'a> {
    mesh: MeshQuery<'a>,
    costs: &'a Costs,
    /// The centre and radius of a circle. The flood takes only the portals that touch it.
    within: (Vec3, f32),
}

impl Problem for RadiusFloodProblem<'_> {
    type Entry = PortalEntry;

    fn expand(&mut self, from: Visit<PortalEntry>, search: &mut Search<PortalEntry>) {
        let is_within = |exit: &&Exit| {
            let (center, radius) = self.within;
            let portal = self.mesh.portal(exit.portal);
            nearest_on_segment(portal.left, portal.right, center).distance(center) <= radius
        };
        for exit in self.mesh.graph.exits(from.entry.to).iter().filter(is_within) {
            let cost = from.cost
                + cost_through(self.mesh, self.costs, from.entry.terrain, from.entry.arrival, exit);
            let entry = PortalEntry::through(self.mesh, exit);
            search.offer(from.node, Visit { node: edge_node(exit), cost, entry }, || 0.0);
        }
    }
}

/// One half of a search from both ends. A node is a portal in one direction, at its far end.
struct SearchHalf<'a> {
    trip: &'a Trip<'a>,
    is_backward: bool,
    other: &'a Search<PortalEntry>,
    /// The cheapest meeting of the two halves: its cost and its node.
    meeting: &'a mut (f32, u32),
}

impl SearchHalf<'_> {
    /// Offers a node, and notes whether the two halves meet there. Each half estimates with half the
    /// difference of the distances to the two ends, which keeps the halves consistent with each other.
    #[inline(always)]
    fn offer(
        &mut self,
        search: &mut Search<PortalEntry>,
        parent: u32,
        cost: f32,
        entry: PortalEntry,
    ) {
        let trip = self.trip;
        let node = entry.portal;
        search.offer(parent, Visit { node, cost, entry }, || {
            trip.mesh.graph.expect_exits(entry.to);
            let [ahead, behind] =
                [trip.goal, trip.start].map(|end| trip.estimate(entry.arrival, end.point));
            let gain = if self.is_backward { behind - ahead } else { ahead - behind };
            (gain + trip.estimate(trip.start.point, trip.goal.point)) / 2.0
        });
        let total = search.cost_of(node) + self.other.cost_of(node);
        if total < self.meeting.0 {
            *self.meeting = (total, node);
        }
    }
}

/// The portals that lead into a polygon.
fn entrances(mesh: MeshQuery, to: u32) -> impl Iterator<Item = PortalEntry> {
    let polygon = mesh.polygon(to);
    let edges = mesh
        .graph
        .exits(to)
        .iter()
        .filter(|exit| exit.twin != NONE)
        .map(|exit| (exit.twin, exit.point));
    let links =
        polygon.arriving_links.iter().map(move |&portal| (portal, mesh.portal(portal).arrival));
    edges.chain(links).map(move |(portal, arrival)| PortalEntry {
        portal,
        to,
        terrain: polygon.terrain,
        arrival,
    })
}

impl Problem for SearchHalf<'_> {
    type Entry = PortalEntry;

    fn expand(&mut self, from: Visit<PortalEntry>, search: &mut Search<PortalEntry>) {
        let trip = self.trip;
        let mesh = self.trip.mesh;
        if !self.is_backward {
            let exits = mesh.graph.exits(from.entry.to).iter();
            for exit in exits.filter(|exit| from.node == NONE || exit.twin != from.node) {
                let cost =
                    from.cost + trip.cost_through(from.entry.terrain, from.entry.arrival, exit);
                self.offer(search, from.node, cost, PortalEntry::through(mesh, exit));
            }
        } else if from.node == NONE {
            for entry in entrances(mesh, from.entry.to) {
                self.offer(search, NONE, trip.last_stretch(entry.arrival), entry);
            }
        } else {
            let behind = mesh.portal(from.node).from;
            for exit in mesh.graph.exits(behind).iter().filter(|exit| exit.portal == from.node) {
                for entry in entrances(mesh, behind).filter(|entry| entry.portal != exit.twin) {
                    let cost = from.cost + trip.cost_through(entry.terrain, entry.arrival, exit);
                    self.offer(search, from.node, cost, entry);
                }
            }
        }
    }
}

/// Runs the searches over portals, and holds the last result. It reuses its memory from search to search.
#[derive(Default)]
pub(super) struct PortalSearch {
    any_angle: Search<FunnelLabel>,
    forward: Search<PortalEntry>,
    backward: Search<PortalEntry>,
    /// The portals from the start to the goal, or to the most promising place if the nodes ran out.
    pub portals: Vec<u32>,
    pub expanded: usize,
    pub fit: Fit,
}

impl PortalSearch {
    pub fn run(&mut self, trip: Trip, mode: SearchMode) -> Outcome {
        match mode {
            SearchMode::Bidirectional if trip.side == 0.0 => self.run_bidirectional(trip),
            _ => self.run_forward(trip, None),
        }
    }

    /// Searches from the start only. With `within`, the search keeps to those regions.
    pub fn run_forward(&mut self, trip: Trip, within: Option<&[RegionRef]>) -> Outcome {
        if trip.side != 0.0 {
            return self.run_between_middles(trip, within, None);
        }
        let problem = &mut AnyAngle::new(trip, within);
        let limits = Limits { max_nodes: trip.max_nodes, max_cost: None };
        let outcome = self.any_angle.run(problem, problem.start(), limits);
        self.expanded = self.any_angle.settled().len();
        self.portals.clear();
        if let Outcome::Found { node, .. } | Outcome::OutOfNodes { node, .. } = outcome {
            for label in self.any_angle.trail_from(node) {
                let known = self.portals.len();
                self.portals.extend(label.portals(trip.mesh));
                self.portals[known..].reverse();
            }
            self.portals.reverse();
        }
        self.fit = problem.fit(outcome, &self.portals);
        outcome
    }

    /// Runs A* between the middles of edges. Its costs add up from portal to portal, which a flanker's costs
    /// and `learned` estimates need. With those estimates, repeated searches that each run out of nodes still
    /// get there in the end.
    pub fn run_between_middles(
        &mut self,
        trip: Trip,
        within: Option<&[RegionRef]>,
        learned: Option<&mut LearnedEstimates>,
    ) -> Outcome {
        let problem = &mut Forward {
            trip,
            within,
            learned: learned.as_deref().filter(|all| !all.is_empty()),
        };
        let limits = Limits { max_nodes: trip.max_nodes, max_cost: None };
        let outcome = self.forward.run(problem, PortalEntry::start(trip.mesh, trip.start), limits);
        if let (Outcome::OutOfNodes { key, .. }, Some(learned)) = (outcome, learned) {
            learned.extend(self.forward.settled().map(|visit| (visit.node, key - visit.cost)));
        }
        self.expanded = self.forward.settled().len();
        self.retrace(outcome);
        outcome
    }

    fn run_bidirectional(&mut self, trip: Trip) -> Outcome {
        let Self { forward, backward, .. } = &mut *self;
        let trip = &trip;
        let is_beside = trip.start.polygon == trip.goal.polygon;
        let meeting = &mut (
            if is_beside { trip.last_stretch(trip.start.point) } else { f32::INFINITY },
            NONE,
        );
        let begin = |at: Location| Visit {
            node: NONE,
            cost: 0.0,
            entry: PortalEntry::start(trip.mesh, at),
        };
        forward.restart();
        backward.restart();
        SearchHalf { trip, is_backward: true, other: forward, meeting }
            .expand(begin(trip.goal), backward);
        SearchHalf { trip, is_backward: false, other: backward, meeting }
            .expand(begin(trip.start), forward);
        let span = trip.estimate(trip.start.point, trip.goal.point);
        let mut expanded = 0;
        let unfinished = loop {
            let fronts = forward.peek().zip(backward.peek());
            let Some(((key, node), _)) =
                fronts.filter(|(ahead, behind)| ahead.0 + behind.0 - span < meeting.0)
            else {
                break Outcome::Exhausted;
            };
            if trip.max_nodes.is_some_and(|limit| expanded >= limit) {
                break Outcome::OutOfNodes { node, key };
            }
            expanded += 1;
            if forward.open_count() <= backward.open_count() {
                forward.advance(&mut SearchHalf {
                    trip,
                    is_backward: false,
                    other: backward,
                    meeting,
                });
            } else {
                backward.advance(&mut SearchHalf {
                    trip,
                    is_backward: true,
                    other: forward,
                    meeting,
                });
            }
        };
        let (cost, node) = *meeting;
        let outcome = if cost.is_finite() { Outcome::Found { node, cost } } else { unfinished };
        self.expanded = expanded;
        self.retrace(outcome);
        self.portals.extend(self.backward.trail_from(node).skip(1).map(|entry| entry.portal));
        outcome
    }

    fn retrace(&mut self, outcome: Outcome) {
        self.fit = Fit::Winding;
        self.portals.clear();
        if let Outcome::Found { node, .. } | Outcome::OutOfNodes { node, .. } = outcome {
            self.portals.extend(self.forward.trail_from(node).map(|entry| entry.portal));
            self.portals.reverse();
        }
    }

    /// Finds the ways from a place that stay within `radius` of it, for `retrace_flood`.
    pub fn flood(&mut self, mesh: MeshQuery, costs: &Costs, from: Location, radius: f32) {
        let problem = &mut RadiusFloodProblem { mesh, costs, within: (from.point, radius) };
        self.forward.run(problem, PortalEntry::start(mesh, from), Limits::default());
        self.expanded = self.forward.settled().len();
    }

    /// Puts the flood's way into another polygon in `portals`. Returns false if the flood did not get there.
    pub fn retrace_flood(&mut self, mesh: MeshQuery, to: Location) -> bool {
        let cost_by = |exit: &Exit| {
            let node = edge_node(exit);
            let entry = self.forward.trail_from(node).next()?;
            let cost = self.forward.cost_of(node) + entry.arrival.distance(to.point);
            (entry.to == to.polygon.index).then_some((node, cost))
        };
        let ways = mesh.graph.exits(to.polygon.index).iter().filter_map(cost_by);
        let Some((node, cost)) = ways.min_by(|a, b| a.1.total_cmp(&b.1)) else { return false };
        self.retrace(Outcome::Found { node, cost });
        true
    }
}
