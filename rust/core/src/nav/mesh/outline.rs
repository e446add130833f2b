//! The shape of one convex polygon of the mesh, with the detail triangles that give its heights.

use crate::base::{nearest_on_segment, turn};
use crate::collision::Aabb;
use glam::{Vec3, Vec3Swizzles};
use smallvec::SmallVec;

/// Points are clamped to this many metres along each axis. The square of a much greater distance overflows,
/// and a point that far away would seem to be inside every polygon.
const FARTHEST: Vec3 = Vec3::splat(1e15);

#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    /// The corners, in an order that has the inside to the right of each edge.
    pub corners: SmallVec<[Vec3; 6]>,
    /// The triangles that follow the ground between the corners. A level polygon has none.
    pub surface: Box<[[Vec3; 3]]>,
}

impl Outline {
    pub fn edges(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let corners = self.corners.as_slice();
        let after = move |index: usize| *corners.get(index + 1).unwrap_or(&corners[0]);
        corners.iter().enumerate().map(move |(index, &corner)| (corner, after(index)))
    }

    pub fn center(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / self.corners.len() as f32
    }

    /// Returns the polygon's area as seen from above.
    pub fn area(&self) -> f32 {
        self.edges().map(|(a, b)| turn(a - self.corners[0], b - self.corners[0])).sum::<f32>() / 2.0
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.edges().all(|(a, b)| turn(b - a, point - a) >= 0.0)
    }

    /// Returns the polygon's nearest point as seen from above. Its height is not that of the ground.
    pub fn nearest_flat(&self, point: Vec3) -> Vec3 {
        let point = point.clamp(-FARTHEST, FARTHEST);
        let mut best = (f32::INFINITY, point);
        // The nearest edge is one that the point is outside of.
        for (a, b) in self.edges().filter(|&(a, b)| turn(b - a, point - a) < 0.0) {
            let on_edge = nearest_on_segment(a, b, point);
            let gap = on_edge.xz().distance_squared(point.xz());
            best = if gap < best.0 { (gap, on_edge) } else { best };
        }
        best.1
    }

    /// Returns the polygon's nearest point as seen from above, at the height of the ground.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.grounded(self.nearest_flat(point))
    }

    /// Puts a point of the polygon on the ground.
    pub fn grounded(&self, point: Vec3) -> Vec3 {
        let mut best = f32::MIN;
        let mut height = self.corners[0].y;
        for &[a, b, c] in &self.surface {
            let weights =
                Vec3::new(turn(c - b, point - b), turn(a - c, point - c), turn(b - a, point - a))
                    / turn(b - a, c - a);
            if weights.is_finite() && weights.min_element() > best {
                best = weights.min_element();
                let weights = weights.max(Vec3::ZERO);
                height = weights.dot(Vec3::new(a.y, b.y, c.y)) / weights.element_sum();
                if best >= 0.0 {
                    break;
                }
            }
        }
        point.with_y(height)
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let fan = self.corners[1..].windows(2).map(|pair| [self.corners[0], pair[0], pair[1]]);
        fan.filter(|_| self.surface.is_empty()).chain(self.surface.iter().copied())
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.corners.iter().chain(self.surface.iter().flatten()).copied())
    }
}
