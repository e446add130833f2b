//! A map follows the edits of its level, and tells the game what it has done.

use super::map_testing::LiveMap;
use super::{Feature, MapEvent};
use crate::base::random_testing::{Scatter, for_seeds};
use crate::collision::Collider;
use crate::nav::bake::Ladder;
use crate::nav::mesh::{BakeSettings, Plane, TileKey};
use crate::nav::query::oracle_testing::{at, ground, random_block, random_walls, terrain};
use crate::nav::query::{MeshQuery, PathStatus};
use crate::testing::block;
use glam::Vec3;

fn floor() -> Collider {
    block([-14.0, -1.0, -14.0], [14.0, 0.0, 14.0])
}

fn changed_tiles(events: &[MapEvent]) -> Vec<TileKey> {
    let key = |event: &MapEvent| {
        if let MapEvent::TileChanged(key, _) = event { Some(*key) } else { None }
    };
    events.iter().filter_map(key).collect()
}

/// The polygons and the links of the sixteen tiles round the origin.
fn description(mesh: MeshQuery) -> Vec<String> {
    let of_tile = |key| {
        let mut links =
            Vec::from_iter(mesh.links_from(key).map(|placed| format!("{:?}", placed.link)));
        links.sort();
        format!("{:?} {links:?}", Vec::from_iter(mesh.polygons_in(key)))
    };
    mesh.settings.tiles_around(Vec3::ZERO, 15.0).keys().map(of_tile).collect()
}

/// Adds and removes colliders while tiles are being baked, and compares the result with a fresh bake.
fn check_edits(
    random: &mut crate::base::Random,
    settings: BakeSettings,
    fixed: Vec<Collider>,
    parts: Vec<Collider>,
) {
    let mut live = LiveMap::new(settings, 0.0, fixed.clone());
    let mut keys = vec![None; parts.len()];
    for _ in 0..20 {
        let index = random.usize(0..parts.len());
        match keys[index].take() {
            Some(key) => live.ground.remove(key),
            None => keys[index] = Some(live.ground.add(parts[index].clone())),
        }
        (0..random.u8(0..4)).for_each(|_| _ = live.tick());
    }
    live.settle();
    let left = parts.into_iter().zip(keys).filter_map(|(part, key)| key.and(Some(part)));
    let mut fresh = LiveMap::new(settings, 0.0, fixed.into_iter().chain(left).collect());
    fresh.settle();
    for (edited, fresh) in description(live.mesh()).iter().zip(&description(fresh.mesh())) {
        assert_eq!(edited, fresh);
    }
}

#[test]
fn a_3d_level_that_is_edited_during_its_bakes_ends_as_a_fresh_bake_of_it() {
    for_seeds(4, |random| {
        let settings = BakeSettings {
            tile_size: 8.0,
            max_jump_distance: 2.0,
            max_drop_height: 2.0,
            ..BakeSettings::default()
        };
        let parts = (0..8).map(|_| random_block(random, 1.2)).collect();
        check_edits(random, settings, vec![floor()], parts);
    });
}

#[test]
fn a_2d_level_that_is_edited_during_its_bakes_ends_as_a_fresh_bake_of_it() {
    for_seeds(10, |random| {
        let settings = BakeSettings::flat(random.between(0.2, 0.8), 8.0, 1, Plane::default());
        let (fixed, parts) = (random_walls(random, 12, 4.0), random_walls(random, 8, 10.0));
        check_edits(random, settings, fixed, parts);
    });
}

#[test]
fn a_crate_rebakes_only_its_own_tile_and_the_old_one_serves_meanwhile() {
    let mut live = LiveMap::baked(vec![floor()]);
    let (baked_before, _) = live.map().work_done();
    live.ground.add(block([3.0, 0.0, 3.0], [5.0, 3.0, 5.0]));
    live.tick();
    assert!(live.map().has_pending_tiles());
    assert_eq!(live.path(at(-5.0, 4.0), at(12.0, 4.0)).points.len(), 2);
    assert_eq!(changed_tiles(&live.settle()), [TileKey { x: 0, z: 0 }]);
    assert_eq!(live.map().work_done().0, baked_before + 1);
    assert!(live.path(at(-5.0, 4.0), at(12.0, 4.0)).points.len() > 2);
}

#[test]
fn a_body_off_the_mask_causes_no_bake() {
    let mut live =
        LiveMap::new(BakeSettings { mask: 1, ..BakeSettings::default() }, 0.0, vec![floor()]);
    live.settle();
    let (before, mut decoration) =
        (live.map().work_done().0, block([3.0, 0.0, 3.0], [5.0, 3.0, 5.0]));
    decoration.owner.layers = 2;
    live.ground.add(decoration);
    assert_eq!((live.settle(), live.map().work_done().0), (Vec::new(), before));
}

#[test]
fn a_terrain_that_is_moved_leaves_plain_ground_behind() {
    let mut live = LiveMap::baked(vec![floor()]);
    let mut kinds_with = |left: Option<f32>| {
        let mud =
            left.map(|left| Feature::Terrain(terrain([left, 2.0], [left + 4.0, 6.0], "mud", 2.0)));
        live.set_feature(9, mud);
        live.settle();
        let mesh = live.mesh();
        [-10.0, 10.0]
            .map(|x| mesh.terrain(ground(mesh, at(x, 4.0)).polygon).unwrap().kind.to_string())
    };
    assert_eq!(kinds_with(Some(-12.0)), ["mud", ""]);
    assert_eq!(kinds_with(Some(8.0)), ["", "mud"]);
    assert_eq!(kinds_with(None), ["", ""]);
}

#[test]
fn an_obstacle_marks_the_mesh_without_a_bake() {
    let mut live = LiveMap::baked(vec![floor()]);
    let before = live.map().work_done().0;
    live.set_feature(9, Some(Feature::Obstacle { center: Vec3::new(4.0, 0.9, 4.0), radius: 1.0 }));
    assert_eq!(live.settle(), [MapEvent::TileStamped(TileKey { x: 0, z: 0 })]);
    assert_eq!(live.map().work_done().0, before);
    assert!(live.path(at(-5.0, 4.0), at(12.0, 4.0)).length > 17.1);
}

#[test]
fn a_ladder_is_linked_when_its_roof_comes_and_unlinked_when_it_is_taken_away() {
    let mut live = LiveMap::baked(vec![floor()]);
    let ladder = Ladder { foot: at(1.9, 4.0), tip: Vec3::new(1.9, 4.2, 4.0) };
    live.set_feature(9, Some(Feature::Ladder { ladder, capacity: 0 }));
    live.settle();
    assert_eq!(live.mesh().link_count(), 0);
    live.ground.add(block([2.0, 0.0, 2.0], [6.0, 4.0, 6.0]));
    live.settle();
    assert_eq!(live.path(at(-5.0, 4.0), Vec3::splat(4.0)).status, PathStatus::Complete);
    live.set_feature(9, None);
    live.settle();
    assert_eq!(live.path(at(-5.0, 4.0), Vec3::splat(4.0)).status, PathStatus::Unreachable);
}

#[test]
fn the_first_bake_reports_rising_progress_and_a_change_of_settings_does_not_repeat_that() {
    let posts = [-10.0, -3.0, 4.0, 11.0].map(|x| block([x, 0.0, x], [x + 1.0, 2.0, x + 1.0]));
    let mut live = LiveMap::new(BakeSettings::default(), 0.0, [&posts[..], &[floor()]].concat());
    let mut events = live.settle();
    events.retain(|event| !matches!(event, MapEvent::TileChanged(..)));
    let [MapEvent::Restarted, steps @ .., MapEvent::Baked] = &events[..] else {
        panic!("{events:?}")
    };
    let share = |event: &MapEvent| match *event {
        MapEvent::Progressed { done, total } => done as f32 / total as f32,
        other => panic!("{other:?}"),
    };
    assert!(
        steps.len() > 1 && steps.is_sorted_by_key(share) && share(&steps[steps.len() - 1]) == 1.0
    );

    live.settings.bake.agent_radius = 0.8;
    assert_eq!(live.tick(), [MapEvent::Restarted]);
    assert!(live.map().is_ready() && live.mesh().polygon_count() == 0);
    assert!(live.settle().iter().all(|event| matches!(event, MapEvent::TileChanged(..))));
    assert!(
        live.mesh().locate(at(3.4, 4.5), 0.0, 1.0, 1.0).is_none(),
        "it keeps further from the post"
    );
}

#[test]
fn a_map_that_is_still_empty_after_five_seconds_says_so_once() {
    let thin_post = block([0.0; 3], [0.2, 3.0, 0.2]);
    for (colliders, has_colliders) in [(vec![], false), (vec![thin_post], true)] {
        let mut live = LiveMap::baked(colliders);
        let warnings = (0..900)
            .flat_map(|tick| live.tick().into_iter().map(move |event| ((tick + 30) / 60, event)));
        assert_eq!(Vec::from_iter(warnings), [(5, MapEvent::Empty { has_colliders })]);
    }
}

#[test]
fn settings_beyond_the_limits_give_a_map_that_is_ready_and_empty() {
    let mut live = LiveMap::new(
        BakeSettings { cell_size: 0.001, ..BakeSettings::default() },
        0.0,
        vec![floor()],
    );
    assert!(live.settle().contains(&MapEvent::Baked));
    assert_eq!(live.path(at(1.0, 1.0), at(5.0, 5.0)).status, PathStatus::Unreachable);
}
