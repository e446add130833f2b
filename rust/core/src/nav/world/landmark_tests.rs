//! Landmarks shorten the search of a winding map, and its paths stay short when the map changes.

use super::Feature;
use super::map_testing::LiveMap;
use crate::base::Random;
use crate::base::random_testing::{Scatter, for_seeds};
use crate::collision::Collider;
use crate::nav::mesh::{Link, LinkKind};
use crate::nav::query::PathStatus;
use crate::nav::query::oracle_testing::{Oracle, Ratios, at};
use crate::testing::block;
use glam::Vec3;

/// Half the side of the level, in metres.
const HALF: f32 = 28.0;
/// The X of each of the walls that make the way wind.
const BAFFLES: [f32; 4] = [-18.0, -6.0, 6.0, 18.0];

/// A wall that leaves a gap at one end, and the next one at the other.
fn baffle(index: usize) -> Collider {
    let (x, shift) = (BAFFLES[index], if index.is_multiple_of(2) { 4.0 } else { -4.0 });
    block([x - 0.2, 0.0, shift - HALF], [x + 0.2, 9.0, shift + HALF])
}

/// The floor and some pillars, which give the mesh enough polygons for landmarks.
fn yard(random: &mut Random) -> Vec<Collider> {
    let pillar = |foot: Vec3| block(foot.into(), (foot + Vec3::new(0.3, 9.0, 0.3)).into());
    let feet = (0..60).map(|_| random.place(HALF - 6.0));
    feet.map(pillar).chain([block([-HALF, -1.0, -HALF], [HALF, 0.0, HALF])]).collect()
}

fn measure_landmarks(live: &mut LiveMap) {
    live.tick();
    assert!(live.map().is_measuring_landmarks(), "{}", live.mesh().graph.polygon_count());
    while live.map().is_measuring_landmarks() {
        live.tick();
    }
}

/// A winding level that is baked, and whose landmarks are yet to be measured.
fn winding(random: &mut Random) -> LiveMap {
    LiveMap::baked(yard(random).into_iter().chain((0..BAFFLES.len()).map(baffle)).collect())
}

/// Compares paths from one end of the level with the shortest.
fn add_ratios(live: &mut LiveMap, random: &mut Random, ratios: &mut Ratios) {
    let oracle = Oracle::new(live.mesh());
    let from = at(-26.0, random.between(-20.0, 20.0));
    let distances = oracle.distances_from(from);
    for to in (0..40).map(|_| random.place(HALF - 1.0)) {
        if let Some(shortest) = distances.to(to) {
            let path = live.path(from, to);
            assert_eq!(path.status, PathStatus::Complete);
            ratios.add(path.length, shortest);
        }
    }
}

#[test]
fn landmarks_save_a_third_of_a_long_search_and_keep_its_path_short() {
    let mut ratios = Ratios::default();
    let (mut all_with, mut all_without) = (0, 0);
    for_seeds(2, |random| {
        let mut live = winding(random);
        let nodes = |live: &mut LiveMap| live.path(at(-26.0, 9.0), at(26.0, -9.0)).visited_nodes;
        let without = nodes(&mut live);
        measure_landmarks(&mut live);
        let with = nodes(&mut live);
        assert!(with < without, "{with} nodes with landmarks, and {without} without");
        all_with += with;
        all_without += without;
        add_ratios(&mut live, random, &mut ratios);
    });
    assert!(
        3 * all_with < 2 * all_without,
        "{all_with} nodes with landmarks, and {all_without} without"
    );
    ratios.assert_within([1.01, 1.02, 1.03]);
}

/// In this yard the search passes the wrong side of a tile's corner, and a wall hides the corner after the next.
#[test]
fn a_path_does_not_turn_at_a_tiles_corner_on_open_ground() {
    let mut live = winding(&mut Random::with_seed(17));
    measure_landmarks(&mut live);
    let path = live.path(at(-26.0, -8.303993), at(-11.626312, 25.959473));
    assert!(path.points[1].distance(at(BAFFLES[0], 4.0 - HALF)) < 1.0, "{:?}", path.points);
}

#[test]
fn a_way_that_opens_after_the_landmarks_were_measured_is_taken() {
    let mut ratios = Ratios::default();
    for_seeds(2, |random| {
        let mut live = LiveMap::baked(yard(random));
        let keys = [0, 1, 2, 3].map(|index| live.ground.add(baffle(index)));
        live.settle();
        // Landmarks are measured again only once searches have paid for it.
        for _ in 0..200 {
            live.path(at(-26.0, 9.0), at(26.0, -9.0));
            live.tick();
        }
        live.ground.remove(keys[random.usize(..keys.len())]);
        live.settle();
        add_ratios(&mut live, random, &mut ratios);
    });
    ratios.assert_within([1.01, 1.02, 1.03]);
}

#[test]
fn a_link_that_is_added_after_the_landmarks_were_measured_is_taken() {
    let mut live = winding(&mut Random::with_seed(0));
    measure_landmarks(&mut live);
    let (from, to) = (at(-26.0, 26.0), at(-12.0, 26.0));
    assert!(live.path(from, to).length > 100.0);
    let links = vec![Link::new(LinkKind::Walk, at(-20.0, 26.0), at(-16.0, 26.0))];
    live.set_feature(9, Some(Feature::Links { links, capacity: 0 }));
    live.settle();
    assert!(live.path(from, to).length < 14.1);
}
