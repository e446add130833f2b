//! The way that a flanker closes in: a constant angle off the straight line, which traces a spiral.

use super::arrival::is_within;
use glam::Vec2;

/// A straight step always ends a little outside the spiral. Beyond this share of its progress, the
/// step follows the spiral exactly.
const MAX_STRAIGHT_LOSS: f32 = 0.005;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spiral {
    /// Sideways over forward motion; positive is to the mover's right.
    pub lean: f32,
    pub stop_distance: f32,
}

impl Spiral {
    /// The unit heading for a mover whose goal lies along the unit vector `forward`.
    pub fn heading(&self, forward: Vec2) -> Vec2 {
        (forward + forward.perp() * self.lean).normalize_or_zero()
    }

    /// The displacement from travelling up to `length` toward a goal that is `gap` away.
    pub fn step(&self, gap: Vec2, length: f32) -> Vec2 {
        let distance = gap.length();
        if is_within(distance, self.stop_distance) || !distance.is_finite() || length <= 0.0 {
            return if self.stop_distance <= 0.0 && distance <= length { gap } else { Vec2::ZERO };
        }
        let cosine = 1.0 / (1.0 + self.lean * self.lean).sqrt();
        let remaining = distance - length * cosine;
        let straight_loss = length * (1.0 - cosine * cosine) / (2.0 * distance * cosine);
        if remaining > self.stop_distance.max(0.0) && straight_loss < MAX_STRAIGHT_LOSS {
            return self.heading(gap / distance) * length;
        }
        let remaining = remaining.max(self.stop_distance);
        if remaining <= 0.0 {
            return gap;
        }
        let swept = self.lean * (distance / remaining).ln();
        gap - Vec2::from_angle(-swept).rotate(gap) * (remaining / distance)
    }

    /// The way that is left to brake on, for each unit of the gap. Some of a mover's grip goes into the curve.
    pub fn braking_share(&self) -> f32 {
        if self.lean == 0.0 { 1.0 } else { 0.6 * (1.0 + self.lean * self.lean).sqrt() }
    }

    /// Points along the way to a goal that is `gap` away, relative to the start.
    pub fn curve(&self, gap: Vec2) -> impl Iterator<Item = Vec2> {
        let next = move |&at: &Vec2| {
            let step = self.step(gap - at, at.distance(gap) * 0.1);
            (step != Vec2::ZERO).then_some(at + step)
        };
        std::iter::successors(Some(Vec2::ZERO), next).take(128)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    #[test]
    fn the_defaults_take_the_time_and_sweep_of_the_spiral() {
        let spiral = Spiral { lean: 1.0, stop_distance: 1.0 };
        let mut gap = Vec2::NEG_Y * 10.0;
        let mut ticks = 0;
        let mut swept = 0.0;
        assert!(spiral.step(gap, 0.05).x > 0.0, "the right of -Z is +X");
        while !is_within(gap.length(), 1.0) {
            let next = gap - spiral.step(gap, 3.0 / 60.0);
            (gap, ticks, swept) = (next, ticks + 1, swept + gap.angle_to(next).abs());
        }
        assert!((ticks as f32 / 60.0 - 4.243).abs() < 0.04, "{ticks}");
        assert!((swept - 10f32.ln()).abs() < 0.03, "{swept}");
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn it_always_closes_in_and_never_overshoots(
            lean in -10.0f32..10.0,
            stop_distance in prop_oneof![Just(0.0f32), 0.0f32..3.0],
            length in prop_oneof![0.02f32..0.5, 0.5f32..500.0],
            start in 3.0f32..40.0,
        ) {
            let spiral = Spiral { lean, stop_distance };
            let mut gap = Vec2::X * start;
            let spiral_length = (start - stop_distance) * lean.hypot(1.0);
            for _ in 0..(spiral_length / length * 1.03) as u32 + 2 {
                let step = spiral.step(gap, length);
                prop_assert!(step.length() <= length * 1.01);
                prop_assert!((gap - step).length() <= gap.length());
                gap -= step;
                prop_assert!(gap.length() >= stop_distance - 1e-4);
            }
            prop_assert!(is_within(gap.length(), stop_distance), "{} left", gap.length());
            prop_assert_eq!(spiral.step(gap, length), Vec2::ZERO);
        }
    }
}
