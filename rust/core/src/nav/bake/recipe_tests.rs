//! A tile's recipe has to change with whatever shapes the tile, and with nothing else.

use super::TileJob;
use crate::collision::{Collider, CollisionCache, HeightMap, Hull, Mesh, Shape};
use crate::nav::mesh::{BakeSettings, TileKey};
use crate::testing::{block, placed};
use glam::{Affine3A, Quat, Vec3};
use std::collections::BTreeSet;

const PLACE: Vec3 = Vec3::new(5.0, 0.0, 5.0);

fn recipe_with(settings: BakeSettings, colliders: Vec<Collider>) -> u64 {
    let cache = CollisionCache::from_iter(colliders);
    TileJob::new(TileKey { x: 0, z: 0 }, settings, &cache, [].iter()).recipe()
}

fn recipe(shape: Shape, rotation: Quat, place: Vec3) -> u64 {
    let collider = placed(shape, Affine3A::from_rotation_translation(rotation, place));
    recipe_with(BakeSettings::default(), vec![collider])
}

/// A shape of each bounded kind, all of the same extent.
fn shapes(size: f32) -> [Shape; 6] {
    let corners = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_ONE].map(|corner| corner * size);
    [
        Shape::Box { half_size: Vec3::splat(size) },
        Shape::Sphere { radius: size },
        Shape::Capsule { radius: size, height: 2.0 * size },
        Shape::Cylinder { radius: size, height: 2.0 * size },
        Shape::Hull(Hull::new(&corners).unwrap()),
        Shape::Mesh(Mesh::new([[corners[0], corners[1], corners[2]]], false).unwrap()),
    ]
}

#[test]
fn another_kind_size_place_or_angle_of_shape_gives_another_recipe() {
    let variants = [
        (1.0, Quat::IDENTITY, PLACE),
        (1.02, Quat::IDENTITY, PLACE),
        (1.0, Quat::IDENTITY, PLACE + Vec3::Y * 0.02),
        (1.0, Quat::from_rotation_x(0.02), PLACE),
    ];
    let recipes = variants
        .map(|(size, rotation, place)| shapes(size).map(|shape| recipe(shape, rotation, place)));
    assert_eq!(BTreeSet::from_iter(recipes.as_flattened()).len(), 24);
}

#[test]
fn the_rounding_of_a_physics_engine_leaves_the_recipe_as_it_is() {
    for (exact, rounded) in shapes(1.0).into_iter().zip(shapes(1.000_001)) {
        let nudged = recipe(rounded, Quat::from_rotation_y(1e-6), PLACE - 1e-5);
        assert_eq!(recipe(exact, Quat::IDENTITY, PLACE), nudged);
    }
}

#[test]
fn each_setting_that_shapes_the_mesh_changes_the_recipe() {
    let changes: [fn(&mut BakeSettings); 11] = [
        |_| {},
        |settings| settings.agent_radius += 0.01,
        |settings| settings.agent_height += 0.01,
        |settings| settings.max_step += 0.01,
        |settings| settings.max_slope += 0.01,
        |settings| settings.cell_size += 0.01,
        |settings| settings.cell_height += 0.01,
        |settings| settings.tile_size += 1.0,
        |settings| settings.max_jump_distance += 1.0,
        |settings| settings.max_drop_height += 1.0,
        |settings| settings.max_climb_height += 1.0,
    ];
    let recipes = changes.map(|change| {
        let mut settings = BakeSettings::default();
        change(&mut settings);
        recipe_with(settings, vec![block([1.0; 3], [2.0; 3])])
    });
    assert_eq!(BTreeSet::from(recipes).len(), changes.len());
}

#[test]
fn a_crate_counts_just_beyond_the_tile_and_not_far_beyond_it() {
    let with_crate_at = |x: f32| {
        recipe_with(BakeSettings::default(), vec![block([x, 0.0, 4.0], [x + 1.0, 1.0, 5.0])])
    };
    let empty = recipe_with(BakeSettings::default(), Vec::new());
    assert_ne!(with_crate_at(16.4), empty);
    assert_eq!(with_crate_at(19.0), empty);
}

#[test]
fn an_edit_of_a_height_map_changes_only_the_recipes_of_the_tiles_near_it() {
    let raised_at = |column: usize| {
        let mut heights = vec![0.0; 101 * 101];
        heights[0] = 5.0;
        heights[55 * 101 + column] = 1.0;
        recipe(
            Shape::HeightMap(HeightMap::new(101, Box::new(heights)).unwrap()),
            Quat::IDENTITY,
            Vec3::ZERO,
        )
    };
    // The tile spans the columns from 50 to 66.
    assert_eq!(raised_at(10), raised_at(90));
    assert_ne!(raised_at(10), raised_at(55));
}
