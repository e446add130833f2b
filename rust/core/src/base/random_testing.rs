//! Seeded random inputs, for the tests that compare an algorithm with brute force.

use super::Random;
use crate::testing::seeded;
use glam::{Quat, Vec3};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs a test with the seeds from 0 up, as many as `seeded` makes of `cases`, and names the one that fails.
pub(crate) fn for_seeds(cases: u32, mut test: impl FnMut(&mut Random)) {
    for seed in 0..seeded(cases).cases {
        let outcome = catch_unwind(AssertUnwindSafe(|| test(&mut Random::with_seed(seed.into()))));
        assert!(outcome.is_ok(), "seed {seed} failed");
    }
}

pub(crate) trait Scatter {
    fn between(&mut self, low: f32, high: f32) -> f32;

    /// A point within `extent` of the origin along each axis.
    fn point(&mut self, extent: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-extent, extent)))
    }

    /// Such a point at height 0.
    fn place(&mut self, extent: f32) -> Vec3 {
        self.point(extent).with_y(0.0)
    }

    fn direction(&mut self) -> Vec3 {
        self.point(1.0).normalize_or(Vec3::X)
    }

    fn rotation(&mut self) -> Quat {
        Quat::from_scaled_axis(self.point(3.0))
    }
}

impl Scatter for Random {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.f32()
    }
}

/// The two ends of a segment, and the points that cut it into so many equal pieces.
pub(crate) fn points_along(from: Vec3, to: Vec3, pieces: u32) -> impl Iterator<Item = Vec3> {
    (0..=pieces).map(move |piece| from.lerp(to, piece as f32 / pieces as f32))
}

#[track_caller]
pub(crate) fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
