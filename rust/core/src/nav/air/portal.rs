//! The face that two boxes share, and the point at which a way crosses it.

use super::locate::INSET;
use super::map::BoxRef;
use glam::{Vec3, Vec3A};

#[derive(Clone, Copy)]
pub(super) struct Portal {
    /// The corners of the face, moved a little into the second box and away from its own edges.
    low: Vec3A,
    high: Vec3A,
    /// The unit direction from the first box into the second.
    normal: Vec3A,
}

impl Portal {
    #[inline(always)]
    pub fn between(from: BoxRef, to: BoxRef) -> Self {
        Self::between_corners(from.corners(), to.corners())
    }

    #[inline(always)]
    pub fn between_corners(from: [Vec3A; 2], to: [Vec3A; 2]) -> Self {
        let [low, high] = [from[0].max(to[0]), from[1].min(to[1])];
        let is_across = low.cmpeq(high);
        let sign = Vec3A::select(to[0].cmpeq(low), Vec3A::ONE, Vec3A::NEG_ONE);
        let normal = Vec3A::select(is_across, sign, Vec3A::ZERO);
        Self {
            low: low + Vec3A::select(is_across, normal, Vec3A::ONE) * INSET,
            high: high + Vec3A::select(is_across, normal, Vec3A::NEG_ONE) * INSET,
            normal,
        }
    }

    #[inline(always)]
    pub fn normal(&self) -> Vec3 {
        self.normal.into()
    }

    #[inline(always)]
    fn nearest(&self, point: Vec3A) -> Vec3A {
        point.max(self.low).min(self.high)
    }

    /// The point of the face that is nearest to where the line between two points meets its plane. A search makes
    /// do with this, since it takes no square root.
    #[inline(always)]
    pub fn rough_crossing(&self, from: Vec3A, to: Vec3A) -> Vec3A {
        let depth = (from - self.low).dot(self.normal).abs();
        let rest = (to - self.low).dot(self.normal).abs();
        self.nearest(from.lerp(to, depth / (depth + rest + 1e-6)))
    }

    /// About the point of the face at which the way from one point to another is shortest.
    #[inline]
    pub fn crossing(&self, from: Vec3, to: Vec3) -> Vec3 {
        let (from, to) = (Vec3A::from(from), Vec3A::from(to));
        let (before, after) = (from.distance(self.nearest(from)), to.distance(self.nearest(to)));
        // The first guess is right if the straight line meets the face, and the second if the way bends at an edge.
        let direct = self.rough_crossing(from, to);
        let bent = self.nearest(from.lerp(to, before / (before + after + 1e-6)));
        let length = |point: Vec3A| from.distance(point) + point.distance(to);
        if length(direct) <= length(bent) { direct } else { bent }.into()
    }
}
