use super::light::{Beam, Light};
use super::listener_grid::ListenerGrid;
use crate::base::NodeId;
use crate::testing::{point, seeded};
use glam::Vec3;
use proptest::prelude::*;

#[test]
fn lights_fade_as_they_are_rendered() {
    let level = |beam, point| {
        Light { position: Vec3::ZERO, direction: Vec3::NEG_Z, energy: 2.0, beam }.level_at(point)
    };
    // 2 × (1 - 0.5⁴)² / 4
    assert!((level(Beam::Omni { range: 8.0, decay: 1.0 }, Vec3::X * 4.0) - 0.43945).abs() < 1e-4);
    // At 30° of 60°, the rim share is (1 - cos 30°) / 0.5 = 0.268.
    let spot = Beam::Spot { range: 8.0, decay: 1.0, angle: 60.0, angle_decay: 1.0 };
    assert!((level(spot, Vec3::new(2.0, 0.0, -3.4641)) - 0.43945 * 0.73205).abs() < 1e-4);
    assert_eq!([level(spot, Vec3::Z), level(spot, Vec3::Z * -9.0)], [0.0; 2]);
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn no_listener_in_range_is_missed(moves in prop::collection::vec((0..40u64, point(90.0)), 1..200), center in point(90.0), radius in 0.0f32..60.0) {
        let (mut grid, mut places) = (ListenerGrid::new(8.0), std::collections::BTreeMap::new());
        for (id, at) in moves {
            grid.place(NodeId(id), Some(at));
            places.insert(NodeId(id), at);
        }
        let near = grid.near(center, radius);
        prop_assert!(near.is_sorted_by(|a, b| a < b) && places.iter().all(|(id, at)| at.distance(center) > radius || near.contains(id)));
    }
}
