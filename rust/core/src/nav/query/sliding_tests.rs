//! Short moves along walls, and the walls that a traveller's query filter adds.

use super::oracle_testing::*;
use super::{Costs, FilteredMesh, MeshQuery};
use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use crate::base::{flat_distance, nearest_on_segment, turn};
use crate::collision::{Hull, Shape};
use crate::nav::mesh::NavMesh;
use crate::nav::testing::{bake, floor, small_tiles};
use crate::testing::placed;
use glam::{Affine3A, Vec3};

fn lava_pool() -> NavMesh {
    flat_mesh(Vec::new(), &[terrain([1.0, -5.0], [7.0, 5.0], "lava", 1.0)])
}

#[test]
fn a_random_walk_never_leaves_the_mesh_nor_passes_a_wall() {
    for_seeds(10, |random| {
        let mesh = flat_mesh(random_walls(random, 30, 12.0), &[]);
        let mesh = MeshQuery::new(&mesh);
        let (oracle, mut here) = (Oracle::new(mesh), random_ground(mesh, random));
        let mut heading = Vec3::X;
        for _ in 0..1000 {
            heading = (heading + random.place(0.3)).normalize();
            let aim = here.point + heading * 0.3;
            let next = mesh.slide(here, aim);
            assert!(
                mesh.outline(next.polygon).unwrap().nearest(next.point).distance(next.point) < 1e-4
            );
            assert!(next.point.distance(aim) <= 0.3 + 1e-4, "it ends further off than it began");
            // The move may cut a corner of the mesh, but walls are over a metre thick with their margins.
            assert!(oracle.covers(here.point, next.point, 0.2));
            if oracle.covers(here.point, aim, 1e-6) {
                assert!(next.point.distance(aim) < 1e-3, "from {} to {aim}", here.point);
            }
            here = next;
        }
    });
}

#[test]
fn a_move_into_a_thin_wall_keeps_its_part_along_the_wall() {
    let mesh = flat_mesh(vec![wall([2.0, -10.0], [2.1, 10.0])], &[]);
    let mesh = MeshQuery::new(&mesh);
    let end = mesh.slide(ground(mesh, at(1.5, 3.0)), at(3.0, 3.5));
    assert!(end.point.distance(at(1.6, 3.5)) < 0.01, "{end:?}");
}

#[test]
fn sliding_up_a_ramp_follows_its_height() {
    let profile = [(0.0, 0.0), (10.0, 0.0), (10.0, 4.0)];
    let corners = profile.map(|(x, y)| [-3.0, 3.0].map(|z| Vec3::new(x, y, z)));
    let ramp = placed(Shape::Hull(Hull::new(corners.as_flattened()).unwrap()), Affine3A::IDENTITY);
    let (mesh, _) = bake(small_tiles(), vec![floor(), ramp], &[]);
    let mesh = MeshQuery::new(&mesh);
    let mut here = ground(mesh, at(-2.0, 0.5));
    for _ in 0..110 {
        here = mesh.slide(here, here.point + Vec3::X * 0.1);
        assert_near(here.point.y, 0.4 * here.point.x.max(0.0), 0.3);
    }
    assert_near(here.point.x, 9.0, 1e-3);
}

#[test]
fn the_rim_of_forbidden_terrain_stops_a_move_in_and_not_a_move_out() {
    let mesh = lava_pool();
    let mesh = MeshQuery::new(&mesh);
    let make_costs = || forbidding(mesh, "lava");
    let filtered = FilteredMesh::new(mesh, &make_costs);
    let (outside, inside) = (ground(mesh, at(0.8, 2.0)), ground(mesh, at(1.3, 2.2)));
    for end in [
        filtered.slide(outside, inside.point),
        mesh.slide_as(outside, inside.point, &make_costs(), &[]),
    ] {
        assert!(end.point.distance(at(1.0, 2.2)) < 1e-3, "{end:?}");
    }
    assert_eq!(filtered.slide(inside, outside.point).point, outside.point);
    assert_eq!(mesh.slide(outside, inside.point).point, inside.point);
    assert_eq!(filtered.walk_straight(outside, at(9.0, 2.0)), None);
    assert!(filtered.walk_straight(inside, at(9.0, 2.0)).is_some());
}

#[test]
fn a_traveller_just_inside_forbidden_terrain_is_put_back_on_its_rim() {
    let mesh = lava_pool();
    let mesh = MeshQuery::new(&mesh);
    let make_costs = || forbidding(mesh, "lava");
    let filtered = FilteredMesh::new(mesh, &make_costs);
    let permitted = |x: f32| filtered.nearest_permitted(ground(mesh, at(x, 2.0)), 0.5);
    assert_near(permitted(1.3).point.x, 1.0, 1e-3);
    assert!(mesh.terrain(permitted(1.3).polygon).unwrap().kind.is_empty());
    assert_eq!([0.5, 4.0].map(|x| permitted(x).point.x), [0.5, 4.0]);
}

#[test]
fn the_walls_near_a_traveller_take_in_forbidden_terrain_and_have_the_ground_on_their_right() {
    let mesh = flat_mesh(
        vec![wall([-3.0, -5.0], [-2.0, 5.0])],
        &[terrain([1.0, -5.0], [7.0, 5.0], "lava", 1.0)],
    );
    let mesh = MeshQuery::new(&mesh);
    let here = ground(mesh, at(0.1, 2.0));
    let gaps = |costs: Costs| {
        let (make_costs, mut gaps) = (|| costs.clone(), Vec::new());
        FilteredMesh::new(mesh, &make_costs).for_each_wall(here, 2.0, |a, b| {
            let nearest = nearest_on_segment(a, b, here.point);
            if (nearest.z - here.point.z).abs() < 1e-3 && flat_distance(nearest, here.point) < 2.0 {
                assert!(turn(b - a, here.point - a) > 0.0);
                gaps.push(((nearest.x - here.point.x) * 10.0).round() as i32);
            }
        });
        gaps.sort_unstable();
        gaps
    };
    assert_eq!(gaps(Costs::plain(mesh)), [-17]);
    assert_eq!(gaps(forbidding(mesh, "lava")), [-17, 9]);
}
