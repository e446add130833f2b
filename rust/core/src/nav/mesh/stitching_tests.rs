//! A mesh whose tiles have come and gone in any order has to equal one that is baked afresh.

use super::{NONE, NavMesh, TileKey, Zone, ZoneRole};
use crate::base::random_testing::{Scatter, for_seeds};
use crate::base::{NodeId, flat_distance};
use crate::collision::{Collider, CollisionCache};
use crate::nav::bake::{TileJob, Volume};
use crate::nav::query::PathStatus;
use crate::nav::query::oracle_testing::{flat_mesh, random_3d_mesh, random_walls, terrain};
use crate::nav::testing::{bake, path, small_tiles};
use crate::testing::block;
use glam::Vec2;

/// Each polygon with its terrain, its zone and its portals, in words that do not depend on their numbers.
fn description(mesh: &NavMesh) -> Vec<String> {
    let describe = |index: u32| {
        let polygon = mesh.polygon(index);
        let mut portals = Vec::from_iter(mesh.exits(index).iter().map(|exit| {
            let portal = mesh.portal(exit.portal);
            format!("{} {} {}", portal.left, portal.right, mesh.polygon(exit.to).outline.center())
        }));
        portals.sort();
        let terrain = mesh.terrains().get(polygon.terrain);
        format!("{:?} {terrain:?} {:?} {portals:?}", polygon.outline.corners, mesh.zone_of(index))
    };
    let mut all = Vec::from_iter(mesh.polygon_numbers().map(describe));
    all.sort();
    all
}

fn rebake(mesh: &mut NavMesh, key: TileKey, walls: &[Collider], terrains: &[Volume]) -> bool {
    let cache = CollisionCache::from_iter(walls.iter().cloned());
    mesh.install(TileJob::new(key, mesh.settings, &cache, terrains.iter()).bake())
}

#[test]
fn after_any_rebakes_drops_and_zones_the_mesh_equals_a_fresh_one() {
    for_seeds(10, |random| {
        let levels = [2.0, 3.0].map(|travel| {
            let corner = random.place(8.0);
            (
                random_walls(random, 12, 10.0),
                [terrain([corner.x, corner.z], [12.0, 12.0], "mud", travel)],
            )
        });
        let mut zone = || {
            vec![Zone::around(
                ZoneRole::Obstacle,
                &[random.place(12.0)],
                (Vec2::X, 8),
                2.0,
                [-1.0, 1.0],
            )]
        };
        let zones = [zone(), zone(), Vec::new()];
        let mut mesh = flat_mesh(levels[0].0.clone(), &levels[0].1);
        let mut keys = Vec::from_iter(mesh.baked_tiles());
        for _ in 0..80 {
            let (key, (walls, terrains)) = (keys[random.usize(0..16)], &levels[random.usize(0..2)]);
            match random.u8(0..6) {
                0 => mesh.drop_tile(key),
                1 => mesh.forget(key),
                2 => mesh.set_zones(NodeId(1), zones[random.usize(0..3)].clone()),
                3 => _ = mesh.restamp(),
                _ => _ = rebake(&mut mesh, key, walls, terrains),
            }
        }
        random.shuffle(&mut keys);
        let (walls, terrains) = &levels[1];
        keys.into_iter().for_each(|key| _ = rebake(&mut mesh, key, walls, terrains));
        let mut fresh = flat_mesh(walls.clone(), terrains);
        for mesh in [&mut mesh, &mut fresh] {
            mesh.set_zones(NodeId(1), zones[0].clone());
            while mesh.restamp().is_some() {}
        }
        assert_eq!(description(&mesh), description(&fresh));
        assert_eq!(mesh.portals.len(), fresh.portals.len(), "no portal is left behind");
        let in_use =
            |mesh: &NavMesh| mesh.terrains().iter().filter(|&(_, is_used)| is_used).count();
        assert_eq!(in_use(&mesh), in_use(&fresh));
    });
}

#[test]
fn each_portal_lies_on_both_its_polygons_and_has_a_twin_that_leads_back() {
    for_seeds(4, |random| {
        let mesh = random_3d_mesh(random);
        for index in mesh.polygon_numbers() {
            for exit in mesh.exits(index) {
                assert_ne!(exit.twin, NONE);
                let (portal, twin) = (mesh.portal(exit.portal), mesh.portal(exit.twin));
                assert_eq!(
                    (twin.from, twin.to, twin.left, twin.right),
                    (exit.to, index, portal.right, portal.left)
                );
                for (polygon, end) in [
                    (index, portal.left),
                    (index, portal.right),
                    (exit.to, portal.left),
                    (exit.to, portal.right),
                ] {
                    assert!(flat_distance(mesh.polygon(polygon).outline.nearest(end), end) < 1e-3);
                }
            }
        }
    });
}

#[test]
fn a_tile_that_comes_out_the_same_changes_nothing() {
    for_seeds(3, |random| {
        let walls = random_walls(random, 12, 10.0);
        let mut mesh = flat_mesh(walls.clone(), &[]);
        let revision = mesh.revision();
        for key in Vec::from_iter(mesh.baked_tiles()) {
            assert!(!rebake(&mut mesh, key, &walls, &[]));
        }
        assert_eq!(mesh.revision(), revision);
    });
}

#[test]
fn storeys_that_cross_the_same_seams_are_each_joined_to_their_own() {
    let storeys = [0.0, 2.2, 4.4].map(|y| block([-12.0, y - 0.2, -3.0], [12.0, y, 3.0]));
    let (mesh, _) = bake(small_tiles(), storeys.to_vec(), &[]);
    for from in [0.0, 2.2, 4.4] {
        for to in [0.0, 2.2, 4.4] {
            let status = path(&mesh, [-10.0, from, -1.0], [10.0, to, 1.0]).status;
            assert_eq!(status == PathStatus::Complete, from == to, "from {from} to {to}");
        }
    }
}
