//! The level that the libraries are compared on.

use prowl_core::base::NodeId;
use prowl_core::collision::{Collider, Owner, Shape};
use prowl_core::glam::{Affine3A, Quat, Vec3};
use prowl_core::nav::bake::Volume;
use prowl_core::nav::mesh::BakeSettings;
use prowl_core::nav::world::{
    BakeTiming, Feature, ManualGround, MapEvent, MapInput, MapSettings, NavMap, NavWorld,
};

pub fn spot(rng: &mut fastrand::Rng, side: f32) -> Vec3 {
    Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * side * 0.98
}

/// A floor, rocks, and in the middle a plateau that cannot be reached.
pub fn rocks(rng: &mut fastrand::Rng, side: f32, count: usize) -> ManualGround {
    let mut boxes = vec![
        (Vec3::new(side, 1.0, side), Vec3::Y * -0.5, 0.0),
        (Vec3::new(8.0, 4.0, 8.0), Vec3::ZERO, 0.0),
    ];
    boxes.extend((0..count).map(|_| {
        (
            Vec3::new(0.6 + 1.4 * rng.f32(), 3.0, 0.6 + 1.4 * rng.f32()),
            spot(rng, side),
            rng.f32() * 7.0,
        )
    }));
    let owner = Owner::ground(NodeId(1), 1);
    ManualGround::from_iter(boxes.into_iter().flat_map(|(size, at, angle)| {
        let shapes = [(Shape::Box { half_size: size / 2.0 }.into(), Affine3A::IDENTITY)];
        Vec::from_iter(Collider::of_body(
            &owner,
            Affine3A::from_rotation_translation(Quat::from_rotation_y(angle), at),
            &shapes,
        ))
    }))
}

pub fn bake(ground: &mut ManualGround, terrain: Option<Volume>) -> NavMap {
    bake_with(ground, BakeSettings::default(), terrain)
}

/// Bakes a map, and waits for its landmarks.
pub fn bake_with(ground: &mut ManualGround, bake: BakeSettings, terrain: Option<Volume>) -> NavMap {
    let mut nav = NavWorld::default();
    nav.set_feature(NodeId(2), terrain.map(Feature::Terrain));
    let key = nav.add_map(NavMap::default());
    let settings = MapSettings { bake, ..MapSettings::default() };
    let input = MapInput { settings, timing: BakeTiming::Fixed, ..MapInput::default() };
    while !nav.step(key, &input, ground).contains(&MapEvent::Baked) {}
    nav.step(key, &input, ground);
    while nav.map(key).is_some_and(NavMap::is_measuring_landmarks) {
        nav.step(key, &input, ground);
    }
    nav.remove_map(key).expect("the map that was added")
}
