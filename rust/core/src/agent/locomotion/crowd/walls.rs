//! The walls that local avoidance sees: the mesh's edges, and the rims of terrain that an agent may not enter.

use super::walker::Walker;
use crate::base::{flat_distance, nearest_on_segment, on_plane};
use crate::nav::mesh::Location;
use crate::nav::query::FilteredMesh;
use dodgy_2d::Obstacle;
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::cell::OnceCell;

/// Agent radii by which ORCA's walls are set back from the mesh's edges. Paths touch those edges, and
/// rounding would put someone who stands on one behind it, where it does not count.
const SETBACK: f32 = 0.02;

/// The walls round one walker. Most walkers meet none in a tick, so the mesh is read only on demand.
/// Steps and walls are relative to the walker, and turned as the world is, even on a platform.
pub(super) struct Walls<'a> {
    walker: &'a Walker,
    mesh: FilteredMesh<'a>,
    ground: OnceCell<Option<Location>>,
}

impl<'a> Walls<'a> {
    pub fn round(walker: &'a Walker, mesh: FilteredMesh<'a>) -> Self {
        Self { walker, mesh, ground: OnceCell::new() }
    }

    fn ground(&self) -> Option<Location> {
        *self.ground.get_or_init(|| self.walker.ground(&self.mesh))
    }

    /// Whether a step would cross a wall.
    pub fn block(&self, step: Vec2) -> bool {
        let Some(ground) = self.ground() else { return false };
        let end = self.walker.to_mesh(self.walker.to_world(ground.point) + on_plane(step));
        let stays_in_polygon =
            self.mesh.query.outline(ground.polygon).is_some_and(|outline| outline.contains(end));
        !stays_in_polygon && self.mesh.walk_straight(ground, end).is_none()
    }

    /// Visits the two ends of each wall within `reach`. The ground is to the right of each.
    fn for_each_within(&self, reach: f32, mut visit: impl FnMut(Vec2, Vec2)) {
        let Some(ground) = self.ground() else { return };
        let origin = self.walker.to_world(ground.point);
        let relative = |point: Vec3| (self.walker.to_world(point) - origin).xz();
        self.mesh.for_each_wall(ground, reach, |from, to| {
            if flat_distance(nearest_on_segment(from, to, ground.point), ground.point) <= reach {
                visit(relative(from), relative(to));
            }
        });
    }

    /// The share of a step that lies before the first wall.
    pub fn free_share(&self, step: Vec2) -> f32 {
        let mut free = 1f32;
        self.for_each_within(step.length(), |from, to| {
            let closing = step.perp_dot(to - from);
            if closing <= 0.0 {
                return;
            }
            let along_wall = from.perp_dot(step) / closing;
            let along_step = from.perp_dot(to - from) / closing;
            if (0.0..=1.0).contains(&along_wall) && along_step > -SETBACK {
                free = free.min(along_step.max(0.0));
            }
        });
        free
    }

    /// The walls within `reach` as ORCA's obstacles, whose edges run the other way round.
    pub fn obstacles_within(&self, reach: f32) -> SmallVec<[Cow<'static, Obstacle>; 4]> {
        let radius = self.mesh.query.settings.agent_radius;
        let mut obstacles = SmallVec::new();
        self.for_each_within(reach, |from, to| {
            let Some(along) = (to - from).try_normalize() else { return };
            let setback = -along.perp() * SETBACK * radius;
            let vertices = [to, from].map(|end| (end + setback).to_array().into());
            obstacles.push(Cow::Owned(Obstacle::Open { vertices: vertices.to_vec() }));
        });
        obstacles
    }
}
