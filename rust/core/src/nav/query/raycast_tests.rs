//! Compares straight walks over the mesh with clipping the line to every polygon.

use super::oracle_testing::*;
use super::{Costs, MeshQuery};
use crate::base::random_testing::{Scatter, for_seeds};
use crate::nav::testing::{bake, floor, small_tiles};
use crate::testing::block;
use glam::Vec3;

#[test]
fn a_straight_walk_succeeds_just_where_the_polygons_cover_its_line() {
    let mut counts = [0; 2];
    for_seeds(12, |random| {
        let mesh = flat_mesh(random_walls(random, 15, 6.0), &[]);
        let mesh = MeshQuery::new(&mesh);
        let oracle = Oracle::new(mesh);
        for _ in 0..300 {
            let from = random_ground(mesh, random);
            let to = from.point + random.place(10.0);
            match mesh.walk_straight(from, to) {
                Some(end) => {
                    assert!(oracle.covers(from.point, to, 2e-3), "from {} to {to}", from.point);
                    assert!(mesh.outline(end.polygon).unwrap().nearest(to).distance(to) < 2e-3);
                    counts[0] += 1;
                }
                None => {
                    assert!(!oracle.covers(from.point, to, 1e-5), "from {} to {to}", from.point);
                    counts[1] += 1;
                }
            }
        }
    });
    assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
}

#[test]
fn the_corridor_of_a_straight_line_has_each_portal_on_the_line_in_order() {
    for_seeds(8, |random| {
        let mesh = flat_mesh(random_walls(random, 15, 3.0), &[]);
        let mesh = MeshQuery::new(&mesh);
        for _ in 0..100 {
            let [from, to] = [(); 2].map(|()| random_ground(mesh, random));
            let steps = mesh.straight_steps(from, to, &Costs::plain(mesh), f32::MAX);
            assert_eq!(steps.is_some(), mesh.walk_straight(from, to.point).is_some());
            let Some(steps) = steps else { continue };
            assert_eq!(
                [steps[0].polygon, steps[steps.len() - 1].polygon],
                [from.polygon, to.polygon]
            );
            assert_eq!(super::first_corner(from.point, &steps[1..], to.point), None);
        }
    });
}

#[test]
fn lines_along_the_seams_and_through_the_corners_of_tiles_are_walkable() {
    let mesh = flat_mesh(Vec::new(), &[]);
    let mesh = MeshQuery::new(&mesh);
    let lines = [-12.0, -8.0, 0.0, 8.0, 12.0];
    let points = || lines.into_iter().flat_map(|x| lines.map(|z| at(x, z)));
    for (from, to) in points().flat_map(|from| points().map(move |to| (from, to))) {
        assert!(mesh.walk_straight(ground(mesh, from), to).is_some(), "from {from} to {to}");
    }
}

#[test]
fn a_line_under_a_balcony_does_not_lead_onto_it() {
    let (mesh, _) =
        bake(small_tiles(), vec![floor(), block([2.0, 2.8, -4.0], [8.0, 3.0, 4.0])], &[]);
    let mesh = MeshQuery::new(&mesh);
    let is_walkable = |to| mesh.is_line_walkable(at(-5.0, 1.0), to, &Costs::plain(mesh));
    assert!(is_walkable(at(5.0, 1.0)));
    assert!(!is_walkable(Vec3::new(5.0, 3.0, 1.0)));
}

#[test]
fn a_walkable_line_may_start_against_a_wall_but_not_end_there() {
    let mesh = flat_mesh(vec![wall([0.0, -5.0], [1.0, 5.0])], &[]);
    let mesh = MeshQuery::new(&mesh);
    let (costs, against, open) = (Costs::plain(mesh), at(-0.1, 1.0), at(-6.0, 2.0));
    assert!(mesh.is_line_walkable(against, open, &costs));
    assert!(!mesh.is_line_walkable(open, against, &costs));
}

#[test]
fn a_line_through_mud_is_refused_just_when_it_costs_more_than_the_limit() {
    let mesh = flat_mesh(Vec::new(), &[terrain([-2.0, -5.0], [2.0, 5.0], "mud", 3.0)]);
    let mesh = MeshQuery::new(&mesh);
    let [from, to] = [-5.0, 5.0].map(|x| ground(mesh, at(x, 1.0)));
    let is_within = |limit| mesh.straight_steps(from, to, &Costs::plain(mesh), limit).is_some();
    // Six metres of plain ground, and four that count three times.
    assert_eq!([17.9, 18.1].map(is_within), [false, true]);
    assert!(!mesh.is_line_walkable(from.point, to.point, &forbidding(mesh, "mud")));
}
