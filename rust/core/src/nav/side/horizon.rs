//! How much of an endless floor is traced: the part round the agents and their goals.

use super::span::{Rect, WORLD};
use glam::Vec2;

/// Pixels round the agents and their goals within which an endless floor is traced.
const REACH: f32 = 2048.0;

/// The rectangle within which endless floors have been traced. It only grows.
#[derive(Default)]
pub(crate) struct FloorHorizon(pub Rect);

impl FloorHorizon {
    /// Grows well beyond `interest` once that comes near its side. Returns the strips that are new.
    pub fn extend(&mut self, interest: Rect) -> Vec<Rect> {
        let around = |reach: f32| interest.grown(Vec2::splat(reach)).within(WORLD);
        let known = self.0;
        let near = around(REACH / 2.0);
        if near.is_empty() || known.with(near) == known {
            return Vec::new();
        }
        self.0 = known.with(around(REACH));
        if known.is_empty() {
            return vec![self.0];
        }
        let Rect { min, max } = self.0;
        let strips = [
            Rect { min, max: max.with_x(known.min.x) },
            Rect { min: min.with_x(known.max.x), max },
            Rect { min, max: max.with_y(known.min.y) },
            Rect { min: min.with_y(known.max.y), max },
        ];
        strips.into_iter().filter(|strip| (strip.max - strip.min).min_element() > 0.0).collect()
    }
}
