//! Which ground a 3D bake makes walkable, and how closely the mesh follows it.

use super::{TileJob, Volume};
use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use crate::base::{Capsule, Filter, NodeId, RayCaster};
use crate::collision::{Collider, CollisionCache, HeightMap, Owner, Shape};
use crate::nav::mesh::{BakeProblem, BakeSettings, NavMesh, TileKey, save_meshes};
use crate::nav::query::oracle_testing::{at, ground, random_block, terrain};
use crate::nav::query::{MeshQuery, PathStatus};
use crate::nav::testing::{bake, floor, path, small_tiles};
use crate::testing::{block, placed};
use glam::{Affine3A, Quat, Vec3};

fn has_mesh(mesh: &NavMesh, point: Vec3) -> bool {
    mesh.locate(point, 1e-3, 0.2, 0.2).is_some()
}

fn pad() -> Collider {
    block([-6.0, -1.0, -6.0], [6.0, 0.0, 6.0])
}

#[test]
fn the_mesh_covers_all_open_floor_and_keeps_an_agent_out_of_the_walls() {
    for_seeds(6, |random| {
        let walls = Vec::from_iter((0..14).map(|_| random_block(random, 3.0)));
        let (mesh, _) = bake(small_tiles(), [&walls[..], &[floor()]].concat(), &[]);
        let walls = CollisionCache::from_iter(walls);
        let is_clear = |feet, radius| {
            walls.is_clear(Capsule { feet, radius, height: 1.8 }, Vec3::ZERO, Filter::ALL)
        };
        for point in (0..1500).map(|_| random.place(14.0)) {
            if has_mesh(&mesh, point) {
                // The straightening of outlines may take the mesh a cell nearer than the radius.
                assert!(is_clear(point, 0.15), "{point} is in a wall");
            } else {
                assert!(!is_clear(point, 1.0), "{point} is open and has no mesh");
            }
        }
    });
}

#[test]
fn a_slope_is_walkable_up_to_max_slope_whichever_way_it_faces() {
    for_seeds(8, |random| {
        let (max_slope, facing) = (random.between(15.0, 50.0), random.between(0.0, 6.3));
        let is_walkable = |degrees: f32| {
            let tilt = Quat::from_rotation_y(facing) * Quat::from_rotation_z(degrees.to_radians());
            let slab = placed(
                Shape::Box { half_size: Vec3::new(4.0, 0.05, 3.0) },
                Affine3A::from_quat(tilt),
            );
            let (mesh, _) = bake(BakeSettings { max_slope, ..small_tiles() }, vec![slab], &[]);
            let [foot, top] = [-2.5, 2.5].map(|x| (tilt * Vec3::new(x, 0.05, 0.0)).to_array());
            path(&mesh, foot, top).status == PathStatus::Complete
        };
        assert_eq!([max_slope - 1.0, max_slope + 1.0].map(is_walkable), [true, false]);
    });
}

#[test]
fn the_floor_under_a_ceiling_has_mesh_only_if_the_agent_can_stand_there() {
    let is_open = |agent_height: f32, ceiling: f32| {
        let level = vec![pad(), block([-3.0, ceiling, -3.0], [3.0, ceiling + 0.2, 3.0])];
        has_mesh(&bake(BakeSettings { agent_height, ..small_tiles() }, level, &[]).0, at(1.0, 1.0))
    };
    assert_eq!([1.7, 1.9].map(|ceiling| is_open(1.8, ceiling)), [false, true]);
    assert_eq!([0.7, 0.9].map(|ceiling| is_open(0.8, ceiling)), [false, true]);
}

#[test]
fn only_static_bodies_on_the_mask_are_baked() {
    let blocks = |owner: Owner| {
        let mut wall = block([-1.0, 0.0, -1.0], [3.0, 3.0, 3.0]);
        wall.owner = owner;
        let (mesh, _) = bake(BakeSettings { mask: 0b101, ..small_tiles() }, vec![pad(), wall], &[]);
        !has_mesh(&mesh, at(1.0, 1.0))
    };
    assert!(blocks(Owner::ground(NodeId(2), 0b110)));
    assert!(!blocks(Owner::ground(NodeId(2), 0b010)));
    assert!(!blocks(Owner { is_ground: false, ..Owner::ground(NodeId(2), 0b100) }));
}

#[test]
fn the_mesh_follows_rolling_hills_to_within_half_a_metre() {
    for_seeds(3, |random| {
        let phase = random.place(3.0);
        let height = |index: u32| {
            ((index % 25) as f32 * 0.4 + phase.x).sin()
                * ((index / 25) as f32 * 0.3 + phase.z).cos()
        };
        let hills = HeightMap::new(25, Box::new(Vec::from_iter((0..625).map(height)))).unwrap();
        let (mesh, cache) =
            bake(small_tiles(), vec![placed(Shape::HeightMap(hills), Affine3A::IDENTITY)], &[]);
        for place in (0..300).map(|_| random.place(11.0)) {
            let hit = (&cache).cast(place.with_y(5.0), place.with_y(-5.0), Filter::ALL).unwrap();
            let found = mesh.locate(hit.position, 1e-3, 1.0, 1.0).expect("mesh on the hills");
            assert_near(found.point.y, hit.position.y, 0.5);
        }
    });
}

#[test]
fn a_hole_in_a_height_map_is_a_hole_in_the_mesh() {
    let heights = Vec::from_iter((0..169).map(|index| if index == 84 { f32::NAN } else { 0.0 }));
    let field = placed(
        Shape::HeightMap(HeightMap::new(13, Box::new(heights)).unwrap()),
        Affine3A::IDENTITY,
    );
    let (mesh, _) = bake(small_tiles(), vec![field], &[]);
    assert_eq!([0.0, 1.2, 2.0].map(|x| has_mesh(&mesh, at(x, 0.0))), [false, false, true]);
}

#[test]
fn the_terrain_of_higher_priority_wins_in_either_order_and_paints_only_its_own_storey() {
    let mud = Volume { priority: 1, ..terrain([-4.0, -4.0], [1.0, 4.0], "mud", 2.0) };
    let grass = terrain([-1.0, -4.0], [4.0, 4.0], "grass", 1.5);
    for volumes in [[mud.clone(), grass.clone()], [grass, mud]] {
        let (mesh, _) =
            bake(small_tiles(), vec![pad(), block([-6.0, 2.8, -6.0], [6.0, 3.0, 6.0])], &volumes);
        let mesh = MeshQuery::new(&mesh);
        let kind = |point| &*mesh.terrain(ground(mesh, point).polygon).unwrap().kind;
        assert_eq!([-3.0, 0.3, 3.0, 5.0].map(|x| kind(at(x, 1.0))), ["mud", "mud", "grass", ""]);
        assert_eq!(kind(Vec3::new(0.3, 3.0, 1.0)), "");
    }
}

#[test]
fn a_tile_takes_62_terrains_and_gives_a_reason_for_leaving_out_more() {
    let problem = |count: u8| {
        let patch = |index: u8| {
            let corner = [index % 8, index / 8].map(|line| f32::from(line) * 1.5 + 1.0);
            terrain(corner, corner.map(|low| low + 1.2), "rough", 2.0 + f32::from(index))
        };
        let (volumes, cache) =
            (Vec::from_iter((0..count).map(patch)), CollisionCache::from_iter([floor()]));
        TileJob::new(TileKey { x: 0, z: 0 }, BakeSettings::default(), &cache, volumes.iter())
            .bake()
            .problem
    };
    assert_eq!([62, 63].map(problem), [None, Some(BakeProblem::TooManyTerrains)]);
}

#[test]
fn a_level_bakes_to_the_same_bytes_in_whatever_order_it_was_built() {
    for_seeds(2, |random| {
        let mut level = Vec::from_iter((0..12).map(|_| random_block(random, 1.0)).chain([floor()]));
        let settings = BakeSettings { max_drop_height: 2.0, ..small_tiles() };
        let first = save_meshes([&bake(settings, level.clone(), &[]).0], Vec::new());
        random.shuffle(&mut level);
        assert!(first == save_meshes([&bake(settings, level, &[]).0], Vec::new()));
    });
}
