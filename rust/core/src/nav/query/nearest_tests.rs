//! Finding ground: under a point, for a goal, nearest of all, and at random.

use super::MeshQuery;
use super::oracle_testing::*;
use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use crate::base::{NodeId, Random, flat_distance};
use crate::nav::mesh::{NavMesh, misfit};
use crate::nav::testing::{bake, floor, small_tiles};
use crate::testing::block;
use glam::Vec3;

/// The nearest point of each polygon.
fn scan(mesh: MeshQuery, point: Vec3) -> impl Iterator<Item = Vec3> {
    let polygons = mesh.baked_tiles().flat_map(move |key| mesh.polygons_in(key));
    polygons.map(move |(outline, _)| outline.nearest(point))
}

#[test]
fn the_closest_point_is_as_near_as_a_scan_of_all_polygons_finds() {
    for_seeds(4, |random| {
        let mesh = random_3d_mesh(random);
        let mesh = MeshQuery::new(&mesh);
        for extent in [4.0, 16.0, 200.0].repeat(100) {
            let point = random.point(extent);
            let least = scan(mesh, point).map(|on| on.distance(point)).fold(f32::MAX, f32::min);
            assert_near(mesh.closest(point).unwrap().point.distance(point), least, 1e-3);
        }
    });
}

#[test]
fn the_ground_of_a_point_is_the_best_fit_within_the_limits() {
    for_seeds(4, |random| {
        let mesh = random_3d_mesh(random);
        let mesh = MeshQuery::new(&mesh);
        for _ in 0..500 {
            let point = random.place(17.0).with_y(random.between(-1.0, 4.0));
            let [sideways, below, above] = [(); 3].map(|()| random.between(0.0, 3.0));
            let is_within = |on: &Vec3| {
                flat_distance(*on, point) <= sideways
                    && (-above..=below).contains(&(point.y - on.y))
            };
            let best =
                scan(mesh, point).filter(is_within).map(|on| misfit(point - on)).reduce(f32::min);
            let found =
                mesh.locate(point, sideways, below, above).map(|on| misfit(point - on.point));
            assert_eq!(found.is_some(), best.is_some(), "at {point}");
            // Ground straight below is taken at once if it is within 0.2 m.
            assert!(found <= best.map(|best| (best + 1e-4).max(0.2)), "{found:?} for {best:?}");
        }
    });
}

#[test]
fn someone_in_the_air_is_over_the_floor_and_someone_on_a_brink_is_on_the_balcony() {
    let level = vec![
        floor(),
        block([2.0, 0.0, -3.0], [6.0, 1.0, 3.0]),
        block([-8.0, 2.8, -3.0], [-2.0, 3.0, 3.0]),
    ];
    let (mesh, _) = bake(small_tiles(), level, &[]);
    let height = |point| mesh.locate(point, 3.0, 4.0, 0.5).unwrap().point.y.round();
    assert_eq!(height(Vec3::new(1.0, 1.2, 0.5)), 0.0);
    assert_eq!(height(Vec3::new(-2.1, 3.0, 0.5)), 3.0);
}

#[test]
fn a_goal_snaps_within_its_snap_distance_and_no_further() {
    let (mesh, _) = bake(small_tiles(), vec![floor()], &[]);
    let snaps = |point, distance| MeshQuery::new(&mesh).locate_goal(point, distance).is_some();
    for point in [Vec3::new(1.0, 2.5, 1.0), at(17.0, 1.0)] {
        assert_eq!([2.0, 3.0].map(|distance| snaps(point, distance)), [false, true]);
    }
    assert!(!snaps(Vec3::new(1.0, -2.0, 1.0), 3.0), "a goal under the floor is not on it");
}

#[test]
fn a_goal_in_a_slot_between_walls_does_not_snap_through_them_unless_they_are_the_target() {
    let slot = [-0.4, 0.3].map(|x| block([x, 0.0, -9.0], [x + 0.1, 3.0, 9.0]));
    let (mesh, cache) = bake(small_tiles(), slot.into_iter().chain([floor()]).collect(), &[]);
    let snaps = |colliders, target| {
        MeshQuery::new(&mesh).among(colliders, target).locate_goal(at(0.0, 1.0), 3.0).is_some()
    };
    assert!(snaps(None, None));
    assert!(!snaps(Some(&cache), None));
    assert!(snaps(Some(&cache), Some(NodeId(1))));
}

#[test]
fn random_points_are_on_the_mesh_within_the_radius_and_even_by_area() {
    // The posts cut the eastern half into many small polygons, which must not draw more points.
    let posts = [-4.0, 0.0, 4.0].map(|z| wall([3.0, z], [3.1, z + 0.1]));
    let mesh = flat_mesh(posts.to_vec(), &[]);
    let (mesh, mut random) = (MeshQuery::new(&mesh), Random::with_seed(0));
    let points = Vec::from_iter(
        (0..4000).map(|_| mesh.random_point(Vec3::ZERO, 7.0, |_| true, || random.f32()).unwrap()),
    );
    assert!(
        points
            .iter()
            .all(|&point| point.length() <= 7.0 && mesh.locate(point, 1e-4, 0.1, 0.1).is_some())
    );
    let share = |is_in: fn(&&Vec3) -> bool| points.iter().filter(is_in).count() as f32 / 4000.0;
    assert_near(share(|point| point.x > 0.0), 0.5, 0.04);
    assert_near(share(|point| point.length() < 3.5), 0.25, 0.04);
}

#[test]
fn without_mesh_in_reach_there_is_no_random_point_and_without_any_no_closest() {
    let mesh = flat_mesh(vec![wall([-5.0, -5.0], [5.0, 5.0])], &[]);
    assert_eq!(MeshQuery::new(&mesh).random_point(Vec3::ZERO, 5.0, |_| true, || 0.5), None);
    assert_eq!(MeshQuery::new(&NavMesh::default()).closest(Vec3::ZERO), None);
}
