//! Plane geometry in X and Z: nearest points, crossings of segments, and Sutherland-Hodgman polygon clipping.

use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

/// Returns the 2D cross product, which is positive if `b` points to the right of `a`, seen from above.
pub fn turn(a: Vec3, b: Vec3) -> f32 {
    a.xz().perp_dot(b.xz())
}

pub fn flat_distance(a: Vec3, b: Vec3) -> f32 {
    a.xz().distance(b.xz())
}

/// The point of a segment that is nearest to `point`, seen from above.
pub fn nearest_on_segment(a: Vec3, b: Vec3, point: Vec3) -> Vec3 {
    let along = (b - a).xz();
    a.lerp(b, ((point - a).xz().dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0))
}

/// Where the line through `from` and `to` meets a segment, or the segment's nearer end.
pub fn crossing_on(a: Vec3, b: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    let share = turn(to - from, from - a) / turn(to - from, b - a);
    if share.is_finite() {
        a.lerp(b, share.clamp(0.0, 1.0))
    } else {
        nearest_on_segment(a, b, from)
    }
}

/// The point of a segment by which the way from `from` to `to` is shortest, seen from above.
#[inline]
pub fn way_across(a: Vec3, b: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    refracted_way_across(a, b, from, to, 1.0)
}

/// Approximates the point of a segment by which the way is cheapest, when a metre before the segment costs
/// `ratio` times as much as one beyond it.
#[inline]
pub fn refracted_way_across(a: Vec3, b: Vec3, from: Vec3, to: Vec3, ratio: f32) -> Vec3 {
    let along = (b - a).xz();
    let [from, to] = [from, to]
        .map(|end| (end - a).xz())
        .map(|end| (end.dot(along), along.perp_dot(end).abs() + 1e-9));
    let to = (to.0, to.1 * ratio);
    let share =
        (from.0 * to.1 + to.0 * from.1) / ((from.1 + to.1) * along.length_squared().max(1e-12));
    a + (b - a) * share.clamp(0.0, 1.0)
}

pub fn on_plane(vector: Vec2) -> Vec3 {
    Vec3::new(vector.x, 0.0, vector.y)
}

/// The corners of a convex polygon.
pub type Corners = SmallVec<[Vec3; 8]>;

/// The part of a convex polygon where `depth`, which is linear, is not negative.
pub fn cut(corners: &[Vec3], depth: impl Fn(Vec3) -> f32) -> Corners {
    let mut kept = Corners::new();
    for (index, &a) in corners.iter().enumerate() {
        let b = *corners.get(index + 1).unwrap_or(&corners[0]);
        let from = depth(a);
        let to = depth(b);
        if from >= 0.0 {
            kept.push(a);
        }
        if from * to < 0.0 {
            kept.push(a + (b - a) * (from / (from - to)));
        }
    }
    kept
}
