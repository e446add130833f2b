//! Tests still or swept capsules against the collision cache, with GJK on support maps.

use super::Aabb;
use super::cache::CollisionCache;
use super::collider::Collider;
use super::shape::Shape;
use crate::base::{Capsule, Clearance, Filter};
use glam::Vec3;
use parry3d::bounding_volume::BoundingVolume;
use parry3d::math::Pose;
use parry3d::query::details::distance_support_map_support_map;
use parry3d::shape::{Cylinder, SupportMap};

/// A convex set, given by its furthest point in any direction.
struct Convex<F>(F);

impl<F: Fn(Vec3) -> Vec3> SupportMap for Convex<F> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.0(direction)
    }
}

fn furthest(points: &[Vec3], direction: Vec3) -> Vec3 {
    points
        .iter()
        .copied()
        .max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        .unwrap_or_default()
}

impl Shape {
    /// Returns the shape's furthest point in a direction, or `None` for a shape that is not convex and
    /// bounded.
    fn support(&self, direction: Vec3) -> Option<Vec3> {
        let outward = direction.normalize_or(Vec3::Y);
        Some(match *self {
            Self::Box { half_size } => half_size.copysign(direction),
            Self::Sphere { radius } => outward * radius,
            Self::Capsule { radius, height } => {
                Vec3::Y * (height / 2.0 - radius).copysign(direction.y) + outward * radius
            }
            Self::Cylinder { radius, height } => {
                Cylinder::new(height / 2.0, radius).local_support_point(direction)
            }
            Self::Hull(ref hull) => furthest(&hull.vertices, direction),
            _ => return None,
        })
    }
}

impl Collider {
    /// Whether the collider comes within `radius` of the hull of `points`, whose surroundings are `region`.
    fn is_near(&self, points: &[Vec3], radius: f32, region: &Aabb) -> bool {
        // Points are measured from the query, so that precision does not fall far from the world's origin.
        let origin = points[0];
        let query = Convex(|direction| furthest(points, direction) - origin);
        let reaches = |support: &dyn Fn(Vec3) -> Vec3| {
            let other = Convex(|direction| support(direction) - origin);
            distance_support_map_support_map(&Pose::IDENTITY, &query, &other) < radius
        };
        if self.shape.support(Vec3::Y).is_some() {
            let to_local = self.to_world.matrix3.transpose();
            return reaches(&|direction| {
                self.to_world
                    .transform_point3(self.shape.support(to_local * direction).unwrap_or_default())
            });
        }
        let mut near = false;
        self.for_each_triangle(region, |triangle| {
            let normal =
                (triangle[1] - triangle[0]).cross(triangle[2] - triangle[0]).normalize_or_zero();
            let is_beyond = |side: f32| {
                points.iter().all(|&point| (point - triangle[0]).dot(normal) * side > radius)
            };
            near = near
                || !is_beyond(1.0)
                    && !is_beyond(-1.0)
                    && reaches(&|direction| furthest(&triangle, direction));
        });
        near
    }
}

impl CollisionCache {
    /// Whether a capsule can go along `motion` without touching anything.
    pub fn is_clear(&self, capsule: Capsule, motion: Vec3, filter: Filter) -> bool {
        let [low, high] = capsule.spine();
        let points = [low, high, low + motion, high + motion];
        let region = Aabb::from_points(points).loosened(capsule.radius);
        !self.within(&region).any(|collider| {
            collider.owner.meets(filter) && collider.is_near(&points, capsule.radius, &region)
        })
    }
}

impl Clearance for &CollisionCache {
    fn fits(&mut self, capsule: Capsule, filter: Filter) -> bool {
        self.is_clear(capsule, Vec3::ZERO, filter)
    }

    fn sweep(&mut self, capsule: Capsule, motion: Vec3, filter: Filter) -> Option<f32> {
        if self.is_clear(capsule, motion, filter) {
            return None;
        }
        let halved = |safe: f32, depth: i32| {
            let further = safe + 0.5f32.powi(depth);
            if self.is_clear(capsule, motion * further, filter) { further } else { safe }
        };
        Some((1..=8).fold(0.0, halved))
    }
}
