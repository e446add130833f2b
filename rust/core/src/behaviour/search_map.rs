//! Where a lost target may be: places that it can have run to, less those that have been seen empty.
//! Lengths are metres. Nothing here knows where the target is.

use crate::base::saved_state::{self, Number};
use crate::base::{NodeId, NodePaths, OrderedMap, OrderedSet, flat_distance};
use crate::nav::mesh::Location;
use crate::nav::query::Reached;
use crate::perception::Memory;
use crate::perception::sight::{Cone, Eye};
use crate::tactics::{PositionQuery, QueryContext, Reach, point_along, sort_by_cost};
use glam::{IVec3, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;

const SPACING: f32 = 1.5;
/// On open ground the cells are spread more thinly, to keep to about this many.
const MAX_CELLS: f32 = 1200.0;
/// Metres per second. One that was seen standing may have run since.
const SPEEDS: (f32, f32) = (3.5, 10.0);
/// Seconds of running that the map covers, and its most metres.
const HORIZON: f32 = 11.0;
const MAX_REACH: f32 = 60.0;
/// Seconds of running over which the odds fall to a third.
const FALL_OFF: f32 = 10.0;
/// Seconds in which a place that was seen empty becomes as likely as it was.
const REGROWTH: f32 = 180.0;
/// The logarithm of how much likelier a place is for lying straight ahead.
const AHEAD: f32 = 1.6;
/// How much likelier than open floor a place by a wall is, and a hiding spot.
const BY_A_WALL: f32 = 1.3;
const HIDING_SPOT: f32 = 12.0;

/// The share of an agent's height that has to be seen, and of its range within which a guard is sure.
const CROUCH: f32 = 0.4;
const SURE_RANGE: f32 = 0.9;
/// Seconds for which a place that was seen is not gone to again.
const JUST_SEEN: f32 = 6.0;
const RAYS_PER_LOOK: usize = 64;
/// The side of the blocks whose cells are seen in one visit, and how far searchers keep apart.
const BLOCK: f32 = 9.0;
const PARTING: f32 = 12.0;
/// Metres that any walk counts for besides its length, and that turning aside does.
const SETTING_OUT: f32 = 16.0;
const TURNING: f32 = 8.0;

#[derive(Clone, Debug)]
struct Cell {
    place: Vec3,
    /// Seconds that the target needs to get there.
    delay: f32,
    weight: f32,
    /// The map's age when it was last seen empty.
    cleared_at: Option<f32>,
    /// A hiding spot is cleared only by a check.
    spot: Option<NodeId>,
    /// Where it was last found on the mesh.
    ground: Option<Location>,
}

impl Cell {
    fn odds(&self, age: f32) -> f32 {
        let regrown =
            self.cleared_at.map_or(1.0, |then| ((age - then) / REGROWTH).min(1.0).powi(2));
        if age < self.delay { 0.0 } else { self.weight * regrown }
    }

    fn block(&self) -> IVec3 {
        (self.place / Vec3::new(BLOCK, 2.0, BLOCK) + Vec3::Y / 4.0).floor().as_ivec3()
    }
}

/// A guard's view, in metres.
#[derive(Clone, Copy)]
pub struct Outlook {
    pub eye: Eye,
    pub cone: Cone,
}

/// Where to go next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pick {
    pub place: Vec3,
    pub spot: Option<NodeId>,
}

#[derive(Clone, Debug, Default)]
pub struct SearchMap {
    pub(super) id: u32,
    pub(super) origin: Vec3,
    /// Seconds since the target was at the origin.
    pub(super) age: f32,
    pub(super) unused_for: f32,
    cells: Vec<Cell>,
    claims: OrderedMap<NodeId, Vec3>,
}

impl SearchMap {
    pub(super) fn reach(lead: &Memory) -> f32 {
        (Self::speed(lead) * HORIZON).min(MAX_REACH)
    }

    fn speed(lead: &Memory) -> f32 {
        lead.velocity.length().clamp(SPEEDS.0, SPEEDS.1)
    }

    /// If the searcher at `feet` has no way to the lead, it spreads from there instead.
    pub(super) fn spread(
        lead: &Memory,
        feet: Vec3,
        spots: &[(NodeId, Vec3)],
        position_query: &mut PositionQuery,
    ) -> Self {
        let (context, mut map) = (
            position_query.context,
            Self { origin: lead.position, age: lead.age as f32, ..Self::default() },
        );
        let start = context.ground_at(lead.position).filter(|&start| {
            let flood = position_query.flood(feet, 2.0 * feet.distance(start.point) + PARTING);
            flood.is_none_or(|flood| flood.cost_to(start).is_some())
        });
        let Some(flood) =
            position_query.flood(start.map_or(feet, |start| start.point), Self::reach(lead))
        else {
            return map;
        };
        let spacing = (flood.area() / MAX_CELLS).sqrt().max(SPACING);
        let open = flood.lattice(spacing).unwrap_or_default();
        let rim = flood.rim(2.0 * spacing, |_, _| true);
        let mut places = Vec::from_iter(open.into_iter().map(|place| (place, 1.0, None)));
        places.extend(rim.into_iter().map(|(place, _)| (place, BY_A_WALL, None)));
        sort_by_cost(&mut places, |&(place, ..)| place);
        // A rim is cut into many short edges, and each has given a point.
        let mut filled = OrderedSet::default();
        places.retain(|(place, weight, _)| {
            *weight == 1.0 || filled.insert((place.at.point / (0.8 * spacing)).floor().as_ivec3())
        });
        places.truncate(2 * MAX_CELLS as usize);
        places.extend(spots.iter().filter_map(|&(spot, place)| {
            let at = context.ground_at(place)?;
            Some((Reached { at, cost: flood.cost_to(at)? }, HIDING_SPOT, Some(spot)))
        }));
        map.cells = weigh(&places, lead, &flood);
        map
    }

    /// Each place, and its odds as a share of the highest.
    pub fn odds(&self) -> impl Iterator<Item = (Vec3, f32)> {
        let highest = self.cells.iter().map(|cell| cell.odds(self.age)).fold(1e-9, f32::max);
        self.cells.iter().map(move |cell| (cell.place, cell.odds(self.age) / highest))
    }

    /// Clears what is in view. Returns the direction, outside the view, in which most could be seen.
    /// Each `turn` starts its rays at another cell.
    pub(super) fn look(
        &mut self,
        Outlook { eye, cone }: Outlook,
        context: QueryContext,
        turn: u32,
    ) -> Option<Vec3> {
        const SECTORS: usize = 12;
        let (age, range) = (self.age, cone.range * SURE_RANGE);
        let is_open = |cell: &&mut Cell| {
            cell.place.distance_squared(eye.position) < range * range
                && cell.spot.is_none()
                && cell.odds(age) > cell.weight * 1e-3
        };
        let mut near = Vec::from_iter(self.cells.iter_mut().filter(is_open));
        let stride = near.len().div_ceil(RAYS_PER_LOOK).max(1);
        let mut unseen = [(0.0, Vec3::ZERO); SECTORS];
        for cell in near.iter_mut().skip(turn as usize % stride).step_by(stride) {
            let (point, offset) = (context.over(cell.place, CROUCH), cell.place - eye.position);
            if !context.is_clear(eye.position, point) {
                continue;
            }
            if cone.contains(&eye, point, false) || offset.xz().length() < SPACING / 2.0 {
                cell.cleared_at = Some(age);
            } else {
                let sector = (offset.xz().to_angle() / TAU + 0.5) * SECTORS as f32;
                let (mass, sum) = &mut unseen[sector as usize % SECTORS];
                (*mass, *sum) = (*mass + cell.odds(age), *sum + offset * cell.odds(age));
            }
        }
        let (_, sum) = unseen.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        sum.with_y(0.0).try_normalize()
    }

    /// Whether a place that was picked has been seen since.
    pub(super) fn is_cleared(&self, place: Vec3) -> bool {
        // A saved cell's place is rounded.
        let is_there = |cell: &&Cell| cell.place.abs_diff_eq(place, 0.01);
        let is_recent = |then: f32| self.age - then < JUST_SEEN;
        self.cells.iter().filter(is_there).all(|cell| cell.cleared_at.is_some_and(is_recent))
    }

    /// For a place that a guard has stood at or cannot get to, and any hiding spot that it has checked.
    pub(super) fn cross_off(&mut self, place: Vec3, spot: Option<NodeId>) {
        for cell in &mut self.cells {
            let is_open_floor = cell.spot.is_none() && cell.place.distance(place) < 0.6;
            if is_open_floor || cell.spot.is_some() && cell.spot == spot {
                (cell.cleared_at, cell.delay) = (Some(self.age), 0.0);
            }
        }
    }

    /// Claims the place where the most is left for the least walking, away from other searchers.
    pub(super) fn pick(
        &mut self,
        (guard, feet, facing): (NodeId, Vec3, Vec3),
        speed: f32,
        position_query: &mut PositionQuery,
    ) -> Option<Pick> {
        self.release(guard);
        let (context, age) = (position_query.context, self.age);
        let flood = position_query.flood(feet, feet.distance(self.origin) + MAX_REACH)?;
        let mut masses = OrderedMap::<IVec3, f32>::default();
        for cell in &mut self.cells {
            cell.ground.take_if(|ground| !context.floors.still_has(*ground));
            cell.ground = cell.ground.or_else(|| context.locate(cell.place, 0.2, 0.5));
            *masses.entry(cell.block()).or_default() += cell.odds(age.max(cell.delay));
        }
        let score = |cell: &Cell| {
            let cost = flood.cost_to(cell.ground?)?;
            let turn = 1.0 - facing.dot((cell.place - feet).with_y(0.0).normalize_or_zero());
            let parting = |claim: &Vec3| {
                let apart =
                    flat_distance(*claim, cell.place) + 3.0 * (claim.y - cell.place.y).abs();
                (apart / PARTING).min(1.0).powi(2)
            };
            let odds = cell.odds(age + cost / speed.max(0.1)) * masses[&cell.block()];
            let share: f32 = self.claims.values().map(parting).product();
            let is_fresh = cell.cleared_at.is_none_or(|then| age - then >= JUST_SEEN);
            Some(odds.sqrt() * share / (cost + TURNING * turn + SETTING_OUT))
                .filter(|&score| score > 0.0 && is_fresh)
        };
        let scored = self.cells.iter().filter_map(|cell| Some((score(cell)?, cell)));
        let (_, &Cell { place, spot, .. }) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        self.claims.insert(guard, place);
        Some(Pick { place, spot })
    }

    pub(super) fn release(&mut self, guard: NodeId) {
        self.claims.shift_remove(&guard);
    }

    pub(super) fn shift(&mut self, by: Vec3) {
        self.origin += by;
        self.cells.iter_mut().for_each(|cell| (cell.place, cell.ground) = (cell.place + by, None));
        self.claims.values_mut().for_each(|claim| *claim += by);
    }

    pub(super) fn save(&self, paths: &impl NodePaths) -> saved_state::SearchMap {
        let numbers = |&Cell { place, delay, weight, cleared_at, .. }: &Cell| {
            [place.x, place.y, place.z, delay, weight, cleared_at.unwrap_or(-1.0)].map(Number::from)
        };
        let spot =
            |(cell, index): (&Cell, u32)| Some((Number(index.into()), paths.path_of(cell.spot?)?));
        let claim = |(&guard, &place): (&NodeId, &Vec3)| {
            Some((paths.path_of(guard)?, saved_state::point(place)))
        };
        saved_state::SearchMap {
            id: Number(self.id.into()),
            origin: saved_state::point(self.origin),
            age: self.age.into(),
            unused_for: self.unused_for.into(),
            cells: self.cells.iter().map(numbers).collect(),
            spots: self.cells.iter().zip(0..).filter_map(spot).collect(),
            claims: self.claims.iter().filter_map(claim).collect(),
        }
    }

    pub(super) fn load(saved: &saved_state::SearchMap, paths: &impl NodePaths) -> Self {
        let cell = |numbers: &[Number; 6]| {
            let [x, y, z, delay, weight, cleared] = numbers.map(|number| number.0 as f32);
            let (place, cleared_at) = (Vec3::new(x, y, z), (cleared >= 0.0).then_some(cleared));
            Cell { place, delay, weight: weight.max(0.0), cleared_at, spot: None, ground: None }
        };
        let mut cells = Vec::from_iter(saved.cells.iter().map(cell));
        for (index, path) in &saved.spots {
            cells
                .get_mut(index.0 as usize)
                .into_iter()
                .for_each(|cell| cell.spot = paths.node_at(path));
        }
        let claim = |(path, place): &(String, saved_state::Point)| {
            Some((paths.node_at(path)?, saved_state::vector(*place)))
        };
        Self {
            id: saved.id.0 as u32,
            origin: saved_state::vector(saved.origin),
            age: saved.age.seconds(),
            unused_for: saved.unused_for.seconds(),
            cells,
            claims: saved.claims.iter().filter_map(claim).collect(),
        }
    }
}

/// Near places are likelier, and those that lie ahead. A runner that has more ways to go takes each less often.
fn weigh(places: &[(Reached, f32, Option<NodeId>)], lead: &Memory, flood: &Reach) -> Vec<Cell> {
    const RING: f32 = 4.0;
    let speed = SearchMap::speed(lead);
    let heading = (lead.velocity.with_y(0.0) / SPEEDS.0).clamp_length_max(1.0);
    let mut rings = [0.0f32; (MAX_REACH / RING) as usize + 1];
    places.iter().for_each(|(place, ..)| rings[(place.cost / RING) as usize] += 1.0);
    let cell = |&(Reached { at, cost }, weight, spot): &(Reached, f32, Option<NodeId>)| {
        let way = flood.way_to(at);
        let ahead = heading.dot((point_along(&way, RING) - way[0]).normalize_or_zero());
        let (delay, rivals) = (cost / speed, rings[(cost / RING) as usize].max(16.0));
        let weight = weight * (AHEAD * ahead).exp() * (-delay / FALL_OFF).exp() / rivals.sqrt();
        Cell { place: at.point, delay, weight, cleared_at: None, spot, ground: Some(at) }
    };
    places.iter().map(cell).collect()
}
