//! A route over patches, roads and unknown tiles, for a goal that is beyond a search of the polygons.
//!
//! Unknown tiles are taken to be open until they are baked. What has been learnt is never forgotten,
//! and the last route is favoured, so an explorer does not turn back and forth.

use super::costs::Costs;
use super::navmesh::{NONE, NavMesh};
use super::places::{Place, Way};
use super::roads::Roads;
use super::{crossing_on, flat_distance};
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What a metre of unknown ground is taken to cost, without any roads and off them.
const UNKNOWN_COST: f32 = 1.15;
const OFF_ROAD_COST: f32 = 25.0;
/// What a metre costs in the tiles of the last route, as a share of its cost elsewhere.
const LOYALTY: f32 = 0.75;
const MAX_EXPANSIONS: usize = 30_000;

#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub place: Place,
    /// Where it is entered.
    pub point: Vec3,
    /// The road network that it is entered by, or `NONE`.
    road: u32,
    cost: f32,
    previous: u32,
}

#[derive(Default)]
pub(super) struct RouteSearch {
    legs: Vec<Leg>,
    best: FxHashMap<(Place, u32), f32>,
    open: BinaryHeap<Reverse<(u32, u32)>>,
    pub expanded: usize,
}

pub(super) struct RouteQuery<'a> {
    pub mesh: &'a NavMesh,
    pub roads: &'a Roads,
    pub costs: &'a Costs,
    pub start: (Place, Vec3),
    pub goal: (Place, Vec3),
    pub last_route: &'a FxHashSet<super::TileKey>,
}

impl RouteSearch {
    /// The legs from the start to the goal, or toward it if the search runs out. `None` if there is no way.
    pub fn run(&mut self, query: &RouteQuery) -> Option<Vec<Leg>> {
        let RouteQuery { mesh, roads, costs, start, goal, last_route } = *query;
        let unknown_cost = if roads.is_empty() { UNKNOWN_COST } else { OFF_ROAD_COST };
        let off_road = if matches!(goal.0, Place::Unknown(_)) {
            (roads.distance_to(goal.1) - mesh.settings.tile_side()).max(0.0)
        } else {
            0.0
        };
        let estimate = |point: Vec3| {
            let distance = flat_distance(point, goal.1);
            distance * costs.cheapest * LOYALTY.sqrt()
                + (unknown_cost - 0.9) * distance.min(off_road)
        };
        self.best.clear();
        self.open.clear();
        self.legs.clear();
        self.legs.push(Leg {
            place: start.0,
            point: start.1,
            road: NONE,
            cost: 0.0,
            previous: NONE,
        });
        self.best.insert((start.0, NONE), 0.0);
        self.open.push(Reverse((0, 0)));
        self.expanded = 0;
        while let Some(Reverse((_, index))) = self.open.pop() {
            let leg = self.legs[index as usize];
            if leg.place == goal.0 || self.expanded == MAX_EXPANSIONS {
                let mut route: Vec<_> = std::iter::successors(Some(leg), |leg| {
                    self.legs.get(leg.previous as usize).copied()
                })
                .collect();
                route.reverse();
                return Some(route);
            }
            // Each place is left from the first point at which it is settled.
            if self.best.insert((leg.place, leg.road), f32::MIN) == Some(f32::MIN) {
                continue;
            }
            self.expanded += 1;
            let (tile, terrain) = (leg.place.tile(), mesh.terrain_of(leg.place).unwrap_or(0));
            let is_unknown = matches!(leg.place, Place::Unknown(_));
            let loyalty = if last_route.contains(&tile) { LOYALTY } else { 1.0 };
            mesh.for_each_neighbour(leg.place, costs, false, |place, way| {
                let mut offer = |exit: Vec3, point: Vec3, toll: f32, road: u32| {
                    let rate = if !is_unknown {
                        costs.travel(terrain)
                    } else if road != NONE && road == leg.road {
                        1.0
                    } else {
                        unknown_cost
                    };
                    let cost = leg.cost
                        + flat_distance(leg.point, exit) * rate * loyalty
                        + toll
                        + costs.entry(terrain, mesh.terrain_of(place).unwrap_or(0));
                    let road = if matches!(place, Place::Unknown(_)) { road } else { NONE };
                    let (total, best) = (
                        cost + estimate(point),
                        self.best.entry((place, road)).or_insert(f32::MAX),
                    );
                    if total < *best {
                        *best = total;
                        self.open.push(Reverse((total.to_bits(), self.legs.len() as u32)));
                        self.legs.push(Leg { place, point, road, cost, previous: index });
                    }
                };
                match way {
                    Way::Link(link) => offer(link.from, link.to, link.cost, NONE),
                    Way::Seam(side, [a, b]) => {
                        // Kept off the corners, where a step into the next tile would cost nothing.
                        let inset = (b - a).clamp_length_max(4.0) * 0.25;
                        let point = crossing_on(a + inset, b - inset, leg.point, goal.1);
                        offer(point, point, 0.0, NONE);
                        for (road, on_road) in roads
                            .leaving(tile, side)
                            .filter(|_| is_unknown || matches!(place, Place::Unknown(_)))
                        {
                            let point = super::nearest_on_segment(a, b, on_road);
                            if flat_distance(point, on_road) < 2.0 {
                                offer(point, point, 0.0, road);
                            }
                        }
                    }
                }
            });
        }
        None
    }
}
