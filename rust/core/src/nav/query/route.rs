//! A* over regions, roads and unknown tiles: the coarse route for a goal that is beyond a search of the
//! polygons.
//!
//! Unknown tiles are taken to be open until they are baked. What has been learned is never forgotten,
//! and the last route is favoured, so an explorer does not turn back and forth.

use super::costs::Costs;
use super::region_graph::{Connection, RouteNode};
use super::roads::Roads;
use super::search::{Limits, Outcome, Problem, Search, Visit};
use super::view::MeshQuery;
use crate::base::{OrderedSet, crossing_on, flat_distance, nearest_on_segment};
use crate::nav::mesh::{NONE, TileKey};
use glam::Vec3;
use rustc_hash::FxHashSet;

/// What a metre of unknown ground is taken to cost in a world without roads.
const UNKNOWN_COST: f32 = 1.15;
/// What a metre of unknown ground off the roads is taken to cost, in a world that has some.
const OFF_ROAD_COST: f32 = 25.0;
/// What a metre costs in the tiles of the last route, as a share of its cost elsewhere.
const LAST_ROUTE_DISCOUNT: f32 = 0.75;
/// The node cap of one route search.
const MAX_EXPANSIONS: usize = 30_000;

#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub node: RouteNode,
    /// The point at which the node is entered.
    pub point: Vec3,
    /// The road network by which the node is entered, or `NONE`.
    road: u32,
    cost: f32,
}

#[derive(Clone, Copy)]
pub(super) struct RouteQuery<'a> {
    pub mesh: MeshQuery<'a>,
    pub roads: &'a Roads,
    pub costs: &'a Costs,
    pub start: (RouteNode, Vec3),
    pub goal: (RouteNode, Vec3),
    pub last_route: &'a FxHashSet<TileKey>,
}

struct RouteProblem<'a> {
    query: RouteQuery<'a>,
    numbers: &'a mut OrderedSet<(RouteNode, u32)>,
    unknown_cost: f32,
    /// How far the goal lies from any road, in unknown ground.
    off_road: f32,
}

impl RouteProblem<'_> {
    fn estimate(&self, point: Vec3) -> f32 {
        let distance = flat_distance(point, self.query.goal.1);
        self.query.costs.least_between(point, self.query.goal.1.with_y(point.y))
            * LAST_ROUTE_DISCOUNT.sqrt()
            + (self.unknown_cost - 0.9) * distance.min(self.off_road)
    }
}

impl Problem for RouteProblem<'_> {
    type Entry = Leg;

    fn expand(&mut self, from: Visit<Leg>, search: &mut Search<Leg>) {
        let RouteQuery { mesh, roads, costs, start, goal, last_route } = self.query;
        let leg = from.entry;
        let tile = leg.node.tile();
        let terrain = mesh.terrain_of(leg.node).unwrap_or(0);
        let is_unknown = matches!(leg.node, RouteNode::Unknown(_));
        let discount = if last_route.contains(&tile) { LAST_ROUTE_DISCOUNT } else { 1.0 };
        mesh.for_each_neighbour(leg.node, costs, false, |node, connection| {
            let leads_to_unknown = matches!(node, RouteNode::Unknown(_));
            let mut offer = |exit: Vec3, point: Vec3, toll: f32, road: u32| {
                let rate = if !is_unknown {
                    costs.travel(terrain)
                } else if road != NONE && road == leg.road {
                    1.0
                } else {
                    self.unknown_cost
                };
                let cost = leg.cost
                    + flat_distance(leg.point, exit) * rate * discount
                    + toll
                    + costs.entry(terrain, mesh.terrain_of(node).unwrap_or(0));
                let entry =
                    Leg { node, point, road: if leads_to_unknown { road } else { NONE }, cost };
                let number = self.numbers.insert_full((node, entry.road)).0 as u32;
                // A node can be entered at many points, so its offers are compared with their estimates.
                search.offer(
                    from.node,
                    Visit { node: number, cost: cost + self.estimate(point), entry },
                    || 0.0,
                );
            };
            match connection {
                _ if node == start.0 => {}
                Connection::Link(link) => offer(link.from, link.to, link.cost, NONE),
                Connection::Seam(side, [a, b]) => {
                    // The point is kept off the corners, where a step into the next tile would cost nothing.
                    let inset = (b - a).clamp_length_max(4.0) * 0.25;
                    let point = crossing_on(a + inset, b - inset, leg.point, goal.1);
                    offer(point, point, 0.0, NONE);
                    for (road, on_road) in
                        roads.leaving(tile, side).filter(|_| is_unknown || leads_to_unknown)
                    {
                        let point = nearest_on_segment(a, b, on_road);
                        if flat_distance(point, on_road) < 2.0 {
                            offer(point, point, 0.0, road);
                        }
                    }
                }
            }
        });
    }

    fn cost_to_finish(&self, leg: &Leg) -> Option<f32> {
        (leg.node == self.query.goal.0).then_some(0.0)
    }
}

/// Finds routes, and reuses its memory from search to search.
#[derive(Default)]
pub(super) struct RouteSearch {
    search: Search<Leg>,
    numbers: OrderedSet<(RouteNode, u32)>,
}

impl RouteSearch {
    /// Returns the legs from the start to the goal, or toward it if the search runs out of nodes. Returns
    /// `None` if there is no way.
    pub fn run(&mut self, query: RouteQuery) -> Option<Vec<Leg>> {
        let RouteQuery { mesh, roads, start, goal, .. } = query;
        let unknown_cost = if roads.is_empty() { UNKNOWN_COST } else { OFF_ROAD_COST };
        let off_road = match goal.0 {
            RouteNode::Unknown(_) => {
                (roads.distance_to(goal.1) - mesh.settings.tile_side()).max(0.0)
            }
            RouteNode::Region(_) => 0.0,
        };
        self.numbers.clear();
        let routing =
            &mut RouteProblem { query, numbers: &mut self.numbers, unknown_cost, off_road };
        let first = Leg { node: start.0, point: start.1, road: NONE, cost: 0.0 };
        let limits = Limits { max_nodes: Some(MAX_EXPANSIONS), max_cost: None };
        let (Outcome::Found { node, .. } | Outcome::OutOfNodes { node, .. }) =
            self.search.run(routing, first, limits)
        else {
            return None;
        };
        let mut route: Vec<_> = self.search.trail_from(node).chain([first]).collect();
        route.reverse();
        Some(route)
    }

    pub fn expanded(&self) -> usize {
        self.search.settled().len()
    }
}
