//! The costs, ways, lattices and rims that a Dijkstra flood gives.

use super::oracle_testing::*;
use super::{Costs, MeshQuery, Planner};
use crate::base::random_testing::{assert_near, for_seeds};
use crate::nav::testing::{bake, floor, small_tiles};
use crate::testing::block;
use glam::Vec3;
use std::f32::consts::PI;

#[test]
fn a_flood_reaches_what_can_be_reached_at_close_to_the_least_cost() {
    let mut ratios = Ratios::default();
    for_seeds(12, |random| {
        let mesh = flat_mesh(random_walls(random, 20, 12.0), &[]);
        let mesh = MeshQuery::new(&mesh);
        let (oracle, start) = (Oracle::new(mesh), random_ground(mesh, random));
        let (distances, mut planner) = (oracle.distances_from(start.point), Planner::default());
        let flood = planner.flood((mesh, &Costs::plain(mesh)), start, f32::MAX);
        for goal in (0..50).map(|_| random_ground(mesh, random)) {
            let (cost, shortest) = (flood.cost_to(goal), distances.to(goal.point));
            assert_eq!(cost.is_some(), shortest.is_some());
            if let Some((cost, shortest)) = cost.zip(shortest) {
                let way = flood.way_to(goal);
                assert_eq!([way[0], way[way.len() - 1]], [start.point, goal.point]);
                // A funnel keeps one corner on each side, so its cost can cut a corner too.

                ratios.add(cost.max(shortest), cost.min(shortest));
            }
        }
    });
    ratios.assert_within([1.01, 1.15, 1.6]);
}

#[test]
fn on_open_ground_the_lattice_fills_a_disc_with_each_point_once() {
    let mesh = flat_mesh(Vec::new(), &[]);
    let mesh = MeshQuery::new(&mesh);
    let (start, mut planner) = (ground(mesh, at(1.3, -2.1)), Planner::default());
    let flood = planner.flood((mesh, &Costs::plain(mesh)), start, 10.0);
    let lattice = flood.lattice(0.5).unwrap();
    assert_near(lattice.len() as f32 * 0.25, PI * 100.0, 5.0);
    assert!(flood.area() >= PI * 100.0);
    for (index, reached) in lattice.iter().enumerate() {
        assert_near(reached.cost, reached.at.point.distance(start.point), 0.2);
        assert!(
            lattice[..index].iter().all(|other| other.at.point.distance(reached.at.point) > 0.49)
        );
    }
}

#[test]
fn a_flood_with_a_limit_stops_at_a_wall_that_is_too_far_round() {
    let mesh = flat_mesh(vec![wall([0.0, -10.0], [0.2, 10.0])], &[]);
    let mesh = MeshQuery::new(&mesh);
    let [start, behind] = [-1.0, 1.2].map(|x| ground(mesh, at(x, 0.5)));
    let cost =
        |limit| Planner::default().flood((mesh, &Costs::plain(mesh)), start, limit).cost_to(behind);
    assert_eq!(cost(15.0), None);
    assert_near(cost(25.0).unwrap(), 20.6, 0.5);
}

#[test]
fn a_flood_pays_for_terrain_and_keeps_out_of_what_is_forbidden() {
    let mesh = flat_mesh(Vec::new(), &[terrain([1.0, -20.0], [3.0, 20.0], "mud", 4.0)]);
    let mesh = MeshQuery::new(&mesh);
    let [start, beyond] = [-2.0, 6.0].map(|x| ground(mesh, at(x, 1.0)));
    let cost = |costs: Costs| Planner::default().flood((mesh, &costs), start, 99.0).cost_to(beyond);
    assert_near(cost(Costs::plain(mesh)).unwrap(), 6.0 + 2.0 * 4.0, 0.1);
    assert_eq!(cost(forbidding(mesh, "mud")), None);
}

#[test]
fn a_lattice_of_too_many_points_is_refused() {
    let mesh = flat_mesh(Vec::new(), &[]);
    let (mesh, mut planner) = (MeshQuery::new(&mesh), Planner::default());
    let flood = planner.flood((mesh, &Costs::plain(mesh)), ground(mesh, Vec3::X), 99.0);
    assert_eq!([0.0, 0.1].map(|spacing| flood.lattice(spacing)), [None, None]);
    assert_eq!(flood.lattice(1.0).unwrap().len(), 32 * 32);
}

#[test]
fn the_rim_runs_round_a_crate_and_points_at_it_and_seams_are_no_rim() {
    let (mesh, _) =
        bake(small_tiles(), vec![floor(), block([-2.0, 0.0, -2.0], [2.0, 3.0, 2.0])], &[]);
    let (mesh, mut planner) = (MeshQuery::new(&mesh), Planner::default());
    let flood = planner.flood((mesh, &Costs::plain(mesh)), ground(mesh, at(-4.0, 1.0)), 99.0);
    let rim = flood.rim(0.5, |_, _| true);
    let reach = |point: Vec3| point.x.abs().max(point.z.abs());
    let (inner, outer): (Vec<_>, Vec<_>) =
        rim.iter().partition(|(reached, _)| reach(reached.at.point) < 3.0);
    assert!(inner.len() >= 36, "{}", inner.len());
    assert!(inner.iter().all(|(reached, outward)| outward.dot(reached.at.point) < -2.0));
    assert!(outer.iter().all(|(reached, outward)| reach(reached.at.point + outward * 1.5) > 15.0));

    let facing_east = flood.rim(0.5, |_, outward| outward.x > 0.9);
    assert!(!facing_east.is_empty() && facing_east.iter().all(|(_, outward)| outward.x > 0.9));
}
