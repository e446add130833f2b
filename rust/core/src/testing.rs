//! Helpers for the tests of every module.

use crate::base::{NodeId, Random};
use crate::collision::{Collider, Owner, Shape};
use glam::{Affine3A, Vec3};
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

/// Static ground on layer 1, owned by node 1.
pub fn placed(shape: Shape, transform: Affine3A) -> Collider {
    let owner = Owner::ground(NodeId(1), 1);
    let shapes = [(shape.into(), Affine3A::IDENTITY)];
    Collider::of_body(&owner, transform, &shapes).next().expect("a sound shape")
}

/// The box between two corners.
pub fn block(low: [f32; 3], high: [f32; 3]) -> Collider {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    placed(
        Shape::Box { half_size: (high - low) / 2.0 },
        Affine3A::from_translation(low.midpoint(high)),
    )
}

/// Gives a fuzz target the same random inputs on every run, as many as `seeded` makes of `cases`.
pub fn fuzz_sample(cases: u32, target: fn(&[u8])) {
    for seed in 0..seeded(cases).cases {
        let mut random = Random::with_seed(seed.into());
        let mut bytes = vec![0; random.usize(16..600)];
        random.fill(&mut bytes);
        assert!(
            std::panic::catch_unwind(|| target(&bytes)).is_ok(),
            "the input of seed {seed} failed"
        );
    }
}
