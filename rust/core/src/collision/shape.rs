//! Collision shapes in their own space, with their bounds and ray casts.

use super::Aabb;
use super::flat::Flat;
use super::height_map::HeightMap;
use super::hull::Hull;
use super::mesh::Mesh;
use glam::Vec3;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{Ball, Capsule, Cuboid, Cylinder};

/// Where a segment meets a surface.
#[derive(Clone, Copy, Debug)]
pub(super) struct LocalHit {
    /// How far along the hit is, from 0 at the segment's start to 1 at its end.
    pub share: f32,
    /// The normal points out of the surface's front, and can have any length.
    pub normal: Vec3,
}

pub enum Shape {
    Box {
        half_size: Vec3,
    },
    Sphere {
        radius: f32,
    },
    /// `height` includes the caps.
    Capsule {
        radius: f32,
        height: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    Hull(Hull),
    Mesh(Mesh),
    HeightMap(HeightMap),
    Flat(Flat),
    /// A half-space, which is solid below the plane `normal · point = distance`.
    Boundary {
        normal: Vec3,
        distance: f32,
    },
    /// Something that cannot be read, somewhere in these bounds.
    Unknown(Aabb),
}

impl Shape {
    /// Returns the shape's box, or `None` if it is endless.
    pub fn bounds(&self) -> Option<Aabb> {
        let around = |half_size| Aabb::from_half_extents(Vec3::ZERO, half_size);
        Some(match self {
            Self::Box { half_size } => around(*half_size),
            Self::Sphere { radius } => around(Vec3::splat(*radius)),
            Self::Capsule { radius, height } | Self::Cylinder { radius, height } => {
                around(Vec3::new(*radius, height / 2.0, *radius))
            }
            Self::Hull(hull) => hull.bounds,
            Self::Mesh(mesh) => mesh.bounds,
            Self::HeightMap(map) => map.bounds,
            Self::Flat(flat) => flat.bounds,
            Self::Unknown(bounds) => *bounds,
            Self::Boundary { .. } => return None,
        })
    }

    pub fn is_round(&self) -> bool {
        matches!(self, Self::Sphere { .. } | Self::Capsule { .. } | Self::Cylinder { .. })
    }

    /// Whether only the engine can say what the shape does to a ray.
    pub(super) fn is_uncertain(&self) -> bool {
        matches!(self, Self::Unknown(_) | Self::Hull(Hull { is_flat: true, .. }))
    }

    /// A point of the shape, and the way out of its front if it is a surface. `number` picks among
    /// its triangles.
    pub(super) fn sample(&self, number: usize) -> (Vec3, Vec3) {
        let middle_of = |[a, b, c]: [Vec3; 3]| ((a + b + c) / 3.0, (b - a).cross(c - a));
        match self {
            Self::Hull(hull) => (hull.center(), Vec3::ZERO),
            Self::Mesh(mesh) => middle_of(mesh.sample(number)),
            Self::HeightMap(map) => middle_of(map.sample(number)),
            Self::Boundary { normal, distance } => (*normal * (distance - 1.0), Vec3::ZERO),
            _ => (self.bounds().map_or(Vec3::ZERO, |bounds| bounds.center()), Vec3::ZERO),
        }
    }

    /// Returns the first hit of a segment. A convex shape is not hit from inside, and a height map is hit
    /// from both sides.
    pub(super) fn cast(&self, from: Vec3, to: Vec3) -> Option<LocalHit> {
        match *self {
            Self::Box { half_size } => {
                let hit = Cuboid::new(half_size).cast_local_ray_and_get_normal(
                    &Ray::new(from, to - from),
                    1.0,
                    true,
                )?;
                (hit.time_of_impact > 0.0)
                    .then_some(LocalHit { share: hit.time_of_impact, normal: hit.normal })
            }
            Self::Sphere { radius } => cast_round(&Ball::new(radius), radius, from, to),
            Self::Capsule { radius, height } => cast_round(
                &Capsule::new_y((height / 2.0 - radius).max(0.0), radius),
                height,
                from,
                to,
            ),
            Self::Cylinder { radius, height } => {
                cast_round(&Cylinder::new(height / 2.0, radius), height + radius, from, to)
            }
            Self::Hull(ref hull) => hull.cast(from, to),
            Self::Mesh(ref mesh) => mesh.cast(from, to),
            Self::HeightMap(ref map) => map.cast(from, to),
            Self::Flat(ref flat) => flat.cast(from, to),
            Self::Boundary { normal, distance } => {
                let start = normal.dot(from) - distance;
                let end = normal.dot(to) - distance;
                (start > 0.0 && end <= 0.0)
                    .then(|| LocalHit { share: start / (start - end), normal })
            }
            Self::Unknown(_) => None,
        }
    }
}

/// Starts the ray at most `reach` before the shape's centre, because a long one loses precision.
fn cast_round(shape: &impl RayCast, reach: f32, from: Vec3, to: Vec3) -> Option<LocalHit> {
    let (direction, length) = (to - from).normalize_and_length();
    let skipped = (-from.dot(direction) - reach * 1.01).clamp(0.0, length);
    let ray = Ray::new(from + direction * skipped, direction);
    let hit = shape.cast_local_ray_and_get_normal(&ray, length - skipped, true)?;
    (hit.time_of_impact > 0.0)
        .then(|| LocalHit { share: (skipped + hit.time_of_impact) / length, normal: hit.normal })
}

/// Casts a segment at either side of a triangle. The triangle's front is where its corners run anticlockwise.
pub(super) fn cast_triangle([a, b, c]: [Vec3; 3], from: Vec3, to: Vec3) -> Option<LocalHit> {
    /// The share of its size by which a triangle is grown, so that no ray slips through an edge between two.
    const SEAM: f32 = 1e-5;
    let travel = to - from;
    let normal = (b - a).cross(c - a);
    let scale = 1.0 / travel.dot(normal);
    let share = (a - from).dot(normal) * scale;
    if !(0.0..=1.0).contains(&share) {
        return None;
    }
    let offset = (from - a) + travel * share;
    let weight = 1.0 / normal.length_squared();
    let u = offset.cross(c - a).dot(normal) * weight;
    let v = (b - a).cross(offset).dot(normal) * weight;
    (u >= -SEAM && v >= -SEAM && u + v <= 1.0 + SEAM).then_some(LocalHit { share, normal })
}
