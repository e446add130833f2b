//! Short ways round bodies that stand still.

use super::oracle_testing::*;
use super::{Costs, Disc, FilteredMesh, MeshQuery, Planner};
use crate::base::nearest_on_segment;
use crate::base::random_testing::{Scatter, for_seeds};
use crate::nav::mesh::NavMesh;
use glam::Vec3;

const START: Vec3 = Vec3::new(-3.0, 0.0, 0.1);
const GOAL: Disc = Disc { center: Vec3::new(3.0, 0.0, 0.1), radius: 0.3 };

fn body(x: f32, z: f32) -> Disc {
    Disc { center: at(x, z), radius: 0.8 }
}

/// The points of the detour from the start on, for a traveller who may not enter lava.
fn detour(mesh: &NavMesh, bodies: &[Disc]) -> Option<Vec<Vec3>> {
    let mesh = MeshQuery::new(mesh);
    let make_costs = || -> Costs { forbidding(mesh, "lava") };
    let filtered = FilteredMesh::new(mesh, &make_costs);
    let corners = Planner::default().detour(&filtered, ground(mesh, START), bodies, GOAL)?;
    Some([START].into_iter().chain(corners.into_iter().rev()).collect())
}

fn least_gap(way: &[Vec3], center: Vec3) -> f32 {
    let gaps =
        way.windows(2).map(|leg| nearest_on_segment(leg[0], leg[1], center).distance(center));
    gaps.fold(f32::MAX, f32::min)
}

#[test]
fn a_detour_keeps_clear_of_every_body_and_ends_at_the_goal() {
    let (mesh, mut found) = (flat_mesh(vec![wall([-9.0, 3.0], [9.0, 4.0])], &[]), 0);
    let oracle = Oracle::new(MeshQuery::new(&mesh));
    for_seeds(60, |random| {
        let bodies = Vec::from_iter(
            (0..4).map(|_| body(random.between(-1.5, 1.5), random.between(-2.5, 2.5))),
        );
        let Some(way) = detour(&mesh, &bodies) else { return };
        oracle.assert_covers(&way);
        assert!(bodies.iter().all(|body| least_gap(&way, body.center) > body.radius - 1e-3));
        assert!(way[way.len() - 1].distance(GOAL.center) <= GOAL.radius + 1e-3);
        found += 1;
    });
    assert!(found >= 55, "{found}");
}

#[test]
fn the_way_round_one_body_is_little_longer_than_the_straight_line() {
    let way = detour(&flat_mesh(Vec::new(), &[]), &[body(0.0, 0.0)]).unwrap();
    assert!(way.len() <= 4 && length_of(&way) < 6.6, "{way:?}");
}

#[test]
fn a_corridor_is_shut_by_two_bodies_abreast_and_open_past_one() {
    let mesh =
        flat_mesh(vec![wall([-20.0, 1.5], [20.0, 2.0]), wall([-20.0, -2.0], [20.0, -1.5])], &[]);
    assert!(detour(&mesh, &[body(0.0, 0.6)]).is_some());
    assert_eq!(detour(&mesh, &[body(0.0, 0.6), body(0.0, -0.6)]), None);
}

#[test]
fn a_detour_takes_the_long_side_if_the_short_one_is_forbidden() {
    let side = |terrains: &[_]| {
        let way = detour(&flat_mesh(Vec::new(), terrains), &[body(0.0, -0.3)]).unwrap();
        way.iter().any(|point| point.z < -1.0)
    };
    assert!(!side(&[]));
    assert!(side(&[terrain([-1.0, 0.3], [1.0, 9.0], "lava", 1.0)]));
}

#[test]
fn a_traveller_who_already_overlaps_a_body_gets_away_without_coming_nearer() {
    let pressing = body(START.x + 0.5, START.z);
    let way = detour(&flat_mesh(Vec::new(), &[]), &[pressing]).unwrap();
    assert!(least_gap(&way, pressing.center) > 0.499, "{way:?}");
}
