use super::bake_fuzzing::{load_and_use, settings};
use super::{BakeTiming, Feature, ManualGround, MapEvent, MapInput, MapSettings, NavMap, NavWorld};
use crate::base::NodeId;
use crate::collision::{Collider, HeightMap, Hull, Mesh, Shape};
use crate::nav::bake::Volume;
use crate::nav::mesh::{BakeFault, BakeSettings, SavedBake, Terrain};
use crate::nav::query::{Costs, Planner};
use crate::testing::{block, placed, point, seeded};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;

/// Of `yard()`, as it was first released.
const VERSION_1: &[u8] = include_bytes!("../../../tests/bakes/version_1.bin");

/// Four tiles of floor, with a shape of each kind.
fn yard() -> Vec<Collider> {
    let at = |x, y, z| Affine3A::from_translation(Vec3::new(x, y, z));
    let ramp = [
        [[2.0, 0.0, 2.0], [2.0, 0.0, 4.0], [5.0, 1.0, 2.0]],
        [[5.0, 1.0, 2.0], [2.0, 0.0, 4.0], [5.0, 1.0, 4.0]],
    ];
    let mound =
        Vec::from_iter((0..16).map(|index| f32::from([5, 6, 9, 10].contains(&index)) * 0.5));
    vec![
        block([-7.0, -1.0, -7.0], [7.0, 0.0, 7.0]),
        block([-4.5, 0.0, 2.0], [-2.0, 1.0, 4.5]),
        placed(
            Shape::Mesh(Mesh::new(ramp.map(|corners| corners.map(Vec3::from)), false).unwrap()),
            Affine3A::IDENTITY,
        ),
        placed(Shape::HeightMap(HeightMap::new(4, Box::new(mound)).unwrap()), at(-4.0, 0.0, -4.0)),
        placed(
            Shape::Hull(Hull::new(&[Vec3::ZERO, Vec3::X, Vec3::Y * 2.0, Vec3::Z]).unwrap()),
            at(3.0, 0.0, -3.0),
        ),
        placed(Shape::Cylinder { radius: 0.3, height: 4.0 }, at(5.0, 0.0, -5.0)),
    ]
}

fn mud(travel: f32) -> Feature {
    let transform = Affine3A::from_translation(Vec3::new(4.0, 0.0, -5.0));
    Feature::Terrain(Volume {
        transform,
        terrain: Terrain { kind: "mud".into(), travel, entry: 1.0 },
        priority: 0,
    })
}

fn read(bytes: &[u8]) -> Result<SavedBake, BakeFault> {
    SavedBake::read(Box::new(bytes.to_vec()))
}

fn run(
    colliders: Vec<Collider>,
    features: &[Feature],
    bake: BakeSettings,
    saved: Option<&[u8]>,
) -> (NavMap, Vec<BakeFault>) {
    let (mut nav, ground, mut events) =
        (NavWorld::default(), &mut ManualGround::from_iter(colliders), Vec::new());
    features
        .iter()
        .zip(10..)
        .for_each(|(feature, node)| nav.set_feature(NodeId(node), Some(feature.clone())));
    let (key, saved) = (nav.add_map(NavMap::default()), saved.map(|bytes| read(bytes).unwrap()));
    let settings = MapSettings { bake, ..MapSettings::default() };
    let input = MapInput {
        settings,
        timing: BakeTiming::Fixed,
        saved: saved.as_ref(),
        ..MapInput::default()
    };
    while !events.contains(&MapEvent::Baked) || nav.map(key).unwrap().is_busy(settings) {
        events.extend(nav.step(key, &input, ground));
    }
    let fault =
        |event| if let MapEvent::SavedBakeFault(fault) = event { Some(fault) } else { None };
    (std::mem::take(nav.map_mut(key).unwrap()), events.into_iter().filter_map(fault).collect())
}

/// Of the tiles that are worth saving, those that were loaded and those that were baked.
fn counts(map: &NavMap) -> [i64; 2] {
    [
        map.tiles_loaded(),
        read(&NavMap::save_bake([map], Vec::new())).unwrap().tile_count() as i64
            - map.tiles_loaded(),
    ]
}

#[test]
fn the_first_released_bake_is_used_whole() {
    let (map, faults) = run(yard(), &[mud(2.0)], settings(), Some(VERSION_1));
    assert_eq!((counts(&map), faults), ([5, 0], vec![]));
    let (mesh, top) = (map.mesh(), Vec3::new(-3.2, 1.0, 3.2));
    let path =
        Planner::default().find_path(mesh, &Costs::plain(mesh), Vec3::new(6.0, 0.0, -6.0), top);
    assert!(path.points.last().unwrap().distance(top) < 0.1 && path.cost > path.length, "{path:?}");
}

#[test]
fn zones_are_not_saved() {
    let obstacle = Feature::Obstacle { center: Vec3::new(0.0, 0.5, 5.0), radius: 1.0 };
    let [plain, stamped] =
        [&[][..], &[obstacle]].map(|features| run(yard(), features, settings(), None).0);
    assert!(stamped.mesh().polygon_count() > plain.mesh().polygon_count());
    let loaded = run(yard(), &[], settings(), Some(&NavMap::save_bake([&stamped], Vec::new()))).0;
    assert_eq!(
        (counts(&loaded), loaded.mesh().polygon_count()),
        ([4, 0], plain.mesh().polygon_count())
    );
}

#[test]
fn a_changed_terrain_or_setting_is_baked_again() {
    let (map, faults) = run(yard(), &[mud(3.0)], settings(), Some(VERSION_1));
    assert_eq!((counts(&map), faults), ([3, 2], vec![]));
    let (map, faults) =
        run(yard(), &[mud(2.0)], BakeSettings { max_slope: 40.0, ..settings() }, Some(VERSION_1));
    assert_eq!((counts(&map), faults), ([0, 5], vec![BakeFault::Outdated]));
}

#[test]
fn any_cut_or_changed_byte_is_refused() {
    for at in 0..VERSION_1.len() {
        let mut altered = VERSION_1.to_vec();
        altered[at] ^= 0x10;
        let expected = match at {
            0..4 => BakeFault::Foreign,
            4..8 => BakeFault::Newer(1 ^ 0x10 << (8 * (at - 4))),
            _ => BakeFault::Damaged,
        };
        assert_eq!(read(&altered).err(), Some(expected));
        assert!(read(&VERSION_1[..at]).is_err());
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn an_edited_level_loads_as_it_would_bake(
        crates in prop::collection::vec((point(14.0), 0.0f32..7.0), 4..12),
        nudge in point(0.3),
    ) {
        let level = |nudge: Vec3, noise: f32| {
            let one = |(index, &(at, angle)): (usize, &(Vec3, f32))| {
                let place = at.with_y(0.0) + nudge * f32::from(index == 0);
                placed(Shape::Box { half_size: Vec3::ONE }, Affine3A::from_rotation_translation(Quat::from_rotation_y(angle + noise), place))
            };
            Vec::from_iter(crates.iter().enumerate().map(one).chain([block([-15.0, -1.0, -15.0], [15.0, 0.0, 15.0])]))
        };
        let saved = NavMap::save_bake([&run(level(Vec3::ZERO, 0.0), &[], settings(), None).0], Vec::new());
        let count = read(&saved).unwrap().tile_count() as i64;
        // In another order, and rounded otherwise.
        let same = run(level(Vec3::ZERO, 3e-7).into_iter().rev().collect(), &[], settings(), Some(&saved)).0;
        prop_assert_eq!(same.tiles_loaded(), count);

        let [fresh, loaded] = [None, Some(&saved[..])].map(|saved| run(level(nudge, 0.0), &[], settings(), saved).0);
        prop_assert!((count - 4..count).contains(&loaded.tiles_loaded()));
        let summary = |map: &NavMap| {
            let mut keys = Vec::from_iter(map.mesh().baked_tiles());
            keys.sort();
            let polygons = keys.iter().flat_map(|&key| map.mesh().polygons_in(key)).map(|(outline, _)| outline.clone());
            (Vec::from_iter(polygons), map.mesh().link_count())
        };
        prop_assert_eq!(summary(&fresh), summary(&loaded));
    }
}

#[test]
fn damage_under_a_sound_checksum_breaks_nothing() {
    let (random, cases) = (&mut crate::base::Random::with_seed(1), seeded(1000).cases as usize);
    let damaged = |_| {
        let mut bytes = VERSION_1.to_vec();
        (0..random.usize(1..6))
            .for_each(|_| bytes[random.usize(16..VERSION_1.len())] = random.u8(..));
        load_and_use(&bytes)
    };
    let accepted: usize = (0..cases).map(damaged).sum();
    assert!((2 * cases..5 * cases).contains(&accepted), "{accepted}");
}
