//! Hashes a collider's shape and place, so that a later run can tell whether a saved bake was made from it.

use super::collider::{Collider, transformed};
use super::shape::Shape;
use super::{Aabb, BoundingVolume};
use crate::base::Digest;
use glam::Vec3;

/// A shape's numbers are rounded to this step, in the shape's own units.
const SHAPE_GRAIN: f32 = 1.0 / 4096.0;

pub(super) fn digest_of(points: &[Vec3]) -> u64 {
    Digest::default().roughly(points, SHAPE_GRAIN).finish()
}

impl Collider {
    pub fn is_mesh(&self) -> bool {
        matches!(*self.shape, Shape::Mesh(_))
    }

    /// Digests the collider's shape, and its place to the nearest `grain`.
    /// Of a height map only the part in `region` counts.
    pub fn digest(&self, region: &Aabb, grain: f32) -> u64 {
        let digest = &mut Digest::default();
        match &*self.shape {
            Shape::Box { .. } => digest.number(0),
            Shape::Sphere { .. } => digest.number(1),
            Shape::Capsule { .. } => digest.number(2),
            Shape::Cylinder { .. } => digest.number(3),
            Shape::Hull(hull) => {
                digest.number(4).all(hull.vertices.iter().map(|&at| digest_of(&[at])))
            }
            Shape::Mesh(mesh) => {
                digest.number(5).number(mesh.two_sided.into()).number(mesh.digest())
            }
            Shape::HeightMap(map) => {
                let local =
                    transformed(&self.height_limited(region), &self.to_local).loosened(1e-3);
                digest.number(6).all(map.triangles_in(&local).map(|corners| digest_of(&corners)))
            }
            Shape::Flat(flat) => digest.number(7).all(flat.rings().map(|ring| digest_of(&ring))),
            Shape::Boundary { normal, distance } => {
                digest.number(8).roughly(&[*normal, Vec3::splat(*distance)], SHAPE_GRAIN)
            }
            Shape::Unknown(_) => digest.number(9),
        };
        let size = match (&*self.shape, self.shape.bounds()) {
            (Shape::HeightMap(_), Some(bounds)) => bounds.maxs.with_y(bounds.maxs.x),
            (_, Some(bounds)) => bounds.mins.abs().max(bounds.maxs.abs()),
            (_, None) => Vec3::splat(100.0),
        };
        let arms = Vec3::AXES.map(|axis| self.to_world.transform_vector3(axis * size));
        digest
            .roughly(&[size], SHAPE_GRAIN)
            .roughly(&arms, grain)
            .roughly(&[self.to_world.translation.into()], grain)
            .finish()
    }
}
