//! Measures the shapes of a 2D character: its size, its feet and the ground that it covers.

use super::flat_shapes::read_shape;
use crate::class::node_from;
use crate::scene::{Geometry, TwoD, turned_shapes};
use godot::classes::CollisionObject2D;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::collision::{Aabb, Cover, Flat, Shape};
use prowl_core::glam::{Affine3A, Vec2, Vec3};

/// Returns a collider's outlines, rotated and scaled as in the world, but with its origin at zero.
fn turned_outlines(collider: &Gd<CollisionObject2D>) -> impl Iterator<Item = (Flat, Affine3A)> {
    turned_shapes::<TwoD>(collider).into_iter().filter_map(|(shape, transform)| {
        let Shape::Flat(flat) = read_shape(&shape, Cover::Wall, None)? else { return None };
        Some((flat, transform * TwoD::unsquash()))
    })
}

/// Returns the corners of a collider's shapes, as global offsets from its origin.
fn corners_of(collider: &Gd<CollisionObject2D>) -> Vec<Vec3> {
    let place = |(flat, transform): (Flat, Affine3A)| {
        Vec::from_iter(flat.points().map(|point| transform.transform_point3(point)))
    };
    turned_outlines(collider).flat_map(place).collect()
}

/// The measurements of a collider's shapes in a side view, in pixels.
#[derive(Clone, Copy, Default)]
pub struct Stature {
    /// The middle of the shapes' underside, in the collider's own space.
    pub soles: Vec3,
    /// The width and height of the shapes' bounding box.
    pub size: Vec2,
    /// The width of the level part of the underside.
    pub sole_width: f32,
}

/// Measures a collider for a side view. Returns `None` if it has no shapes or is scaled to nothing.
pub fn stature_of(node: NodeId) -> Option<Stature> {
    let collider = node_from::<CollisionObject2D>(node)?;
    let points = corners_of(&collider);
    let bounds = points.first().map(|_| Aabb::from_points(points.iter().copied()))?;
    let lowest = points.iter().copied().filter(|point| point.z >= bounds.maxs.z - 0.1);
    let to_local = TwoD::global_transform(&collider.upcast()).inverse();
    Some(Stature {
        soles: Some(to_local.transform_vector3(bounds.center().with_z(bounds.maxs.z)))
            .filter(|at| at.is_finite())?,
        size: Vec2::new(bounds.extents().x, bounds.extents().z),
        sole_width: Aabb::from_points(lowest).extents().x,
    })
}

/// Returns the middle of a collider's shapes in its own space.
pub fn middle_of(node: NodeId) -> Option<Vec3> {
    let collider = node_from::<CollisionObject2D>(node)?;
    let points = corners_of(&collider);
    let middle = points.first().map(|_| Aabb::from_points(points.iter().copied()).center())?;

    let local = TwoD::global_transform(&collider.upcast()).inverse().transform_vector3(middle);
    // An offset of less than 0.1 px is rounding, or does not matter.
    let is_offset = local.is_finite() && local.length() > 0.1;
    Some(if is_offset { local } else { Vec3::ZERO })
}

/// Returns the point of a 2D character that is on the ground, in its own space.
pub fn feet_of(node: NodeId, is_side_on: bool) -> Option<Vec3> {
    if is_side_on { Some(stature_of(node)?.soles) } else { middle_of(node) }
}

/// Whether a global point lies in any of a collider's shapes.
pub fn covers(collider: &Gd<CollisionObject2D>, point: Vec3) -> bool {
    let point = point - TwoD::position(&collider.clone().upcast());
    turned_outlines(collider)
        .any(|(flat, transform)| flat.contains(transform.inverse().transform_point3(point)))
}
