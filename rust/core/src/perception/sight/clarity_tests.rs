//! How well a target is seen, in the dark, in smoke, far off and to the side.

use super::scene_testing::*;
use super::*;
use crate::base::random_testing::{Scatter, assert_near, for_seeds, points_along};
use crate::collision::{Aabb, Collider, CollisionCache};
use crate::testing::block;
use glam::{Quat, Vec3};

const IN_FRONT: Vec3 = Vec3::new(0.0, 0.0, -10.0);

fn look(optics: &Optics, smoke: &[Concealment], walls: &[Collider], target: &Target) -> Inspection {
    let walls = CollisionCache::from_iter(walls.iter().cloned());
    inspect(&optics.viewer(ahead(), smoke), target, false, &mut walls.ground())
}

fn visibility(optics: &Optics, smoke: &[Concealment], target: &Target) -> f32 {
    look(optics, smoke, &[], target).visibility() as f32
}

/// Smoke across the view, between two distances.
fn smoke(near: f32, far: f32, density: f32) -> Concealment {
    Concealment { shapes: [block([-9.0, -9.0, -far], [9.0, 9.0, -near])].into(), density }
}

/// Its sight fades evenly to nothing at the range and at the side of the cone.
fn fading() -> Optics {
    let falloff = || Some(Falloff::of(|share| 1.0 - share));
    Optics {
        acuity: Acuity { by_distance: falloff(), by_angle: falloff(), ..optics().acuity },
        ..optics()
    }
}

fn dimmed(mut target: Target, visibility: f32, light: f32) -> Target {
    target.visibility = visibility;
    target.light = light;
    target
}

#[test]
fn the_five_factors_multiply_and_the_explanation_names_each() {
    let place = Quat::from_rotation_y(15f32.to_radians()) * Vec3::NEG_Z * 6.0;
    let inspection =
        look(&fading(), &[smoke(1.0, 2.0, 0.5)], &[], &dimmed(marker(7, place), 0.9, 0.8));
    let through_smoke = (-0.5 / 15f32.to_radians().cos()).exp();
    assert_near(inspection.visibility() as f32, 0.9 * 0.8 * through_smoke * 0.6 * 0.75, 1e-3);
    assert_eq!(
        inspection.explain("m", |_| String::new()),
        "in sight, 1 of 1 points, visibility 0.90, light 0.80, concealment 0.60, distance 0.60, angle 0.75"
    );
}

#[test]
fn smoke_dims_by_the_distance_inside_it_counted_once_where_its_shapes_overlap() {
    for_seeds(100, |random| {
        let boxes = Vec::from_iter((0..4).map(|_| {
            Aabb::from_half_extents(
                random.point(1.5) - Vec3::Z * random.between(-1.0, 11.0),
                random.point(2.0).abs() + 0.5,
            )
        }));
        let shapes =
            boxes.iter().map(|bounds| block(bounds.mins.into(), bounds.maxs.into())).collect();
        let is_inside =
            |point: &Vec3| boxes.iter().any(|bounds| bounds.contains_local_point(*point));
        let metres =
            points_along(Vec3::ZERO, IN_FRONT, 1000).filter(is_inside).count() as f32 / 100.0;
        let seen =
            visibility(&optics(), &[Concealment { shapes, density: 0.2 }], &marker(7, IN_FRONT));
        assert_near(seen, (-0.2 * metres).exp(), 0.01);
    });
}

#[test]
fn two_clouds_in_the_same_place_both_count() {
    let clouds = [smoke(2.0, 3.0, 0.5), smoke(2.0, 3.0, 1.0)];
    assert_near(visibility(&optics(), &clouds, &marker(7, IN_FRONT)), (-1.5f32).exp(), 1e-4);
}

#[test]
fn within_the_near_range_darkness_smoke_and_angle_do_not_count() {
    let optics = Optics { cone: optics().cone.with_ranges(4.0, 0.0), ..fading() };
    let seen =
        |place| visibility(&optics, &[smoke(-9.0, 9.0, 5.0)], &dimmed(marker(7, place), 0.5, 0.0));
    assert_near(seen(Vec3::Z * 3.0), 0.5 * 0.8, 1e-4);
    assert_eq!(seen(Vec3::NEG_Z * 4.5), 0.0);
}

#[test]
fn a_target_below_the_least_visibility_is_too_faint_and_one_at_zero_always_is() {
    let explain = |min_visibility, light| {
        let optics = Optics { acuity: Acuity { min_visibility, ..Acuity::default() }, ..optics() };
        look(&optics, &[], &[], &dimmed(marker(7, IN_FRONT), 1.0, light))
            .explain("m", |_| String::new())
    };
    assert_eq!(explain(0.15, 0.15), "in sight, 1 of 1 points, light 0.15");
    assert_eq!(explain(0.15, 0.14), "too faint, light 0.14");
    assert_eq!(explain(0.0, 0.0), "too faint, light 0.00");
}

#[test]
fn visibility_is_the_share_of_the_points_that_a_low_wall_leaves_in_sight() {
    let seen = |top: f32| {
        let wall = block([-5.0, -5.0, -9.5], [5.0, top, -9.4]);
        (look(&optics(), &[], &[wall], &person(7, IN_FRONT)).visibility() * 3.0).round()
    };
    assert_eq!([-1.0, -0.4, 0.4, 1.0].map(seen), [3.0, 2.0, 1.0, 0.0]);
}

#[test]
fn a_target_so_near_that_it_overflows_the_cone_is_fully_visible() {
    let narrow = Optics { cone: Cone::new(40.0, 0.0, 15.0), ..optics() };
    let inspection = look(&narrow, &[], &[], &person(7, Vec3::NEG_Z));
    assert_eq!((inspection.points_in_sight(), inspection.visibility()), (1, 1.0));
}

#[test]
fn a_batch_makes_out_just_the_dimmed_targets_that_an_inspection_does() {
    let mut counts = [0; 2];
    for_seeds(1000, |random| {
        let optics = if random.bool() { fading() } else { optics() };
        let clouds = Vec::from_iter(random.bool().then(|| smoke(2.0, 6.0, random.f32())));
        let light = random.between(0.0, 2.0).min(1.0).powi(4);
        let target = dimmed(person(7, random.place(6.0) - Vec3::Z * 7.0), 1.0, light);
        let is_added = SightBatch::default().add(
            &optics.viewer(ahead(), &clouds),
            &Tracker::default(),
            &target,
        );
        assert_eq!(is_added, visibility(&optics, &clouds, &target) > 0.0);
        counts[usize::from(is_added)] += 1;
    });
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}
