//! An air map as a graph for position queries. A place is the middle of the flier, and not the ground under it.

use crate::base::Filter;
use crate::nav::air::AirQuery;
use crate::nav::mesh::{AgentSize, Location};
use glam::{IVec3, Vec3};

/// The steps that a tactical path takes from a cell of its grid: eight level ones, and up and down.
const STEPS: [[i32; 3]; 10] = [
    [1, 0, 0],
    [1, 0, 1],
    [0, 0, 1],
    [-1, 0, 1],
    [-1, 0, 0],
    [-1, 0, -1],
    [0, 0, -1],
    [1, 0, -1],
    [0, 1, 0],
    [0, -1, 0],
];

#[derive(Clone, Copy)]
pub struct AirGraph<'a> {
    pub query: AirQuery<'a>,
    /// The size of the level's usual walker, which the flier's targets are taken to have.
    pub figure: AgentSize,
    /// Metres over the ground at which the flier takes up places.
    pub cruise_height: f32,
}

impl AirGraph<'_> {
    /// The free space within `reach` of a point, or of the ground or the wall that the point is on.
    pub(super) fn locate(&self, point: Vec3, reach: f32) -> Option<Location> {
        let reach = reach + 2.0 * self.query.map.settings.radius;
        let found =
            self.query.locate(point, reach).filter(|found| found.distance(point) <= reach)?;
        Some(Location::in_air(found))
    }

    /// The ground within `depth` under a point.
    pub(super) fn ground_under(&self, point: Vec3, depth: f32) -> Option<Vec3> {
        let settings = &self.query.map.settings;
        let up = settings.view.up();
        let [from, to] = [point + up * settings.voxel(), point - up * depth];
        Some(self.query.walls.cast_at_level(from, to, Filter::new(settings.mask, &[]))?.position)
    }

    pub(super) fn fly_straight(&self, from: Location, step: Vec3) -> Option<Location> {
        let end = from.point + step;
        (self.query.cast(from.point, end).share == 1.0).then_some(Location::in_air(end))
    }

    pub(super) fn for_each_local_step(
        &self,
        from: Vec3,
        spacing: f32,
        mut visit: impl FnMut(Location, f32),
    ) {
        let is_2d = self.query.map.settings.view.is_2d();
        let cell = (from / spacing).round().as_ivec3();
        for step in STEPS.map(IVec3::from).into_iter().filter(|step| step.y == 0 || !is_2d) {
            let to = (cell + step).as_vec3() * spacing;
            let cost = self.query.cast(from, to).whole_cost();
            if cost.is_finite() {
                visit(Location::in_air(to), cost);
            }
        }
    }
}
