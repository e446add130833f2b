//! Finds a place to flee to, by comparing the far ends of a Dijkstra flood.

use super::position_query::{PositionQuery, point_along, runs_at, sort_by_cost};
use crate::base::tuning;
use crate::nav::query::Reached;
use glam::Vec3;

tuning! {
    /// Which ways of escape are compared.
    FLEEING: FleePositionSettings {
        /// How many times the distance an escape is followed. At 1 a way out could not be told from a
        /// dead end.
        lookahead: f32 = 2.0,
        /// About how many ends are compared. Fewer can miss a narrow exit.
        ends: f32 = 512.0,
        /// The fewest metres between two ends. Less only adds work in a small room.
        least_spacing: f32 = 0.25,
        /// How many times as much a metre of way counts as a metre from the threats. Less runs into far
        /// corners.
        room_weight: f32 = 2.0,
    }
}

impl PositionQuery<'_> {
    /// A place at most a walk of `distance` away, on the way that leads furthest from the threats without
    /// running at one. At least a third of that way lies beyond it.
    pub fn find_flee_position(
        &mut self,
        from: Vec3,
        threats: &[Vec3],
        distance: f32,
    ) -> Option<Vec3> {
        let context = self.context;
        let flood = self.flood(from, FLEEING.lookahead * distance)?;
        let safety = |place: Vec3| {
            threats.iter().map(|threat| threat.distance(place)).reduce(f32::min).unwrap_or(0.0)
        };
        let spacing = (flood.area() / FLEEING.ends).sqrt().max(FLEEING.least_spacing);
        let mut ends = flood.lattice(spacing)?;
        ends.extend(flood.rim(2.0 * spacing, |_, _| true).into_iter().map(|(end, _)| end));
        ends.retain(|end| end.cost >= distance / 2.0);
        sort_by_cost(&mut ends, |&end| end);
        // Room to run counts for more than a straight line does.
        let promise = |end: &Reached| FLEEING.room_weight * end.cost + safety(end.at.point);
        ends.sort_by_cached_key(|end| std::cmp::Reverse(promise(end).to_bits()));
        ends.iter().find_map(|end| {
            let way = flood.way_to(end.at);
            if threats.iter().any(|&threat| runs_at(&way, threat)) {
                return None;
            }
            let length: f32 = way.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
            let place =
                context.graph.ground_at(point_along(&way, distance.min(length * 2.0 / 3.0)))?;
            let is_further = threats.is_empty() || safety(place.point) > safety(from);
            (is_further && context.is_free(place.point) && flood.cost_to(place).is_some())
                .then_some(place.point)
        })
    }
}
