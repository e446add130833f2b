//! Navmesh walking, as Unreal calls it: finds where a step leaves a character on smooth ground, so that the
//! character can be put there without the engine's costly slide.
//!
//! The body's foot is taken for a ball that rests on the floor's plane. A step is only taken if that plane
//! explains where the body stands now, which rules out edges, creases, and flat feet on slopes.

use super::stairs::{BodyShape, Stairs};
use crate::base::{Filter, OFF_GRID, RayCaster, RayHit, on_plane, tuning};
use glam::{Vec2, Vec3, Vec3Swizzles};

tuning! {
    /// When a character is placed. Lengths are shares of its radius.
    PLACING: PlacingSettings {
        /// How far the body may be from resting on a plane. More lets it hover at the crest of a ramp.
        tolerance: f32 = 1.0 / 40.0,
        /// The gap that is left under the foot, as the engine's slide leaves one.
        gap: f32 = 1.0 / 400.0,
        /// The longest step. The engine tests only where a step ends, so a longer one could cross a thin wall.
        max_stride: f32 = 0.75,
    }
}

/// Where a step leaves a character, unless something other than the level's floor is there.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub feet: Vec3,
    /// The point of the floor that the foot touches.
    pub floor: RayHit,
}

/// Follows the floor under one character.
#[derive(Debug)]
pub struct FloorFollower {
    /// The floor's normal where the body was last placed.
    normal: Vec3,
    steps_ahead: Stairs,
}

impl Default for FloorFollower {
    fn default() -> Self {
        Self { normal: Vec3::Y, steps_ahead: Stairs::default() }
    }
}

/// The height of the lowest point of a ball that rests on a floor's plane, over `place`.
fn resting_height(floor: &RayHit, place: Vec2, radius: f32) -> f32 {
    let RayHit { position, normal, .. } = *floor;
    let on_plane = position.y - (place - position.xz()).dot(normal.xz()) / normal.y;
    on_plane + radius * (1.0 / normal.y - 1.0 + PLACING.gap)
}

/// Whether a step is so short that a test of its end is enough.
pub fn is_short_stride(length: f32, radius: f32) -> bool {
    length <= PLACING.max_stride * radius
}

/// What is left of a level stride on a slope. The engine's slide loses speed uphill and none downhill.
fn stride_on_slope(stride: Vec2, normal: Vec3) -> Vec2 {
    let rise = -stride.dot(normal.xz()) / normal.y;
    if rise <= 0.0 {
        return stride;
    }
    let level = on_plane(stride);
    stride * level.reject_from_normalized(normal).length() / level.with_y(rise).length()
}

impl FloorFollower {
    /// Where a level `stride` leads. `None` near stairs, and wherever the floor is not one smooth surface. The body
    /// goes on for at most `room`.
    pub fn step(
        &mut self,
        (feet, stride, room): (Vec3, Vec2, f32),
        shape: &BodyShape,
        filter: Filter,
        rays: &mut impl RayCaster,
    ) -> Option<Placement> {
        let radius = shape.radius;
        self.steps_ahead.look((feet, stride, room), shape, filter, rays);
        if self.steps_ahead.is_near() || !is_short_stride(stride.length(), radius) {
            return None;
        }
        let place = feet.xz() + stride_on_slope(stride, self.normal);
        let center = on_plane(place).with_y(feet.y + radius) + OFF_GRID;
        let floor = rays.cast(center, center - self.normal * 2.0 * radius, filter)?;
        let height_now = resting_height(&floor, feet.xz(), radius);
        if floor.normal.y < shape.flatness
            || (height_now - feet.y).abs() > PLACING.tolerance * radius
        {
            return None;
        }
        self.normal = floor.normal;
        Some(Placement {
            feet: on_plane(place).with_y(resting_height(&floor, place, radius)),
            floor,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random_testing::{Scatter, assert_near, for_seeds};
    use crate::collision::{CollisionCache, Shape};
    use crate::testing::{block, placed};
    use glam::{Affine3A, Quat};

    const SHAPE: BodyShape = BodyShape { radius: 0.4, shoulder: 0.2, max_step: 0.4, flatness: 0.7 };

    fn step(level: &CollisionCache, feet: Vec3, stride: Vec2) -> Option<Placement> {
        let filter = Filter::new(u32::MAX, &[]);
        FloorFollower::default().step((feet, stride, 10.0), &SHAPE, filter, &mut &*level)
    }

    #[test]
    fn the_ball_of_the_foot_touches_a_slope_after_the_step() {
        for_seeds(50, |random| {
            let tilt =
                Quat::from_axis_angle(random.place(1.0).normalize(), random.between(0.0, 0.6));
            let normal = tilt * Vec3::Y;
            let slab = Shape::Box { half_size: Vec3::new(9.0, 1.0, 9.0) };
            let slope = placed(slab, Affine3A::from_rotation_translation(tilt, -normal));
            let feet = (normal - Vec3::Y) * SHAPE.radius;
            let end = step(&CollisionCache::from_iter([slope]), feet, random.place(0.1).xz());
            let center = end.expect("a smooth slope").feet + Vec3::Y * SHAPE.radius;
            assert_near(center.dot(normal), SHAPE.radius, 2e-3);
        });
    }

    #[test]
    fn no_step_is_taken_off_an_edge_in_the_air_or_with_a_long_stride() {
        let level = CollisionCache::from_iter([block([-9.0, -1.0, -9.0], [0.0, 0.0, 9.0])]);
        let is_taken = |x: f32, y: f32, stride: f32| {
            step(&level, Vec3::new(x, y, 0.0), Vec2::X * stride).is_some()
        };
        assert!(is_taken(-5.0, 0.0, 0.1));
        assert!(
            !is_taken(-0.05, 0.0, 0.1) && !is_taken(-5.0, 0.05, 0.1) && !is_taken(-5.0, 0.0, 0.35)
        );
    }
}
