//! An occupancy map: the odds of where a lost target is. Lengths are metres.
//!
//! A Dijkstra flood from the last known position lays cells over the floor that the target can reach.
//! A cell has no odds until the target could have run there, and loses them when a searcher sees it
//! empty. Each searcher goes where the most is left for the least walking, away from the others.
//! Nothing here knows where the target really is.
//!
//! The settings' lengths and speeds are for searchers of a person's size, and are multiplied by their `scale`.

use crate::base::{NodeId, OrderedMap, OrderedSet, flat_distance, tuning};
use crate::nav::mesh::{Location, NONE, PolygonRef};
use crate::nav::query::Reached;
use crate::perception::Memory;
use crate::perception::sight::{Cone, Eye};
use crate::tactics::{PositionQuery, QueryContext, point_along, sort_by_cost};
use glam::{IVec3, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;

tuning! {
    /// How the odds are spread, cleared and followed.
    OCCUPANCY: OccupancyTuning {
        /// Metres between cells. With more, a searcher would miss the space behind a crate.
        spacing: f32 = 1.5,
        /// On open ground the cells are spread more thinly, to keep to about this many.
        max_cells: f32 = 1200.0,
        /// Metres per second that the target is taken to run at least. One seen standing may have run since.
        min_speed: f32 = 3.5,
        /// Metres per second that the target is taken to run at most.
        max_speed: f32 = 10.0,
        /// Seconds of the target's running that the map covers.
        horizon: f32 = 11.0,
        /// Metres of path that the map covers at most, which bounds the flood's cost.
        max_reach: f32 = 60.0,
        /// Metres that the map covers at most in a level without a navigation map, where each cell costs a ray.
        mapless_reach: f32 = 24.0,
        /// Seconds of the target's running over which the odds fall to about a third.
        fall_off: f32 = 10.0,
        /// Seconds in which a cell that was seen empty becomes as likely as it was.
        regrowth_time: f32 = 180.0,
        /// The logarithm of how much likelier a cell is for lying straight ahead of the target.
        ahead_bias: f32 = 1.6,
        /// How many times likelier a cell by a wall is than one on open floor.
        wall_weight: f32 = 1.3,
        /// How many times likelier a hiding spot is than a cell on open floor.
        hiding_spot_weight: f32 = 12.0,
        /// The share of an agent's height at which a cell has to be seen, since the target may crouch.
        crouch_height: f32 = 0.4,
        /// The share of a detector's range within which a guard is sure that a cell is empty.
        sure_range: f32 = 0.9,
        /// Seconds for which a cell that was seen is not gone to again.
        revisit_time: f32 = 6.0,
        /// The most rays that one look casts. The other cells wait for later looks.
        rays_per_look: usize = 64,
        /// Metres: the side of the blocks whose cells one visit is taken to reveal together.
        block_size: f32 = 9.0,
        /// Metres that searchers keep between their goals. With less, they walk in a pack.
        searcher_spacing: f32 = 12.0,
        /// Metres that any walk counts for besides its length. With less, a searcher only takes tiny steps.
        trip_cost: f32 = 16.0,
        /// Metres that a quarter turn counts for. With less, a searcher keeps doubling back.
        turn_cost: f32 = 8.0,
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub place: Vec3,
    /// Seconds that the target needs to get here.
    pub delay: f32,
    pub weight: f32,
    /// The map's age when the cell was last seen empty.
    pub cleared_at: Option<f32>,
    /// The hiding spot here. Such a cell is cleared only by opening the spot.
    pub spot: Option<NodeId>,
    /// Where the cell was last found on the mesh.
    pub ground: Option<Location>,
}

impl Cell {
    fn odds(&self, age: f32) -> f32 {
        let regrown = self
            .cleared_at
            .map_or(1.0, |then| ((age - then) / OCCUPANCY.regrowth_time).min(1.0).powi(2));
        if age < self.delay { 0.0 } else { self.weight * regrown }
    }

    fn block(&self, scale: f32) -> IVec3 {
        (self.place / scale / Vec3::new(OCCUPANCY.block_size, 2.0, OCCUPANCY.block_size)
            + Vec3::Y / 4.0)
            .floor()
            .as_ivec3()
    }
}

/// What one of a guard's detectors covers, in metres.
#[derive(Clone, Copy)]
pub struct FieldOfView {
    pub eye: Eye,
    pub cone: Cone,
}

/// A guard that asks where to go next.
#[derive(Clone, Copy)]
pub(super) struct Searcher {
    pub guard: NodeId,
    pub feet: Vec3,
    /// A unit direction.
    pub facing: Vec3,
    pub speed: f32,
}

/// Where a searcher is to go next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SearchGoal {
    pub place: Vec3,
    /// The hiding spot to open there.
    pub spot: Option<NodeId>,
}

#[derive(Clone, Debug, Default)]
pub struct OccupancyMap {
    pub(crate) id: u32,
    pub(crate) origin: Vec3,
    /// Seconds since the target was at the origin.
    pub(crate) age: f32,
    /// Seconds since a guard last worked on this map.
    pub(crate) unused_for: f32,
    pub(crate) cells: Vec<Cell>,
    /// The goal of each searcher.
    pub(crate) claims: OrderedMap<NodeId, Vec3>,
}

impl OccupancyMap {
    /// Metres of path from the remembered position that a map covers.
    pub(super) fn reach(memory: &Memory, scale: f32) -> f32 {
        (Self::speed(memory, scale) * OCCUPANCY.horizon).min(OCCUPANCY.max_reach * scale)
    }

    fn speed(memory: &Memory, scale: f32) -> f32 {
        memory.velocity.length().clamp(OCCUPANCY.min_speed * scale, OCCUPANCY.max_speed * scale)
    }

    /// Spreads the odds from the remembered position, or from the searcher's `feet` if it has no path there.
    pub(super) fn spread(
        memory: &Memory,
        feet: Vec3,
        spots: &[(NodeId, Vec3)],
        query: &mut PositionQuery,
    ) -> Self {
        let context = query.context;
        let scale = context.graph.thinking_scale();
        let mut map = Self { origin: memory.position, age: memory.age as f32, ..Self::default() };
        let start = context.graph.ground_at(memory.position).filter(|&start| {
            let flood = query
                .flood(feet, 2.0 * feet.distance(start.point) + OCCUPANCY.searcher_spacing * scale);
            flood.is_none_or(|flood| flood.cost_to(start).is_some())
        });
        let Some(flood) =
            query.flood(start.map_or(feet, |start| start.point), Self::reach(memory, scale))
        else {
            return map;
        };
        let spacing = (flood.area() / OCCUPANCY.max_cells).sqrt().max(OCCUPANCY.spacing * scale);
        let open = flood.lattice(spacing).unwrap_or_default();
        let rim = flood.rim(2.0 * spacing, |_, _| true);
        let mut places = Vec::from_iter(open.into_iter().map(|place| (place, 1.0, None)));
        places.extend(rim.into_iter().map(|(place, _)| (place, OCCUPANCY.wall_weight, None)));
        sort_by_cost(&mut places, |&(place, ..)| place);
        // A rim is cut into many short edges, and each has given a point.
        let mut filled = OrderedSet::default();
        places.retain(|(place, weight, _)| {
            *weight == 1.0 || filled.insert((place.at.point / (0.8 * spacing)).floor().as_ivec3())
        });
        places.truncate(2 * OCCUPANCY.max_cells as usize);
        places.extend(spots.iter().filter_map(|&(spot, place)| {
            let at = context.graph.ground_at(place)?;
            Some((
                Reached { at, cost: flood.cost_to(at)? },
                OCCUPANCY.hiding_spot_weight,
                Some(spot),
            ))
        }));
        map.cells = weigh(&places, memory, scale, |at| flood.way_to(at));
        map
    }

    /// Spreads the odds over a level without a map. There, only a straight walk that `is_open` is known to be possible.
    pub(super) fn spread_in_straight_lines(
        memory: &Memory,
        mut is_open: impl FnMut(Vec3) -> bool,
    ) -> Self {
        let spacing = 2.0 * OCCUPANCY.spacing;
        let reach = Self::reach(memory, 1.0).min(OCCUPANCY.mapless_reach);
        let steps = (reach / spacing) as i32;
        let offsets =
            (-steps..=steps).flat_map(|x| (-steps..=steps).map(move |z| IVec3::new(x, 0, z)));
        let places = offsets.map(|offset| memory.position + offset.as_vec3() * spacing).filter_map(
            |point| {
                let cost = point.distance(memory.position);
                let at = Location { polygon: PolygonRef { index: NONE, salt: 0 }, point };
                (cost <= reach && is_open(point)).then_some((Reached { at, cost }, 1.0, None))
            },
        );
        let mut cells =
            weigh(&Vec::from_iter(places), memory, 1.0, |at| vec![memory.position, at.point]);
        cells.iter_mut().for_each(|cell| cell.ground = None);
        Self { origin: memory.position, age: memory.age as f32, cells, ..Self::default() }
    }

    /// The places of open floor that the target can have reached in `time` and that nobody has seen, likeliest first.
    pub(super) fn unseen_places(&self, time: f32) -> Vec<Vec3> {
        let is_unseen =
            |cell: &&Cell| cell.spot.is_none() && cell.cleared_at.is_none() && cell.delay <= time;
        let mut cells = Vec::from_iter(self.cells.iter().filter(is_unseen));
        cells.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        cells.iter().map(|cell| cell.place).collect()
    }

    /// Clears those of a few cells that `is_seen`. Returns the cell at which the next call should start.
    pub(super) fn clear_some(
        &mut self,
        first: usize,
        count: usize,
        is_seen: impl Fn(Vec3) -> bool,
    ) -> usize {
        let age = self.age;
        let is_open = |(_, cell): &(usize, &mut Cell)| {
            cell.spot.is_none() && cell.cleared_at.is_none() && cell.delay <= age
        };
        let mut next = 0;
        for (index, cell) in
            self.cells.iter_mut().enumerate().skip(first).filter(is_open).take(count)
        {
            if is_seen(cell.place) {
                cell.cleared_at = Some(age);
            }
            next = index + 1;
        }
        next
    }

    /// Each place, and its odds as a share of the highest.
    pub fn odds(&self) -> impl Iterator<Item = (Vec3, f32)> {
        let highest = self.cells.iter().map(|cell| cell.odds(self.age)).fold(1e-9, f32::max);
        self.cells.iter().map(move |cell| (cell.place, cell.odds(self.age) / highest))
    }

    /// Clears what is in view. Returns the direction, outside the view, in which most could be seen.
    /// Each `look_count` starts its rays at another cell.
    pub(super) fn look(
        &mut self,
        FieldOfView { eye, cone }: FieldOfView,
        context: QueryContext,
        look_count: u32,
    ) -> Option<Vec3> {
        const SECTORS: usize = 12;
        let age = self.age;
        let range = cone.range * OCCUPANCY.sure_range;
        let underfoot = OCCUPANCY.spacing / 2.0 * context.graph.thinking_scale();
        let is_open = |cell: &&mut Cell| {
            cell.place.distance_squared(eye.position) < range * range
                && cell.spot.is_none()
                && cell.odds(age) > cell.weight * 1e-3
        };
        let mut near = Vec::from_iter(self.cells.iter_mut().filter(is_open));
        let stride = near.len().div_ceil(OCCUPANCY.rays_per_look).max(1);
        let mut unseen = [(0.0, Vec3::ZERO); SECTORS];
        for cell in near.iter_mut().skip(look_count as usize % stride).step_by(stride) {
            let point = context.over(cell.place, OCCUPANCY.crouch_height);
            let offset = cell.place - eye.position;
            if !context.is_clear(eye.position, point) {
                continue;
            }
            if cone.contains(&eye, point, false) || offset.xz().length() < underfoot {
                cell.cleared_at = Some(age);
            } else {
                let sector = (offset.xz().to_angle() / TAU + 0.5) * SECTORS as f32;
                let (mass, sum) = &mut unseen[sector as usize % SECTORS];
                *mass += cell.odds(age);
                *sum += offset * cell.odds(age);
            }
        }
        let (_, sum) = unseen.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        sum.with_y(0.0).try_normalize()
    }

    /// Whether a place that was picked has been seen since.
    pub(super) fn is_cleared(&self, place: Vec3) -> bool {
        // A saved cell's place is rounded.
        let is_there = |cell: &&Cell| cell.place.abs_diff_eq(place, 0.01);
        let is_recent = |then: f32| self.age - then < OCCUPANCY.revisit_time;
        self.cells.iter().filter(is_there).all(|cell| cell.cleared_at.is_some_and(is_recent))
    }

    /// Clears a goal that a guard has come to or cannot get to.
    pub(super) fn cross_off(&mut self, SearchGoal { place, spot }: SearchGoal, scale: f32) {
        for cell in &mut self.cells {
            let is_open_floor = cell.spot.is_none() && cell.place.distance(place) < 0.6 * scale;
            if is_open_floor || cell.spot.is_some() && cell.spot == spot {
                cell.cleared_at = Some(self.age);
                cell.delay = 0.0;
            }
        }
    }

    /// Claims the place where the most is left for the least walking, away from other searchers.
    pub(super) fn pick(
        &mut self,
        Searcher { guard, feet, facing, speed }: Searcher,
        query: &mut PositionQuery,
    ) -> Option<SearchGoal> {
        self.release(guard);
        let context = query.context;
        let age = self.age;
        let scale = context.graph.thinking_scale();
        let flood = query.flood(feet, feet.distance(self.origin) + OCCUPANCY.max_reach * scale)?;
        let mut masses = OrderedMap::<IVec3, f32>::default();
        for cell in &mut self.cells {
            cell.ground.take_if(|ground| !context.graph.still_has(*ground));
            cell.ground =
                cell.ground.or_else(|| context.graph.locate(cell.place, 0.2 * scale, 0.5 * scale));
            *masses.entry(cell.block(scale)).or_default() += cell.odds(age.max(cell.delay));
        }
        let score = |cell: &Cell| {
            let cost = flood.cost_to(cell.ground?)?;
            let turn = 1.0 - facing.dot((cell.place - feet).with_y(0.0).normalize_or_zero());
            let separation = |claim: &Vec3| {
                let apart =
                    flat_distance(*claim, cell.place) + 3.0 * (claim.y - cell.place.y).abs();
                (apart / scale / OCCUPANCY.searcher_spacing).min(1.0).powi(2)
            };
            let odds = cell.odds(age + cost / speed.max(0.1)) * masses[&cell.block(scale)];
            let share: f32 = self.claims.values().map(separation).product();
            let is_fresh = cell.cleared_at.is_none_or(|then| age - then >= OCCUPANCY.revisit_time);
            Some(
                odds.sqrt() * share
                    / (cost / scale + OCCUPANCY.turn_cost * turn + OCCUPANCY.trip_cost),
            )
            .filter(|&score| score > 0.0 && is_fresh)
        };
        let scored = self.cells.iter().filter_map(|cell| Some((score(cell)?, cell)));
        let (_, &Cell { place, spot, .. }) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        self.claims.insert(guard, place);
        Some(SearchGoal { place, spot })
    }

    pub(super) fn release(&mut self, guard: NodeId) {
        self.claims.shift_remove(&guard);
    }

    pub(super) fn shift(&mut self, by: Vec3) {
        self.origin += by;
        self.cells.iter_mut().for_each(|cell| (cell.place, cell.ground) = (cell.place + by, None));
        self.claims.values_mut().for_each(|claim| *claim += by);
    }
}

/// Near places are likelier, and those that lie ahead. A runner that has more ways to go takes each less often.
fn weigh(
    places: &[(Reached, f32, Option<NodeId>)],
    memory: &Memory,
    scale: f32,
    way_to: impl Fn(Location) -> Vec<Vec3>,
) -> Vec<Cell> {
    const RING: f32 = 4.0;
    let speed = OccupancyMap::speed(memory, scale);
    let ring = RING * scale;
    let heading = (memory.velocity.with_y(0.0) / scale / OCCUPANCY.min_speed).clamp_length_max(1.0);
    let mut rings = [0.0f32; (OCCUPANCY.max_reach / RING) as usize + 1];
    places.iter().for_each(|(place, ..)| rings[(place.cost / ring) as usize] += 1.0);
    let cell = |&(Reached { at, cost }, weight, spot): &(Reached, f32, Option<NodeId>)| {
        let way = way_to(at);
        let ahead = heading.dot((point_along(&way, ring) - way[0]).normalize_or_zero());
        let delay = cost / speed;
        let rivals = rings[(cost / ring) as usize].max(16.0);
        let weight =
            weight * (OCCUPANCY.ahead_bias * ahead).exp() * (-delay / OCCUPANCY.fall_off).exp()
                / rivals.sqrt();
        Cell { place: at.point, delay, weight, cleared_at: None, spot, ground: Some(at) }
    };
    places.iter().map(cell).collect()
}
