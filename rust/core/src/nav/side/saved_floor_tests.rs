use super::{Airborne, JumpParameters, METRE, SideLevel, SideMap, Traversal};
use crate::collision::{Collider, CollisionCache, Cover, Flat, Shape};
use crate::nav::mesh::SavedBake;

use crate::testing::{placed, seeded};
use glam::{Affine3A, Vec2};
use proptest::prelude::*;
use std::sync::LazyLock;

/// Of `rooftops()`, as floors were first saved.
const FIRST_FLOORS: &[u8] = include_bytes!("../../../tests/bakes/floors_1.bin");

/// Two roofs, a ramp and a one-way platform. The borders of chunks cut two of these, which makes six floors.
fn rooftops() -> CollisionCache {
    let collider = |corners: &[(f32, f32)], is_one_way: bool| -> Collider {
        let ring = corners.iter().map(|&corner| Vec2::from(corner) / METRE).collect();
        placed(
            Shape::Flat(Flat::new(Cover::Wall, [ring]).unwrap().one_way(is_one_way)),
            Affine3A::IDENTITY,
        )
    };
    CollisionCache::from_iter([
        collider(&[(0.0, 0.0), (192.0, 0.0), (192.0, 64.0), (0.0, 64.0)], false),
        collider(
            &[(384.0, 0.0), (448.0, -32.0), (576.0, -32.0), (576.0, 64.0), (384.0, 64.0)],
            false,
        ),
        collider(&[(96.0, -160.0), (224.0, -160.0), (224.0, -152.0), (96.0, -152.0)], true),
    ])
}

fn baked(saved: Option<&SavedBake>) -> SideMap {
    let parameters = JumpParameters {
        air_jumps: 1,
        air_acceleration: 900.0,
        ground_acceleration: 1500.0,
        ..JumpParameters::default()
    };
    let cache = rooftops();
    let level = SideLevel { saved, ..SideLevel::plain(&cache, parameters) };
    let mut map = SideMap::default();
    map.step(&level);
    while map.is_baking() {
        map.step(&level);
    }
    map
}

static BAKE: LazyLock<SavedBake> =
    LazyLock::new(|| SavedBake::read(Box::new(FIRST_FLOORS)).unwrap());

#[test]
fn the_first_saved_floors_are_used_whole() {
    let map = baked(Some(&BAKE));
    assert_eq!([map.floors_loaded() as usize, map.floors().count()], [6, 6]);
    for floor in map.floors() {
        assert!(floor.links.iter().any(|link| !link.is_walk()), "{floor:?}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_damaged_floor_is_refused_or_can_be_flown(number in 0..4usize, damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        thread_local! { static MAP: SideMap = baked(None); }
        MAP.with(|map| {
            let floor = map.floors().nth(number).unwrap();
            let (key, recipe) = map.address_of(floor);
            let mut bytes = BAKE.bytes_of(key, || recipe).unwrap().1.to_vec();
            for (index, byte) in damage {
                *index.get_mut(&mut bytes) = byte;
            }
            for link in map.read_flights(&bytes).into_iter().flat_map(|loaded| loaded.links) {
                let Traversal::Flight(flight) = &link.way else { panic!("{link:?}") };
                let feet = floor.at(link.takeoff.middle());
                assert!(flight.course(feet, &map.parameters).iter().all(|point| point.is_finite()), "{link:?}");
                let body = Airborne { feet, speed: -flight.launch, arc: 0 };
                let speed = flight.steer_with_inertia(body, [0.0; 3], true, &map.parameters);
                assert!(speed.is_none_or(f32::is_finite), "{link:?}");
            }
        });
    }
}
