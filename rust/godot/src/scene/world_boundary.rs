//! Finds where the physics engine puts the plane of a world boundary shape.
//!
//! Godot Physics puts it at its distance along its normal. Jolt, as of Godot 4.6, puts it as far on
//! the other side of the origin. A later release may mend that, so a test ray decides, and not the
//! engine's name.

use super::geometry::{Geometry, ThreeD};
use super::physics::Physics;
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::BodyMode;
use godot::prelude::*;
use prowl_core::base::{Filter, RayCaster};
use prowl_core::collision::Shape;
use prowl_core::glam::Vec3;
use std::sync::OnceLock;

/// Converts a boundary's plane to core's shape. Returns `None` for a plane without a normal, and
/// while the engine has yet to be measured and allows no queries.
pub fn read_boundary(plane: Plane) -> Option<Shape> {
    let normal = ThreeD::to_core(plane.normal).try_normalize()?;
    let sign = if plane.d == 0.0 { 1.0 } else { sign_of_distance()? };
    Some(Shape::Boundary { normal, distance: sign * plane.d / plane.normal.length() })
}

/// Returns 1 if the engine measures a plane's distance along its normal, and -1 if against it.
/// Returns `None` when that is not known yet and the engine allows no queries just now.
pub fn sign_of_distance() -> Option<f32> {
    static SIGN: OnceLock<f32> = OnceLock::new();
    if SIGN.get().is_none() && Physics::<ThreeD>::new(Rid::Invalid).allows_queries() {
        return Some(*SIGN.get_or_init(measure_sign));
    }
    SIGN.get().copied()
}

/// Measures the sign of a plane's distance, by casting a ray at a plane in a temporary physics
/// space.
fn measure_sign() -> f32 {
    let mut server = PhysicsServer3D::singleton();
    let space = server.space_create();
    let body = server.body_create();
    let shape = server.world_boundary_shape_create();
    server.shape_set_data(shape, &Plane::new(Vector3::UP, 1.0).to_variant());
    server.body_set_mode(body, BodyMode::STATIC);
    server.body_add_shape(body, shape);
    server.body_set_space(body, space);
    // With physics on its own thread, a getter waits for the calls before it, so this one makes
    // sure that the body is in place.
    server.body_get_space(body);
    let mut physics = Physics::<ThreeD>::new(space);
    physics.open();
    let hit = physics.cast(Vec3::Y * 2.0, Vec3::Y * -2.0, Filter::ALL);
    drop(physics);
    [body, shape, space].into_iter().for_each(|rid| server.free_rid(rid));
    hit.map_or(1.0, |hit| hit.position.y.signum())
}
