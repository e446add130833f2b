//! Raycasts on the mesh: they follow a straight line from polygon to polygon through the portals that it
//! crosses.

use super::costs::Costs;
use super::step::Step;
use super::view::MeshQuery;
use crate::base::{flat_distance, turn};
use crate::nav::mesh::{Location, NONE};
use glam::{Vec3, Vec3Swizzles};

impl MeshQuery<'_> {
    /// Walks the straight line from `from` to `to`, telling `visit` each portal and how far along it is.
    /// Returns the polygon that it ends in, or `None` if it leaves the mesh or `visit` says to stop.
    pub(super) fn walk_line(
        &self,
        from: Location,
        to: Vec3,
        mut visit: impl FnMut(u32, f32) -> bool,
    ) -> Option<u32> {
        let travel = to - from.point;
        let slack = 1e-4 * travel.xz().length();
        let mut polygon = from.polygon.index;
        // A line cannot meet more polygons than there are.
        for _ in 0..self.polygon_count() {
            let mut edges = self.graph.exits(polygon).iter().filter(|exit| exit.twin != NONE);
            let crossing = edges.find_map(|exit| {
                let portal = self.portal(exit.portal);
                let left = turn(travel, portal.left - from.point);
                let right = turn(travel, portal.right - from.point);
                (left <= slack && right >= -slack && right - left > slack).then(|| {
                    (
                        exit.portal,
                        portal.to,
                        turn(portal.left - from.point, portal.right - portal.left) / (right - left),
                    )
                })
            });
            match crossing {
                Some((portal, beyond, share)) if share < 1.0 => {
                    let goes_on = share > -1e-3 && visit(portal, share.max(0.0));
                    if !goes_on {
                        return None;
                    }
                    polygon = beyond;
                }
                Some(_) => return Some(polygon),
                None => {
                    return (flat_distance(self.polygon(polygon).outline.nearest_flat(to), to)
                        < 1e-3)
                        .then_some(polygon);
                }
            }
        }
        None
    }

    /// Puts the portals of the straight line between two locations in `portals`, and returns its cost.
    /// Returns `None` if the line leaves the mesh or costs more than `limit`.
    pub(super) fn trace(
        &self,
        from: Location,
        to: Location,
        costs: &Costs,
        limit: f32,
        portals: &mut Vec<u32>,
    ) -> Option<f32> {
        portals.clear();
        let length = from.point.distance(to.point);
        let mut polygon = from.polygon.index;
        let mut cost = 0.0;
        let mut done = 0.0;
        let mut terrain = self.polygon(polygon).terrain;
        if polygon != to.polygon.index {
            self.walk_line(
                from,
                to.point + (to.point - from.point).normalize_or_zero() * 2e-3,
                |portal, share| {
                    polygon = self.portal(portal).to;
                    let beyond = self.polygon(polygon).terrain;
                    cost += (share - done).max(0.0) * length * costs.travel(terrain)
                        + costs.entry(terrain, beyond);
                    terrain = beyond;
                    done = share.max(done);
                    portals.push(portal);
                    cost <= limit && polygon != to.polygon.index
                },
            );
        }
        cost += (1.0 - done) * length * costs.travel(terrain);
        (polygon == to.polygon.index && cost <= limit && cost.is_finite()).then_some(cost)
    }

    /// Where the straight line to a point ends, if it stays on the mesh.
    pub fn walk_straight(&self, from: Location, to: Vec3) -> Option<Location> {
        self.graph.resolve(from.polygon)?;
        Some(self.graph.location(self.walk_line(from, to, |_, _| true)?, to))
    }

    /// Whether a traveller can walk straight between the ground at two points. The first may be off the
    /// mesh by as much as the mesh keeps from walls.
    pub fn is_line_walkable(&self, from: Vec3, to: Vec3, costs: &Costs) -> bool {
        let setback = self.settings.setback();
        let height = self.settings.agent_height;
        let ends = [(from, setback), (to, 0.01)]
            .map(|(point, sideways)| self.locate(point, sideways, height, self.settings.max_step));
        let [Some(from), Some(to)] = ends else { return false };
        self.trace(from, to, costs, f32::MAX, &mut Vec::new()).is_some()
    }

    /// The corridor of the straight line, if that stays on the mesh and costs at most `limit`.
    pub fn straight_steps(
        &self,
        from: Location,
        to: Location,
        costs: &Costs,
        limit: f32,
    ) -> Option<Vec<Step>> {
        let mut portals = Vec::new();
        self.graph.resolve(from.polygon).and(self.graph.resolve(to.polygon))?;
        self.trace(from, to, costs, limit, &mut portals)?;
        Some(self.steps_through(from, &portals))
    }
}
