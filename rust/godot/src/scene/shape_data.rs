//! Turns the physics server's description of a shape into core's. Large arrays are shared, not copied.

use super::geometry::{Geometry, ThreeD};
use super::monitors::{self, Count};
use super::world_boundary::read_boundary;
use crate::ffi::{heights_buffer, triangles_buffer};
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::ShapeType;
use godot::meta::PackedElement;
use godot::prelude::*;
use prowl_core::collision::{Aabb, HeightMap, Hull, Mesh, Shape};
use prowl_core::glam::Vec3;
use std::sync::Arc;

pub fn mesh(faces: PackedVector3Array, two_sided: bool) -> Option<Arc<Shape>> {
    monitors::count(Count::ColliderReads, faces.len());
    Some(Arc::new(Shape::Mesh(Mesh::clockwise(triangles_buffer(faces), two_sided)?)))
}

/// Makes a shape that could be anywhere, so that every ray is left to the engine.
pub fn anywhere() -> Arc<Shape> {
    Arc::new(Shape::Unknown(Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(1e6))))
}

fn field<T: FromGodot>(data: &Variant, key: &str) -> Option<T> {
    data.try_to::<VarDictionary>().ok()?.get(key)?.try_to_relaxed().ok()
}

/// Converts the server's data. Returns `None` for a shape that blocks nothing.
pub fn read_shape(rid: Rid, data: &Variant) -> Option<Arc<Shape>> {
    let number = |key: &str| field::<f32>(data, key);
    let shape = match PhysicsServer3D::singleton().shape_get_type(rid) {
        ShapeType::BOX => Shape::Box { half_size: ThreeD::to_core(data.try_to().ok()?) },
        ShapeType::SPHERE => Shape::Sphere { radius: data.try_to_relaxed().ok()? },
        ShapeType::CAPSULE => {
            Shape::Capsule { radius: number("radius")?, height: number("height")? }
        }
        ShapeType::CYLINDER => {
            Shape::Cylinder { radius: number("radius")?, height: number("height")? }
        }
        ShapeType::CONVEX_POLYGON => {
            let packed = data.try_to::<PackedVector3Array>().ok().filter(|all| !all.is_empty())?;
            let points: Vec<_> = packed.as_slice().iter().copied().map(ThreeD::to_core).collect();
            Hull::new(&points)
                .or_else(|| Hull::flat(&points))
                .map_or_else(|| Shape::Unknown(Aabb::from_points(points)), Shape::Hull)
        }
        ShapeType::CONCAVE_POLYGON => {
            return mesh(field(data, "faces")?, field(data, "backface_collision") == Some(true));
        }
        ShapeType::HEIGHTMAP => {
            let heights = field::<PackedFloat32Array>(data, "heights")?;
            monitors::count(Count::ColliderReads, heights.len());
            Shape::HeightMap(HeightMap::new(number("width")? as usize, heights_buffer(heights))?)
        }
        ShapeType::WORLD_BOUNDARY => read_boundary(data.try_to().ok()?)?,
        ShapeType::SEPARATION_RAY => return None,
        _ => return Some(anywhere()),
    };
    Some(Arc::new(shape))
}

/// Compares two readings of a shape's data. That takes no time for an array that has not been written to.
pub fn is_same(old: &Variant, new: &Variant) -> bool {
    fn same<E: PackedElement>(
        a: PackedArray<E>,
        b: PackedArray<E>,
        eq: fn(&E, &E) -> bool,
    ) -> bool {
        let a = a.as_slice();
        let b = b.as_slice();
        monitors::count(Count::ColliderReads, if std::ptr::eq(a, b) { 1 } else { a.len() });
        std::ptr::eq(a, b) || a.len() == b.len() && a.iter().zip(b).all(|(a, b)| eq(a, b))
    }
    // The numbers are compared by their bits, because a hole is NaN.
    if let Some((a, b)) = field(old, "heights").zip(field(new, "heights")) {
        field::<i64>(old, "width") == field(new, "width")
            && same::<f32>(a, b, |a, b| a.to_bits() == b.to_bits())
    } else if let Some((a, b)) = field(old, "faces").zip(field(new, "faces")) {
        field::<bool>(old, "backface_collision") == field(new, "backface_collision")
            && same::<Vector3>(a, b, |a, b| {
                a.to_array().map(f32::to_bits) == b.to_array().map(f32::to_bits)
            })
    } else {
        old.hash_u32() == new.hash_u32()
    }
}
