//! The navmesh as a fine grid graph, for searches whose costs change within a polygon.
//!
//! A node is the point of a polygon that is nearest to the middle of a grid cell. A step stays in its polygon,
//! which is convex, or takes one portal, so none needs a raycast.

use super::costs::Costs;
use super::view::MeshQuery;
use crate::base::{flat_distance, nearest_on_segment, on_plane};
use crate::nav::mesh::{Location, NONE};
use glam::{Vec2, Vec3, Vec3Swizzles};

const NEIGHBOURS: [[f32; 2]; 8] =
    [[1., 0.], [1., 1.], [0., 1.], [-1., 1.], [-1., 0.], [-1., -1.], [0., -1.], [1., -1.]];
/// A polygon touches a cell only if it comes within this many cell widths of its middle.
const HALF_DIAGONAL: f32 = 0.71;

impl MeshQuery<'_> {
    /// Tells `visit` each node that is one step from a location, with the cost of that step.
    pub fn for_each_local_step(
        &self,
        from: Location,
        spacing: f32,
        costs: &Costs,
        mut visit: impl FnMut(Location, f32),
    ) {
        let middle_of = |point: Vec3| ((point.xz() / spacing).floor() + 0.5) * spacing;
        let node_at = |polygon: u32, middle: Vec2| {
            self.graph.location(polygon, self.polygon(polygon).outline.nearest(on_plane(middle)))
        };
        let polygon = from.polygon.index;
        let terrain = self.polygon(polygon).terrain;
        let rate = costs.travel(terrain);
        for offset in NEIGHBOURS {
            let middle = middle_of(from.point) + Vec2::from(offset) * spacing;
            let to = node_at(polygon, middle);
            if to.point.xz().distance(middle) < HALF_DIAGONAL * spacing {
                visit(to, rate * from.point.distance(to.point));
            }
        }
        for exit in self.graph.exits(polygon) {
            let portal = self.portal(exit.portal);
            let (entrance, arrival, toll) = if exit.twin != NONE {
                let crossing = nearest_on_segment(portal.left, portal.right, from.point);
                (crossing, crossing, 0.0)
            } else if costs.allows(exit.flags) {
                (portal.left, portal.arrival, portal.toll)
            } else {
                continue;
            };
            if flat_distance(entrance, from.point) > 2.0 * HALF_DIAGONAL * spacing {
                continue;
            }
            let to = node_at(exit.to, middle_of(arrival));
            let cost = rate * from.point.distance(entrance)
                + toll
                + costs.entry(terrain, exit.terrain)
                + costs.travel(exit.terrain) * arrival.distance(to.point);
            if cost.is_finite() {
                visit(to, cost);
            }
        }
    }

    /// False in a doorway and in the way of a lift, where nobody is to stop.
    pub fn is_fit_to_stand(&self, at: Location) -> bool {
        self.graph.zone_of(at.polygon.index).is_none()
    }
}
