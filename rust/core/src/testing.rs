//! Helpers for the tests of every module.

use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The same cases on every run: `cases` of them, or twenty times as many under `scripts/test --full`.
pub fn seeded(cases: u32) -> ProptestConfig {
    let full = std::env::var_os("PROWL_FULL").is_some_and(|value| value == "1");
    ProptestConfig {
        cases: if full { cases * 20 } else { cases },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn point(extent: f32) -> impl Strategy<Value = Vec3> {
    [-extent..extent, -extent..extent, -extent..extent].prop_map(Vec3::from)
}
