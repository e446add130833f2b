//! Intervals along X and axis-aligned rectangles, in pixels.

use super::{to_metres, to_pixels};
use crate::collision::Aabb;
use glam::Vec2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub low: f32,
    pub high: f32,
}

impl Span {
    pub const ALL: Self = Self { low: f32::NEG_INFINITY, high: f32::INFINITY };

    pub fn between(a: f32, b: f32) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }

    pub fn at(x: f32) -> Self {
        Self { low: x, high: x }
    }

    pub fn width(self) -> f32 {
        self.high - self.low
    }

    pub fn middle(self) -> f32 {
        self.low.midpoint(self.high)
    }

    pub fn holds(self, x: f32) -> bool {
        self.low <= x && x <= self.high
    }

    pub fn nearest(self, x: f32) -> f32 {
        x.min(self.high).max(self.low)
    }

    pub fn grown(self, by: f32) -> Self {
        Self { low: self.low - by, high: self.high + by }
    }

    /// Shrinks the span at both ends. A narrow span keeps its middle fifth.
    pub fn inset(self, by: f32) -> Self {
        self.grown(-by.min(0.4 * self.width()))
    }

    pub fn shifted(self, by: f32) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    /// The intersection of two spans, if they have one.
    pub fn meet(self, other: Self) -> Option<Self> {
        let low = self.low.max(other.low);
        let high = self.high.min(other.high);
        (low <= high).then_some(Self { low, high })
    }

    /// The smallest span that holds both.
    pub fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The end that lies in a direction.
    pub fn end(self, direction: f32) -> f32 {
        if direction < 0.0 { self.low } else { self.high }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

/// Pixels from the origin beyond which positions are too coarse to jump by. Nothing is baked there.
const WORLD_LIMIT: f32 = 262_144.0;
pub const WORLD: Rect = Rect { min: Vec2::splat(-WORLD_LIMIT), max: Vec2::splat(WORLD_LIMIT) };

impl Default for Rect {
    /// The empty rectangle, which adds nothing in `with`.
    fn default() -> Self {
        Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY }
    }
}

impl Rect {
    pub fn between(a: Vec2, b: Vec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        points.into_iter().fold(Self::default(), |rect, at| rect.with(Self::between(at, at)))
    }

    pub fn of_box(bounds: &Aabb) -> Self {
        Self { min: to_pixels(bounds.mins), max: to_pixels(bounds.maxs) }
    }

    pub fn to_box(self) -> Aabb {
        Aabb::new(to_metres(self.min).with_y(-0.5), to_metres(self.max).with_y(0.5))
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub fn across(self) -> Span {
        Span { low: self.min.x, high: self.max.x }
    }

    /// The smallest rectangle that holds both.
    pub fn with(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The part that is also in `other`, which may be empty.
    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn grown(self, by: Vec2) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn shifted(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub fn holds(self, point: Vec2) -> bool {
        self.touches(Self { min: point, max: point })
    }

    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }
}
