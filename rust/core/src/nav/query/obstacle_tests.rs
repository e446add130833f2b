//! Paths among the zones of obstacles that stand still.

use super::oracle_testing::*;
use super::{Costs, MeshQuery, PathStatus, Planner};
use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use crate::base::{NodeId, nearest_on_segment};
use crate::nav::mesh::{NavMesh, Zone, ZoneRole};
use crate::nav::testing::{bake, floor, path, small_tiles};
use crate::testing::block;
use glam::{Vec2, Vec3};

/// Places an obstacle with a radius of 1 m, from which agents keep another 0.4 m, or removes it.
fn place(mesh: &mut NavMesh, node: u64, center: Option<Vec3>) {
    let zone = |center: Vec3| {
        let heights = [center.y - 0.5, center.y + 0.5];
        Zone::around(ZoneRole::Obstacle, &[center], (Vec2::X, 8), 1.4, heights).with_core(1.0)
    };
    mesh.set_zones(NodeId(node), center.map(zone).into_iter().collect());
    while mesh.restamp().is_some() {}
}

#[test]
fn paths_keep_clear_of_obstacles_and_are_as_before_once_those_have_gone() {
    for_seeds(10, |random| {
        let mut mesh = flat_mesh(random_walls(random, 8, 6.0), &[]);
        let centers = Vec::from_iter((0..10).map(|_| random.place(12.0)));
        let places = (0..40).map(|_| random_ground(MeshQuery::new(&mesh), random).point);
        let places = Vec::from_iter(
            places.filter(|place| centers.iter().all(|center| center.distance(*place) > 1.6)),
        );
        let paths = |mesh: &NavMesh| {
            Vec::from_iter(places.windows(2).map(|trip| path(mesh, trip[0].into(), trip[1].into())))
        };
        let before = paths(&mesh);
        centers.iter().zip(1..).for_each(|(&center, node)| place(&mut mesh, node, Some(center)));
        for leg in paths(&mesh).iter().flat_map(|path| path.points.windows(2)) {
            for &center in &centers {
                assert!(nearest_on_segment(leg[0], leg[1], center).distance(center) > 1.35);
            }
        }
        (1..=10).for_each(|node| place(&mut mesh, node, None));
        for (after, before) in paths(&mesh).iter().zip(before) {
            assert_eq!(after.status, before.status);
            assert_near(after.length, before.length, 0.06 * before.length);
        }
    });
}

#[test]
fn an_obstacle_shuts_a_corridor_to_agents_and_not_to_sound() {
    let mut mesh =
        flat_mesh(vec![wall([-20.0, 1.5], [20.0, 2.0]), wall([-20.0, -2.0], [20.0, -1.5])], &[]);
    place(&mut mesh, 1, Some(at(1.0, 0.0)));
    let mesh = MeshQuery::new(&mesh);
    let walk =
        |costs| Planner::default().find_path(mesh, &costs, at(-9.0, 0.0), at(9.0, 0.0)).status;
    assert_eq!(walk(Costs::plain(mesh)), PathStatus::Unreachable);
    assert_eq!(walk(Costs::of_sound(mesh, true)), PathStatus::Complete);
}

#[test]
fn a_path_enters_the_obstacle_that_is_its_goal_and_no_other() {
    let mut mesh = flat_mesh(Vec::new(), &[]);
    place(&mut mesh, 1, Some(at(-2.0, 3.0)));
    place(&mut mesh, 2, Some(at(4.0, 3.0)));
    let path = path(&mesh, [-9.0, 0.0, 3.0], [4.0, 0.0, 3.0]);
    assert_eq!((path.status, path.points.last()), (PathStatus::Complete, Some(&at(4.0, 3.0))));
    assert!(path.points.iter().any(|point| (point.z - 3.0).abs() > 1.35), "{path:?}");
}

#[test]
fn a_goal_beside_an_obstacle_moves_out_to_where_an_agent_can_stand() {
    let mut mesh = flat_mesh(Vec::new(), &[]);
    place(&mut mesh, 1, Some(at(4.0, 3.0)));
    let path = path(&mesh, [-9.0, 0.0, 3.0], [2.8, 0.0, 3.0]);
    assert_eq!(path.status, PathStatus::Complete);
    assert!(path.points.last().unwrap().distance(at(2.6, 3.0)) < 0.02, "{path:?}");
}

#[test]
fn an_agent_that_an_obstacle_is_put_on_can_walk_away() {
    let mut mesh = flat_mesh(Vec::new(), &[]);
    place(&mut mesh, 1, Some(at(4.0, 3.0)));
    let path = path(&mesh, [4.2, 0.0, 3.0], [-9.0, 0.0, 3.0]);
    assert_eq!((path.status, path.points[0]), (PathStatus::Complete, at(4.2, 3.0)));
}

#[test]
fn an_obstacle_on_a_balcony_leaves_the_floor_under_it_open() {
    let (mut mesh, _) =
        bake(small_tiles(), vec![floor(), block([-7.0, 2.8, -1.0], [7.0, 3.0, 7.0])], &[]);
    place(&mut mesh, 1, Some(Vec3::new(1.0, 3.0, 3.0)));
    let [below, above] = [0.0, 3.0].map(|y| path(&mesh, [-5.0, y, 3.0], [5.0, y, 3.0]).length);
    assert_near(below, 10.0, 1e-3);
    assert!((10.3..10.7).contains(&above), "{above}");
}

#[test]
fn the_ground_under_an_obstacle_keeps_its_terrain() {
    let mut mesh = flat_mesh(Vec::new(), &[terrain([2.0, -9.0], [9.0, 9.0], "mud", 2.0)]);
    place(&mut mesh, 1, Some(at(2.0, 3.0)));
    let mesh = MeshQuery::new(&mesh);
    let travel = |x: f32| mesh.travel_cost(ground(mesh, at(x, 3.0)).polygon, &Costs::plain(mesh));
    assert_eq!([1.5, 2.5].map(travel), [Some(1.0), Some(2.0)]);
}
