//! Lays the cells of a new occupancy map over the floor, and gives each its odds.

use super::OccupancyMap;
use super::cells::{Cell, Cells};
use super::tuning::OCCUPANCY;
use crate::base::{NodeId, OrderedSet};
use crate::nav::graph::{Flood, Graph};
use crate::nav::mesh::{Location, NONE, PolygonRef};
use crate::nav::query::Reached;
use crate::perception::Memory;
use crate::tactics::{PositionQuery, point_along, sort_by_cost};
use glam::{IVec3, Vec3};

impl OccupancyMap {
    /// Metres of path from the remembered position that a map covers.
    pub(in crate::behaviour) fn reach(memory: &Memory, scale: f32) -> f32 {
        (Self::speed(memory, scale) * OCCUPANCY.horizon).min(OCCUPANCY.max_reach * scale)
    }

    fn speed(memory: &Memory, scale: f32) -> f32 {
        memory.velocity.length().clamp(OCCUPANCY.min_speed * scale, OCCUPANCY.max_speed * scale)
    }

    /// Spreads the odds from the remembered position, or from the searcher's `feet` if it has no path there.
    pub(in crate::behaviour) fn spread(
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
        let start = start.map_or(feet, |start| start.point);
        let Some(flood) = query.flood(start, Self::reach(memory, scale)) else {
            return map;
        };
        let (places, _) = sample_floor(&flood, start, context.graph);
        let mut places =
            Vec::from_iter(places.into_iter().map(|(place, weight)| (place, weight, None)));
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
    pub(in crate::behaviour) fn spread_in_straight_lines(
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
        let cells =
            weigh(&Vec::from_iter(places), memory, 1.0, |at| vec![memory.position, at.point]);
        Self { origin: memory.position, age: memory.age as f32, cells, ..Self::default() }
    }
}

/// Places all over a flood's floor and along its walls, nearest first and each with its weight, and their spacing.
pub(super) fn sample_floor(flood: &Flood, start: Vec3, graph: Graph) -> (Vec<(Reached, f32)>, f32) {
    let scale = graph.thinking_scale();
    let spacing = (flood.area() / OCCUPANCY.max_cells).sqrt().max(OCCUPANCY.spacing * scale);
    let open = flood.lattice(spacing).unwrap_or_default();
    let rim = flood.rim(2.0 * spacing, |_, _| true);
    let mut places = Vec::from_iter(open.into_iter().map(|place| (place, 1.0)));
    places.extend(rim.into_iter().map(|(place, _)| (place, OCCUPANCY.wall_weight)));
    sort_by_cost(&mut places, |&(place, _)| place);
    // A flier looks for someone on the ground, unless its search starts in open air or deep water.
    let starts_aloft = graph.ground_under(start).is_none();
    places.retain_mut(|(place, _)| {
        let ground = graph.ground_under(place.at.point);
        place.at.point = ground.unwrap_or(place.at.point);
        ground.is_some() || starts_aloft
    });
    // A rim is cut into many short edges, and each has given a point.
    let mut filled = OrderedSet::default();
    places.retain(|(place, weight)| {
        *weight == 1.0 || filled.insert((place.at.point / (0.8 * spacing)).floor().as_ivec3())
    });
    places.truncate(2 * OCCUPANCY.max_cells as usize);
    (places, spacing)
}

/// Near places are likelier, and those that lie ahead. A runner that has more ways to go takes each less often.
fn weigh(
    places: &[(Reached, f32, Option<NodeId>)],
    memory: &Memory,
    scale: f32,
    way_to: impl Fn(Location) -> Vec<Vec3>,
) -> Cells {
    const RING: f32 = 4.0;
    let speed = OccupancyMap::speed(memory, scale);
    let ring = RING * scale;
    let heading = (memory.velocity.with_y(0.0) / scale / OCCUPANCY.min_speed).clamp_length_max(1.0);
    let mut rings = [0.0f32; (OCCUPANCY.max_reach / RING) as usize + 1];
    places.iter().for_each(|(place, ..)| rings[(place.cost / ring) as usize] += 1.0);
    let first_direction = |at: Location| {
        let way = way_to(at);
        (point_along(&way, ring) - way[0]).normalize_or_zero()
    };
    let cell = |&(Reached { at, cost }, weight, spot): &(Reached, f32, Option<NodeId>)| {
        let ahead = if heading == Vec3::ZERO { 0.0 } else { heading.dot(first_direction(at)) };
        let delay = cost / speed;
        let rivals = rings[(cost / ring) as usize].max(16.0);
        let weight =
            weight * (OCCUPANCY.ahead_bias * ahead).exp() * (-delay / OCCUPANCY.fall_off).exp()
                / rivals.sqrt();
        Cell { place: at.point, delay, weight, cleared_at: None, spot }
    };
    let mut cells = Vec::from_iter(places.iter().map(cell));
    cells.sort_by_cached_key(|cell| cell.block(scale).to_array());
    cells.into()
}
