//! Tests of meshes for other sizes of body, of what is said to stop one, and of the endless floor.

use super::map_testing::LiveMap;
use crate::collision::{Collider, CollisionCache};
use crate::nav::mesh::{AgentSize, BakeSettings, Plane};
use crate::nav::query::{Costs, Hindrance, PathStatus};
use crate::testing::{block, seeded};
use glam::Vec3;
use proptest::prelude::*;

/// A floor of 20 m with a wall across it, whose doorway starts at `jamb`.
fn doorway(jamb: f32, width: f32, height: f32) -> Vec<Collider> {
    vec![
        block([-10.0, -1.0, -10.0], [10.0, 0.0, 10.0]),
        block([-10.0, 0.0, 1.0], [jamb, 9.0, 1.4]),
        block([jamb + width, 0.0, 1.0], [10.0, 9.0, 1.4]),
        block([jamb, height, 1.0], [jamb + width, 9.0, 1.4]),
    ]
}

fn hindrance(size: AgentSize, jamb: f32, colliders: Vec<Collider>) -> Option<Hindrance> {
    let walls = CollisionCache::from_iter(colliders.clone());
    let mut live = LiveMap::new(BakeSettings::default().for_size(size), 0.0, colliders);
    live.settle();
    let ends = [Vec3::new(jamb, 0.0, -4.0), Vec3::new(jamb, 0.0, 6.0)];
    live.map_mut().diagnose(ends, 1.0, (&walls, 0), Costs::plain)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_size_passes_a_doorway_with_room_to_spare(radius in 0.15f32..1.4, jamb in -3.0f32..3.0) {
        let size = AgentSize::new(radius, 3.0 * radius);
        prop_assert_eq!(hindrance(size, jamb, doorway(jamb, 2.8 * radius, 3.5 * radius)), None);
    }

    #[test]
    fn a_doorway_that_is_too_small_is_measured(
        radius in 0.4f32..1.4,
        jamb in -3.0f32..3.0,
        share in 0.6f32..0.85,
        is_low: bool,
    ) {
        let size = AgentSize::new(radius, 3.0 * radius);
        let [width, height] = if is_low { [4.0, 3.0 * share] } else { [2.0 * share, 5.0] }.map(|radii| radii * radius);
        let (place, miss) = match hindrance(size, jamb, doorway(jamb, width, height)) {
            Some(Hindrance::LowGap { place, height: found }) if is_low => (place, found - height),
            Some(Hindrance::NarrowGap { place, width: found }) if !is_low => (place, found - width),
            other => panic!("{other:?}"),
        };
        prop_assert!(miss.abs() < 0.03, "it is off by {miss}");
        prop_assert!(place.distance(Vec3::new(jamb + width / 2.0, 0.0, 1.2)) < width, "{place}");
    }
}

#[test]
fn an_endless_floor_reaches_a_far_goal_and_is_not_laid_toward_an_absurd_one() {
    let mut live =
        LiveMap::new(BakeSettings::flat(0.4, 16.0, 1, Plane::default()), 0.0, Vec::new());
    live.settle();
    let goal = Vec3::new(900.0, 0.0, -400.0);
    live.map_mut().extend_floor(Vec3::ZERO, goal);
    assert_eq!(live.path(Vec3::ZERO, goal).status, PathStatus::Complete);
    let polygons = live.mesh().polygon_count();
    live.map_mut().extend_floor(Vec3::ZERO, goal * 1e4);
    assert_eq!(live.mesh().polygon_count(), polygons);
}
