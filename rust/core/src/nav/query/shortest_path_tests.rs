//! Compares planned paths with the shortest ones, which a visibility graph gives.

use super::oracle_testing::*;
use super::{Costs, MeshQuery, PathStatus, PlanHistory, Planner, SearchMode};
use crate::base::random_testing::{assert_near, for_seeds};
use crate::base::turn;
use crate::nav::mesh::NavMesh;
use crate::nav::testing::path;
use glam::Vec3;

/// Plans among random walls, and checks each path's status, ends and legs on the way.
fn lengths_against_shortest(mode: SearchMode, walls: usize, wall_length: f32) -> Ratios {
    let mut ratios = Ratios::default();
    for_seeds(12, |random| {
        let mesh = flat_mesh(random_walls(random, walls, wall_length), &[]);
        let mesh = MeshQuery::new(&mesh);
        let (oracle, costs, mut planner) =
            (Oracle::new(mesh), Costs::plain(mesh), Planner::default());
        planner.mode = mode;
        let from = random_ground(mesh, random).point;
        let distances = oracle.distances_from(from);
        for _ in 0..30 {
            let to = random_ground(mesh, random).point;
            let (path, shortest) = (planner.find_path(mesh, &costs, from, to), distances.to(to));
            oracle.assert_covers(&path.points);
            assert_eq!(path.points[0], from);
            assert_near(path.cost, path.length, 1e-2);
            match shortest {
                Some(shortest) => {
                    assert_eq!(
                        (path.status, path.points.last()),
                        (PathStatus::Complete, Some(&to))
                    );
                    ratios.add(path.length, shortest);
                }
                None => assert_eq!(path.status, PathStatus::Unreachable),
            }
        }
    });
    ratios
}

#[test]
fn on_open_ground_a_path_is_usually_within_a_hundredth_of_the_shortest() {
    lengths_against_shortest(SearchMode::Forward, 12, 3.0).assert_within([1.01, 1.01, 1.06]);
}

#[test]
fn a_path_that_has_to_wind_is_at_worst_a_fifth_longer_than_the_shortest() {
    lengths_against_shortest(SearchMode::Forward, 22, 12.0).assert_within([1.01, 1.06, 1.2]);
}

#[test]
fn a_search_from_both_ends_finds_paths_that_are_nearly_as_short() {
    lengths_against_shortest(SearchMode::Bidirectional, 22, 12.0).assert_within([1.02, 1.15, 1.6]);
}

#[test]
fn a_path_to_a_goal_that_is_walled_off_ends_at_the_nearest_point_that_can_be_reached() {
    let mut walled_off = 0;
    for_seeds(10, |random| {
        let mesh = flat_mesh(random_walls(random, 30, 22.0), &[]);
        let query = MeshQuery::new(&mesh);
        let oracle = Oracle::new(query);
        let places = Vec::from_iter((0..80).map(|_| random_ground(query, random).point));
        let distances = oracle.distances_from(places[0]);
        let (inside, outside): (Vec<Vec3>, Vec<Vec3>) =
            places.iter().partition(|&&place| distances.to(place).is_some());
        for goal in outside {
            let end = *path(&mesh, places[0].into(), goal.into()).points.last().unwrap();
            assert!(distances.to(end).is_some());
            assert!(inside.iter().all(|place| place.distance(goal) >= end.distance(goal) - 1e-3));
            walled_off += 1;
        }
    });
    assert!(walled_off > 50, "{walled_off}");
}

#[test]
fn a_planner_that_has_been_used_gives_what_a_new_one_gives() {
    let mut used = Planner::default();
    for_seeds(6, |random| {
        let mesh = flat_mesh(random_walls(random, 25, 14.0), &[]);
        let query = MeshQuery::new(&mesh);
        for _ in 0..30 {
            let [from, to] = [(); 2].map(|()| random_ground(query, random).point);
            let again = used.find_path(query, &Costs::plain(query), from, to);
            assert_eq!(again, path(&mesh, from.into(), to.into()));
        }
    });
}

#[test]
fn one_search_for_many_ends_finds_each_that_is_within_its_radius_by_walking() {
    let mut ratios = Ratios::default();
    for_seeds(12, |random| {
        let mesh = flat_mesh(random_walls(random, 20, 12.0), &[]);
        let mesh = MeshQuery::new(&mesh);
        let (oracle, from) = (Oracle::new(mesh), random_ground(mesh, random).point);
        let distances = oracle.distances_from(from);
        let ends = Vec::from_iter((0..40).map(|_| random_ground(mesh, random).point));
        let paths = Planner::default().paths_within(
            (mesh, &Costs::plain(mesh)),
            from,
            18.0,
            ends.iter().copied(),
        );
        for (path, end) in paths.into_iter().zip(ends) {
            match (path, distances.to(end)) {
                (Some(path), shortest) => {
                    oracle.assert_covers(&path.points);
                    if shortest.expect("a way there") < 18.0 {
                        ratios.add(path.length, shortest.unwrap());
                    }
                }
                (None, shortest) => assert!(shortest.is_none_or(|length| length > 18.0)),
            }
        }
    });
    ratios.assert_within([1.01, 1.06, 2.0]);
}

#[test]
fn a_flanker_passes_a_building_on_its_own_side_even_if_that_is_longer() {
    let mesh = flat_mesh(vec![wall([-4.0, -3.0], [4.0, 5.0])], &[]);
    let mesh = MeshQuery::new(&mesh);
    let (costs, from, to) = (Costs::plain(mesh), at(-12.0, 0.0), at(12.0, 0.0));
    for side in [-1.0, 1.0] {
        let request = super::PlanRequest { side, ..request(mesh, &costs, from, to) };
        let plan = Planner::default().plan(&request, &mut PlanHistory::default());
        let points = plan.to_path(mesh, &costs).points;
        assert!(points.len() > 2 && plan.status == PathStatus::Complete);
        assert!(
            points.iter().all(|&point| turn(to - from, point - from) * side >= 0.0),
            "{points:?}"
        );
    }
}

#[test]
fn a_path_to_its_own_start_is_complete_and_an_empty_mesh_has_no_path() {
    let still = path(&flat_mesh(Vec::new(), &[]), [1.0, 0.0, 2.0], [1.0, 0.0, 2.0]);
    assert_eq!((still.status, still.length), (PathStatus::Complete, 0.0));
    let none = path(&NavMesh::default(), [0.0; 3], [5.0; 3]);
    assert_eq!((none.status, none.points), (PathStatus::Unreachable, Vec::new()));
}
