//! A side view's floors as a fine graph, for searches whose costs change along a floor.

use super::floor::Spot;
use super::map::SideMap;
use super::route::{QueryFilter, RoutePlanner};

impl SideMap {
    /// Tells `visit` the next spot to each side, and the far end of each link nearby, with the cost of getting there.
    pub fn for_each_local_step(
        &self,
        from: Spot,
        spacing: f32,
        query_filter: &QueryFilter,
        mut visit: impl FnMut(Spot, f32),
    ) {
        let Some(floor) = self.floor(from.floor) else { return };
        let x = from.point.x;
        for side in [-1.0, 1.0] {
            let point = floor.foothold(((x / spacing).round() + side) * spacing, &self.parameters);
            visit(Spot { point, ..from }, point.distance(from.point));
        }
        let planner = RoutePlanner { map: self, query_filter, misses: None };
        for link in &floor.links {
            let takeoff = link.takeoff.nearest(x);
            let to_takeoff = (takeoff - x).abs();
            if to_takeoff > spacing + self.parameters.size.x {
                continue;
            }
            let cost = to_takeoff + planner.cost_of(floor, link);
            if let Some(to) = self.floor(link.to).filter(|_| cost.is_finite()) {
                let point = to.foothold(link.landing.nearest(takeoff), &self.parameters);
                visit(Spot { floor: to.id, point }, cost);
            }
        }
    }

    /// False in a doorway and on a moving platform, where nobody is to stop.
    pub fn is_fit_to_stand(&self, spot: Spot) -> bool {
        self.floor(spot.floor)
            .is_some_and(|floor| floor.door.is_none() && floor.platform_stop.is_none())
    }
}
