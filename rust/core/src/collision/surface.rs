//! Tessellates a collider into triangles in world space for a bake, and tells the bake which colliders are
//! simple.

use super::Aabb;
use super::collider::{Collider, transformed};
use super::shape::Shape;
use glam::Vec3;
use parry3d::bounding_volume::BoundingVolume;
use parry3d::shape::{Ball, Capsule, Cuboid, Cylinder};

/// The number of corners round a sphere, a capsule or a cylinder.
const SEGMENTS: u32 = 24;

impl Collider {
    /// Whether the collider has an inside, as a convex shape does and a mesh does not.
    pub fn is_solid(&self) -> bool {
        !matches!(
            *self.shape,
            Shape::Mesh(_) | Shape::HeightMap(_) | Shape::Boundary { .. } | Shape::Unknown(_)
        )
    }

    /// Whether the collider is a closed mesh with `point` inside.
    pub fn encloses(&self, point: Vec3) -> bool {
        let Shape::Mesh(mesh) = &*self.shape else { return false };
        self.bounds().is_some_and(|bounds| bounds.contains_local_point(point))
            && mesh.encloses(self.to_local.transform_point3(point))
    }

    /// Whether at most `limit` of the collider's triangles meet a region, as far as can be told at once.
    pub fn is_simple_in(&self, region: &Aabb, limit: usize) -> bool {
        let local = transformed(region, &self.to_local);
        match &*self.shape {
            Shape::Box { .. } | Shape::Boundary { .. } => true,
            Shape::Hull(hull) => hull.faces.len() <= limit,
            Shape::Mesh(mesh) => {
                mesh.is_indexed() && mesh.triangles_in(&local).nth(limit).is_none()
            }
            Shape::HeightMap(map) => map.triangles_in(&local).nth(limit).is_none(),
            _ => false,
        }
    }

    /// The heights of the collider's bottom and top, if it is an upright box that lies under all of `region`.
    pub fn upright_box_under(&self, region: &Aabb) -> Option<[f32; 2]> {
        let Shape::Box { half_size } = *self.shape else { return None };
        let axes = self.to_world.matrix3;
        let middle = self.to_world.translation.y;
        let level = Aabb::new(region.mins.with_y(middle), region.maxs.with_y(middle));
        let local = transformed(&level, &self.to_local);
        let is_upright = [axes.x_axis.y, axes.z_axis.y, axes.y_axis.x, axes.y_axis.z] == [0.0; 4];
        (is_upright && local.mins.abs().max(local.maxs.abs()).cmple(half_size).all())
            .then(|| [-1.0, 1.0].map(|side| middle + side * half_size.y * axes.y_axis.y.abs()))
    }

    /// Returns `region`, cut down to be no taller than the collider is within it.
    pub fn height_limited(&self, region: &Aabb) -> Aabb {
        let (low, high) = self.bounds().map_or_else(
            || {
                // An endless plane is cut off a tile's width from where it passes the middle.
                let up = region.center().with_y(region.maxs.y);
                let down = region.center().with_y(region.mins.y);
                let rough = self.cast(up, down).map_or(0.0, |hit| hit.position.y);
                (rough - region.extents().x, rough + region.extents().x)
            },
            |bounds| (bounds.mins.y, bounds.maxs.y),
        );
        Aabb::new(region.mins.with_y(low), region.maxs.with_y(high))
    }

    /// Visits at least the triangles that meet `region`, and all of a solid's. Fronts are
    /// anticlockwise, and a two-sided triangle faces up.
    pub fn for_each_triangle(&self, region: &Aabb, mut visit: impl FnMut([Vec3; 3])) {
        let mirrored = self.to_world.matrix3.determinant() < 0.0;
        let two_sided = matches!(&*self.shape, Shape::Mesh(mesh) if mesh.two_sided);
        let mut place = |triangle: [Vec3; 3]| {
            let [a, b, c] = triangle.map(|corner| self.to_world.transform_point3(corner));
            let flipped = if two_sided { (b - a).cross(c - a).y < 0.0 } else { mirrored };
            visit(if flipped { [a, c, b] } else { [a, b, c] });
        };
        let mut indexed = |vertices: &[Vec3], faces: &[[u32; 3]]| {
            faces.iter().for_each(|face| place(face.map(|index| vertices[index as usize])));
        };
        let local = transformed(region, &self.to_local).loosened(1e-3);
        let (vertices, faces) = match *self.shape {
            Shape::Box { half_size } => Cuboid::new(half_size).to_trimesh(),
            Shape::Sphere { radius } => Ball::new(radius).to_trimesh(SEGMENTS, SEGMENTS / 2),
            Shape::Capsule { radius, height } => {
                Capsule::new_y((height / 2.0 - radius).max(0.0), radius)
                    .to_trimesh(SEGMENTS, SEGMENTS / 2)
            }
            Shape::Cylinder { radius, height } => {
                Cylinder::new(height / 2.0, radius).to_trimesh(SEGMENTS)
            }
            Shape::Hull(ref hull) => return indexed(&hull.vertices, &hull.faces),
            Shape::Mesh(ref mesh) => return mesh.triangles_in(&local).for_each(place),
            Shape::HeightMap(ref map) => return map.triangles_in(&local).for_each(place),
            Shape::Flat(ref flat) => return flat.triangles().for_each(place),
            Shape::Boundary { normal, distance } => {
                let center = local.center() - normal * (normal.dot(local.center()) - distance);
                let across = normal.any_orthonormal_vector() * local.half_extents().length();
                let along = normal.cross(across);
                let corners = [-across - along, across - along, across + along, along - across];
                (corners.map(|corner| center + corner).to_vec(), vec![[0, 1, 2], [0, 2, 3]])
            }
            Shape::Unknown(_) => return,
        };
        indexed(&vertices, &faces);
    }
}
