//! The points of a target that a detector looks for.

use super::scene_testing::*;
use super::*;
use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use glam::{Affine3A, Quat, Vec3};

fn points_of(target: &Target, eye: Vec3, offsets: &[Vec3]) -> Vec<Vec3> {
    let mut points = Vec::new();
    target.for_each_point(eye, offsets, |point| points.push(point));
    points
}

/// A target at the origin that is made of cubes of 2 m, each placed by one of the transforms.
fn of_cubes(transforms: &[Affine3A], sampling: Sampling) -> Target {
    let (cube, mut target) = (ShapeOutline::cuboid(Vec3::ONE).unwrap(), marker(7, Vec3::ZERO));
    let parts = transforms.iter().map(|&transform| Part { outline: &cube, transform });
    target.set_parts(&Vec::from_iter(parts), sampling);
    target
}

#[test]
fn each_sample_point_of_a_body_of_several_boxes_is_inside_one_and_within_its_radius() {
    for_seeds(300, |random| {
        let transforms = Vec::from_iter((0..random.u8(1..4)).map(|_| {
            Affine3A::from_scale_rotation_translation(
                random.point(0.8).abs() + 0.1,
                random.rotation(),
                random.point(2.0),
            )
        }));
        for sampling in [Sampling::Upright, Sampling::FromAbove] {
            let target = of_cubes(&transforms, sampling);
            for point in points_of(&target, random.place(20.0), &[]) {
                let holds = |cube: &Affine3A| {
                    cube.inverse().transform_point3(point).abs().max_element() < 1.001
                };
                assert!(transforms.iter().any(holds), "{point} with {sampling:?}");
                assert!(point.length() <= target.radius() + 1e-4);
            }
        }
    });
}

#[test]
fn a_target_that_crouches_has_its_head_lower() {
    let head = |height: f32| {
        let half_size = Vec3::new(0.3, height / 2.0, 0.3);
        let body =
            Affine3A::from_translation(Vec3::Y * half_size.y) * Affine3A::from_scale(half_size);
        points_of(&of_cubes(&[body], Sampling::Upright), Vec3::Z, &[])[1]
    };
    assert!(head(1.8).abs_diff_eq(Vec3::Y * 1.7, 1e-4));
    assert!(head(0.9).abs_diff_eq(Vec3::Y * 0.85, 1e-4));
}

#[test]
fn from_above_the_edge_points_span_the_width_that_the_eye_sees() {
    let plank = of_cubes(&[Affine3A::from_scale(Vec3::new(3.0, 1.0, 0.5))], Sampling::FromAbove);
    for_seeds(50, |random| {
        let toward = random.place(1.0).normalize();
        let across = toward.cross(Vec3::Y);
        let points = points_of(&plank, toward * 100.0, &[]);
        let width = 6.0 * across.x.abs() + across.z.abs();
        assert_near((points[1] - points[2]).dot(across).abs(), 0.98 * width, 0.02);
    });
}

#[test]
fn sample_offsets_turn_with_the_target_and_replace_all_other_points() {
    let mut target = person(7, Vec3::ZERO);
    target.transform =
        Affine3A::from_rotation_translation(Quat::from_rotation_y(90f32.to_radians()), Vec3::Y);
    target.set_points(vec![Vec3::ONE; 2]);
    assert_eq!(points_of(&target, Vec3::Z, &[]), [Vec3::ONE; 2]);
    let points = points_of(&target, Vec3::Z, &[Vec3::X]);
    assert!(matches!(points[..], [point] if point.abs_diff_eq(Vec3::new(0.0, 1.0, -1.0), 1e-5)));
}

#[test]
fn a_target_whose_shapes_are_all_switched_off_is_its_origin() {
    let mut target = person(7, Vec3::ONE);
    target.set_parts(&[], Sampling::Upright);
    assert_eq!((points_of(&target, Vec3::Z, &[]), target.radius()), (vec![Vec3::ONE], 0.0));
}

#[test]
fn a_detailed_hull_keeps_its_extent_along_each_axis() {
    for_seeds(20, |random| {
        let cloud = Vec::from_iter((0..500).map(|_| random.direction() * Vec3::new(1.0, 3.0, 2.0)));
        let outline = ShapeOutline::new(&[&cloud[..], &[Vec3::NAN]].concat(), 0.0).unwrap();
        let part = Part { outline: &outline, transform: Affine3A::IDENTITY };
        for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let furthest = cloud.iter().map(|point| point.dot(axis)).fold(f32::MIN, f32::max);
            assert_near(part.support(axis).dot(axis), furthest, 0.01);
        }
    });
}

#[test]
fn the_quick_test_of_a_ball_never_rules_out_a_point_that_is_in_the_cone() {
    let mut ruled_out = 0;
    for_seeds(2000, |random| {
        let cone =
            Cone::new(random.between(0.0, 360.0), random.between(-90.0, 180.0).max(0.0), 99.0);
        let cone = cone.with_ranges(random.between(0.0, 3.0), 0.0);
        let (eye, center, radius) = (ahead().eye, random.point(8.0), random.between(0.0, 3.0));
        if !cone.may_meet(&eye, center, radius) {
            assert!((0..50).all(|_| !cone.contains(
                &eye,
                center + random.direction() * radius,
                false
            )));
            ruled_out += 1;
        }
    });
    assert!(ruled_out > 300, "{ruled_out}");
}
