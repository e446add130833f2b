//! Sweeps a ball through the collision cache's ground, by conservative advancement: the ball goes on to the
//! nearest plane that parts it from some convex piece, and then the planes are found again.

use super::cache::CollisionCache;
use super::collider::Collider;
use super::shape::Shape;
use super::{Aabb, BoundingVolume};
use glam::Vec3;
use parry3d::query::PointQuery;
use parry3d::shape::{Ball, Capsule, Cylinder, Triangle};

/// A ball touches what is within this share of its radius. At 0 it would never reach an edge.
const SKIN: f32 = 0.02;
/// A ball that grazes edges is stopped after this many advances, short of what it might hit.
const MAX_ADVANCES: usize = 16;
/// The sine of the angle below which a ball moves along a plane and not toward it. It covers rounding.
const GRAZING: f32 = 1e-3;

/// Where a swept ball stops.
#[derive(Clone, Copy, Debug)]
pub struct BallHit {
    /// The share of the motion that is made, from 0 at the start of the motion to 1 at its end.
    pub share: f32,
    /// The surface's unit normal, which points from the surface toward the ball.
    pub normal: Vec3,
}

impl Shape {
    /// The nearest point of a box or a round shape, which inside it is `point` itself. Other shapes give `None`.
    pub(super) fn nearest_on_primitive(&self, point: Vec3) -> Option<Vec3> {
        let nearest = |shape: &dyn PointQuery| Some(shape.project_local_point(point, true).point);
        match *self {
            Self::Box { half_size } => Some(point.max(-half_size).min(half_size)),
            Self::Sphere { radius } => nearest(&Ball::new(radius)),
            Self::Capsule { radius, height } => {
                nearest(&Capsule::new_y((height / 2.0 - radius).max(0.0), radius))
            }
            Self::Cylinder { radius, height } => nearest(&Cylinder::new(height / 2.0, radius)),
            _ => None,
        }
    }
}

impl Collider {
    /// For each convex piece in `region`, visits the normal and the distance of a plane between it and `point`.
    fn for_each_parting_plane(&self, point: Vec3, region: &Aabb, mut visit: impl FnMut(Vec3, f32)) {
        let local = self.to_local.transform_point3(point);
        if let Some(nearest) = self.shape.nearest_on_primitive(local) {
            let gap = local - nearest;
            // There is no normal inside the shape, so a ball that starts there flies out.
            if let Some(normal) = (self.to_local.matrix3.transpose() * gap).try_normalize() {
                visit(normal, self.to_world.transform_vector3(gap).dot(normal));
            }
            return;
        }
        self.for_each_triangle(region, |corners| {
            if !Aabb::from_points(corners).intersects(region) {
                return;
            }
            // Corners are measured from the point, so that precision does not fall far from the world's
            // origin.
            let [a, b, c] = corners.map(|corner| corner - point);
            let gap = -Triangle::new(a, b, c).project_local_point(Vec3::ZERO, true).point;
            if let Some(normal) = gap.try_normalize() {
                visit(normal, gap.length());
            }
        });
    }
}

impl CollisionCache {
    /// The first ground on the layers of `mask` that a moving ball runs into, doors and platforms included.
    /// A ball that overlaps something already can move along it and away from it.
    pub fn sweep_ball(
        &self,
        center: Vec3,
        radius: f32,
        motion: Vec3,
        mask: u32,
    ) -> Option<BallHit> {
        let mut hit = BallHit { share: 0.0, normal: Vec3::ZERO };
        for _ in 0..MAX_ADVANCES {
            let rest = 1.0 - hit.share;
            let (next, is_touching) =
                self.next_plane(center + motion * hit.share, radius, motion * rest, mask)?;
            hit = BallHit { share: hit.share + rest * next.share, ..next };
            if is_touching {
                break;
            }
        }
        Some(hit)
    }

    /// Returns the first separating plane that the ball reaches, and whether the ball touches that plane's
    /// piece already.
    fn next_plane(
        &self,
        center: Vec3,
        radius: f32,
        motion: Vec3,
        mask: u32,
    ) -> Option<(BallHit, bool)> {
        let region = Aabb::from_points([center, center + motion]).loosened(radius);
        let least_approach = GRAZING * motion.length();
        let mut first: Option<(BallHit, f32)> = None;
        for collider in self.within(&region) {
            if !collider.owner.is_ground || collider.owner.layers & mask == 0 {
                continue;
            }
            collider.for_each_parting_plane(center, &region, |normal, distance| {
                let gap = distance - radius;
                let approach = -motion.dot(normal);
                if approach <= least_approach || gap > approach {
                    return;
                }
                let share = gap.max(0.0) / approach;
                // Of two pieces that the ball overlaps, the nearer is a face, and the other may be the edge
                // of that face's neighbour.
                if first.is_none_or(|(first, first_gap)| (share, gap) < (first.share, first_gap)) {
                    first = Some((BallHit { share, normal }, gap));
                }
            });
        }
        first.map(|(hit, gap)| (hit, gap <= SKIN * radius))
    }
}
