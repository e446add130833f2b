use super::roads::{Road, Roads};
use crate::base::NodeId;
use crate::nav::mesh::BakeSettings;
use crate::testing::{point, seeded};
use glam::Vec3;
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn roads_join_as_a_comparison_of_all_their_points_says_while_they_come_move_and_go(
        edits in prop::collection::vec((0..8u64, prop::option::weighted(0.8, (point(60.0), 0.0f32..7.0, 0.0f32..9.0))), 1..30),
    ) {
        let (settings, mut roads, mut all) = (BakeSettings::default(), Roads::default(), std::collections::BTreeMap::new());
        for (id, line) in edits {
            let road = line.map(|(from, angle, join_distance)| {
                let heading = Vec3::new(angle.cos(), 0.0, angle.sin());
                Road { points: (0..60).map(|metre| from.with_y(0.0) + heading * metre as f32 * 0.99).collect(), join_distance }
            });
            roads.update([(NodeId(id), road.as_ref())], &settings);
            all.remove(&id);
            all.extend(road.map(|road| (id, road)));
        }
        let all: Vec<&Road> = all.values().collect();
        let meet = |a: &Road, b: &Road| a.points.iter().any(|p| b.points.iter().any(|q| p.distance(*q) <= a.join_distance.max(b.join_distance).max(0.75)));
        let mut networks: Vec<usize> = (0..all.len()).collect();
        for (a, b) in (0..all.len()).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| meet(all[a], all[b])) {
            let (kept, merged) = (networks[a], networks[b]);
            networks.iter_mut().filter(|network| **network == merged).for_each(|network| *network = kept);
        }
        let tiles = settings.tiles_around(Vec3::ZERO, 140.0).keys();
        let crossings: Vec<_> = tiles.flat_map(|tile| (0..4).map(move |side| (tile, side))).flat_map(|(tile, side)| roads.leaving(tile, side)).collect();
        let nearest = |point: Vec3, road: &Road| road.points.iter().map(|on| on.distance(point)).fold(f32::MAX, f32::min);
        prop_assert!(crossings.iter().all(|&(_, point)| all.iter().any(|road| nearest(point, road) < 4.6)), "a road that has gone left a crossing");
        let found = |road: &Road| crossings.iter().find(|(_, point)| road.points.windows(2).any(|pair| pair[0].midpoint(pair[1]) == *point)).unwrap().0;
        for (a, b) in (0..all.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            prop_assert_eq!(found(all[a]) == found(all[b]), networks[a] == networks[b]);
        }
    }
}
