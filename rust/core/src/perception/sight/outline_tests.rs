//! The drawn outline of a cone has to show what the detector sees.

use super::outline::{exact_rim, level_rim, upper_and_lower_edges, whole_rim};
use super::scene_testing::*;
use super::*;
use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use crate::base::{NodeId, turn};
use crate::collision::{Collider, CollisionCache, Cover, Flat, Hull, Mesh, Owner, Shape};
use crate::testing::block;
use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};

/// Whether a point lies in the fan of triangles from the origin to a rim.
fn is_in_fan(rim: &[Vec3], point: Vec3) -> bool {
    rim.windows(2).any(|pair| {
        let [a, b] = [pair[0], pair[1]];
        turn(a, b) > 1e-5
            && turn(a, point) >= 0.0
            && turn(point, b) >= 0.0
            && turn(b - a, point - a) >= 0.0
    })
}

#[test]
fn the_outline_holds_the_points_that_are_in_sight_and_hardly_any_others() {
    for_seeds(20, |random| {
        let places = (0..15).map(|_| random.place(14.0)).filter(|place| place.length() > 2.0);
        let walls =
            CollisionCache::from_iter(places.map(|at| block((at - 1.0).into(), (at + 1.0).into())));
        let cone = Cone::new(random.between(30.0, 360.0), 0.0, 15.0).with_ranges(4.0, 0.0);
        let optics = Optics { cone, ..optics() };
        let viewer = optics.viewer(gaze(Vec3::ZERO, random.place(1.0)), &[]);
        let rim = whole_rim(&viewer, viewer.eye, &mut &walls);
        let is_wrong = |point: &Vec3| {
            let verdict = inspect_point(&viewer, *point, false, &mut walls.ground());
            is_in_fan(&rim, *point) != (verdict == PointVerdict::InSight)
        };
        let wrong = (0..2000).map(|_| random.place(16.0)).filter(is_wrong).count();
        assert!(wrong <= 8, "{wrong} of 2000");
    });
}

#[test]
fn the_exact_outline_holds_just_the_points_in_sight_among_shapes_of_every_kind() {
    for_seeds(60, |random| {
        let mut solid = |kind: usize| {
            let corners: [Vec3; 6] =
                std::array::from_fn(|_| random.place(2.0).with_y(random.between(-2.0, 2.0)));
            let shape = match kind % 8 {
                0 | 1 => Shape::Box { half_size: corners[0].abs() + 0.02 },
                2 => Shape::Sphere { radius: 0.6 },
                3 => Shape::Capsule { radius: 0.4, height: 1.8 },
                4 => Shape::Cylinder { radius: 0.5, height: 3.0 },
                5 => Shape::Hull(Hull::new(&corners).unwrap()),
                6 => Shape::Mesh(Mesh::new(corners.as_chunks().0.to_vec(), random.bool()).unwrap()),
                _ => Shape::Flat(
                    Flat::new(Cover::Wall, [corners[..3].iter().map(|at| at.xz()).collect()])
                        .unwrap(),
                ),
            };
            let is_3d = kind % 8 != 7;
            let tilt = if is_3d && kind.is_multiple_of(3) { random.f32() } else { 0.0 };
            let turn = Quat::from_rotation_y(random.f32() * 7.0) * Quat::from_rotation_x(tilt);
            let height = if is_3d { random.between(-0.8, 0.8) } else { 0.0 };
            let place = random.place(14.0).with_y(height);
            let shapes = [(shape.into(), Affine3A::IDENTITY)];
            let placement = Affine3A::from_rotation_translation(turn, place);
            Vec::from_iter(
                Collider::of_body(&Owner::ground(NodeId(9), 1), placement, &shapes)
                    .filter(|_| place.length() > 3.5),
            )
        };
        let walls = CollisionCache::from_iter((0..40).flat_map(&mut solid));
        let cone =
            Cone::new(random.between(30.0, 420.0).min(360.0), 0.0, 15.0).with_ranges(4.0, 0.0);
        let optics = Optics { cone, ..optics() };
        let viewer = optics.viewer(gaze(Vec3::ZERO, random.place(1.0)), &[]);
        let rim = exact_rim(&viewer, viewer.eye, &walls, 1.0).unwrap();
        let is_wrong = |point: &Vec3| {
            let verdict = inspect_point(&viewer, *point, false, &mut walls.ground());
            is_in_fan(&rim, *point) != (verdict == PointVerdict::InSight)
        };
        let wrong = (0..2000).map(|_| random.place(16.0)).filter(is_wrong).count();
        assert!(wrong <= 8, "{wrong} of 2000");
    });
}

#[test]
fn a_box_that_ends_just_under_the_eye_casts_no_shadow() {
    let walls = CollisionCache::from_iter([block([-1.0, -1.0, -6.0], [1.0, -5e-4, -5.0])]);
    let optics = optics();
    let viewer = optics.viewer(ahead(), &[]);
    let rim = exact_rim(&viewer, viewer.eye, &walls, 1.0).unwrap();
    assert!(is_in_fan(&rim, Vec3::new(0.1, 0.0, -10.0)));
}

#[test]
fn in_the_open_the_rim_runs_from_left_to_right_at_the_range() {
    let optics = optics();
    let viewer = optics.viewer(ahead(), &[]);
    let rim = level_rim(&viewer, viewer.eye, &mut &CollisionCache::default());
    let side = 15.0 * 60f32.to_radians().sin();
    assert!(
        rim[0].abs_diff_eq(Vec3::new(-side, 0.0, -7.5), 1e-3)
            && rim.is_sorted_by_key(|point| point.x)
    );
    assert!(rim[rim.len() - 1].abs_diff_eq(Vec3::new(side, 0.0, -7.5), 1e-3));
    rim.iter().for_each(|point| assert_near(point.length(), 15.0, 1e-3));
}

#[test]
fn the_corner_of_a_wall_is_found_closely_with_few_more_rays() {
    let walls = CollisionCache::from_iter([block([1.234, -1.0, -5.1], [30.0, 1.0, -5.0])]);
    let optics = optics();
    let viewer = optics.viewer(ahead(), &[]);
    let rim = level_rim(&viewer, viewer.eye, &mut &walls);
    let corner = Vec3::new(1.234, 0.0, -5.1);
    assert!(rim.iter().any(|point| point.distance(corner) < 0.03), "{rim:?}");
    assert!(rim.len() < 60, "{}", rim.len());
}

#[test]
fn the_upper_and_lower_edges_are_on_the_surface_of_the_cone() {
    for vertical_angle in [0.0, 40.0] {
        let optics = Optics { cone: Cone::new(100.0, vertical_angle, 15.0), ..optics() };
        let viewer = optics.viewer(ahead(), &[]);
        for edge in upper_and_lower_edges(&viewer) {
            let is_seen = |stretch: f32| {
                viewer.cone.contains(&viewer.eye, edge.with_y(edge.y * stretch), false)
            };
            assert_eq!([0.99, 1.01].map(is_seen), [true, false]);
        }
    }
}
