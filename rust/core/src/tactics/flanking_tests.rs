use super::flanking::spread_flanks;
use crate::testing::{point, seeded};
use glam::Vec2;
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn no_flanker_sweeps_more_than_150_degrees(places in prop::collection::vec(point(30.0), 1..12), stop in 0.5f32..3.0) {
        let flankers: Vec<_> = places.iter().map(|at| (Vec2::new(at.x, at.z), stop)).collect();
        for ((offset, _), lean) in flankers.iter().zip(spread_flanks(&flankers)) {
            prop_assert!((lean * (offset.length() / stop).ln().max(0.0)).abs().to_degrees() < 150.01);
        }
    }
}
