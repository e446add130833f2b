//! The walls that local avoidance sees: the mesh's edges, and the rims of terrain that an agent may not enter.

use super::walker::Walker;
use crate::base::{flat_distance, nearest_on_segment};
use crate::nav::query::FilteredMesh;
use dodgy_2d::Obstacle;
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::borrow::Cow;

/// Agent radii by which ORCA's walls are set back from the mesh's edges. Paths touch those edges, and
/// rounding would put someone who stands on one behind it, where it does not count.
const SETBACK: f32 = 0.02;

/// An edge, relative to the agent. The ground is to its right.
struct Wall {
    from: Vec2,
    to: Vec2,
    distance: f32,
}

#[derive(Default)]
pub(super) struct Walls(SmallVec<[Wall; 4]>);

impl Walls {
    /// The walls within `reach` of a walker. They are turned as the world is, even on a platform.
    pub fn round(walker: &Walker, mesh: &FilteredMesh, reach: f32) -> Self {
        let mut walls = Self::default();
        let Some(ground) = walker.ground(mesh) else { return walls };
        let origin = walker.to_world(ground.point);
        let relative = |point: Vec3| (walker.to_world(point) - origin).xz();
        mesh.for_each_wall(ground, reach, |from, to| {
            let distance = flat_distance(nearest_on_segment(from, to, ground.point), ground.point);
            if distance <= reach {
                walls.0.push(Wall { from: relative(from), to: relative(to), distance });
            }
        });
        walls
    }

    /// The share of a step that lies before the first wall.
    pub fn free_share(&self, step: Vec2) -> f32 {
        let mut free = 1f32;
        for &Wall { from, to, .. } in &self.0 {
            let closing = step.perp_dot(to - from);
            if closing <= 0.0 {
                continue;
            }
            let along_wall = from.perp_dot(step) / closing;
            let along_step = from.perp_dot(to - from) / closing;
            if (0.0..=1.0).contains(&along_wall) && along_step > -SETBACK {
                free = free.min(along_step.max(0.0));
            }
        }
        free
    }

    /// The walls within `reach` as ORCA's obstacles, whose edges run the other way round.
    pub fn obstacles_within(&self, reach: f32, radius: f32) -> SmallVec<[Cow<'_, Obstacle>; 4]> {
        let obstacle = |wall: &Wall| {
            let setback = -(wall.to - wall.from).try_normalize()?.perp() * SETBACK * radius;
            let vertices = [wall.to, wall.from].map(|end| (end + setback).to_array().into());
            Some(Cow::Owned(Obstacle::Open { vertices: vertices.to_vec() }))
        };
        self.0.iter().filter(|wall| wall.distance <= reach).filter_map(obstacle).collect()
    }
}
