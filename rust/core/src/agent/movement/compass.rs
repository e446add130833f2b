//! Tells which of a sprite's few directions a mover faces, without flicker.

use glam::Vec2;
use std::f32::consts::{PI, TAU};

/// Radians past the line between two directions at which the other is taken.
const HYSTERESIS: f32 = 0.17;
/// Seconds for which a direction is kept at least.
const HOLD: f32 = 0.2;

/// Direction 0 is +X, and they count toward +Z.
#[derive(Clone, Copy, Debug, Default)]
pub struct Compass {
    /// How many directions there are, and the one that it shows.
    shown: Option<(u8, u8)>,
    hold_left: f32,
}

impl Compass {
    pub fn nearest(facing: Vec2, count: u8) -> u8 {
        let count = f32::from(count.max(1));
        (facing.to_angle() / TAU * count).round().rem_euclid(count) as u8
    }

    /// `None` until it has followed with this many directions.
    pub fn index(&self, count: u8) -> Option<u8> {
        self.shown.filter(|shown| shown.0 == count).map(|shown| shown.1)
    }

    /// Gives the new direction if that changes. It starts from the one nearest to `first`.
    pub fn follow(&mut self, first: Vec2, facing: Vec2, count: u8, delta: f32) -> Option<u8> {
        let index = self.index(count).unwrap_or_else(|| Self::nearest(first, count));
        self.shown = Some((count, index));
        self.hold_left -= delta;
        let half_sector = PI / f32::from(count.max(1));
        let middle = Vec2::from_angle(2.0 * half_sector * f32::from(index));
        let has_left =
            facing != Vec2::ZERO && middle.angle_to(facing).abs() > half_sector + HYSTERESIS;
        (has_left && self.hold_left <= 0.0).then(|| {
            let index = Self::nearest(facing, count);
            *self = Self { shown: Some((count, index)), hold_left: HOLD };
            index
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_turn_passes_each_direction_once_however_it_wobbles() {
        for count in [2, 4, 8] {
            let mut compass = Compass::default();
            let told = (0..=600).filter_map(|tick| {
                let angle = tick as f32 / 600.0 * TAU + if tick % 2 == 0 { 0.15 } else { -0.15 };
                compass.follow(Vec2::X, Vec2::from_angle(angle), count, 1.0 / 60.0)
            });
            assert_eq!(Vec::from_iter(told), Vec::from_iter((1..count).chain([0])));
        }
    }
}
