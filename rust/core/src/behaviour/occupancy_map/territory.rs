//! A roaming guard's territory: an occupancy map with no target, in which the odds of a cell only tell how long
//! it has gone unseen.

use super::OccupancyMap;
use super::cells::Cell;
use super::spreading::sample_floor;
use super::tuning::OCCUPANCY;
use crate::nav::query::Reached;
use crate::tactics::PositionQuery;
use glam::Vec3;

impl OccupancyMap {
    pub(super) fn territory_reach(radius: f32, scale: f32) -> f32 {
        radius.min(OCCUPANCY.max_territory * scale)
    }

    /// Seconds since a territory was laid.
    pub(in crate::behaviour) fn territory_age(&self) -> f32 {
        self.age - OCCUPANCY.max_staleness
    }

    /// Lays cells over the floor within a walk of `radius` from a post. Each keeps the time at which the `old`
    /// territory's nearest cell was seen.
    pub(in crate::behaviour) fn lay_territory(
        post: Vec3,
        radius: f32,
        mut old: Option<&mut Self>,
        query: &mut PositionQuery,
    ) -> Option<Self> {
        let graph = query.context.graph;
        let scale = graph.thinking_scale();
        let flood = query.flood(post, Self::territory_reach(radius, scale))?;
        let (places, spacing) = sample_floor(&flood, post, graph);
        let age = OCCUPANCY.max_staleness;
        let cell = |(Reached { at, .. }, _): (Reached, f32)| {
            let staleness = old.as_mut().and_then(|old| {
                let near = old.cells.within(at.point, spacing);
                let nearest =
                    near.min_by_key(|cell| cell.place.distance_squared(at.point).to_bits())?;
                Some(old.age - nearest.cleared_at?)
            });
            let cleared_at = Some(staleness.map_or(0.0, |staleness| (age - staleness).max(0.0)));
            Cell { place: at.point, delay: 0.0, weight: 1.0, cleared_at, spot: None }
        };
        let mut cells = Vec::from_iter(places.into_iter().map(cell));
        cells.sort_by_cached_key(|cell| cell.block(scale).to_array());
        Some(Self { origin: post, age, cells: cells.into(), ..Self::default() })
    }
}
