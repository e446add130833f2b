//! How bright 3D lights make a point.

use crate::base::random_testing::{Scatter, assert_near, for_seeds, points_along};
use crate::perception::{Beam, Light, SkyGradient, brightness};
use glam::{Quat, Vec3};

#[test]
fn a_lamp_fades_steadily_to_nothing_at_its_range_alike_in_all_directions() {
    for_seeds(50, |random| {
        let (range, position) = (random.between(1.0, 20.0), random.point(9.0));
        let beam = Beam::Omni { range, decay: random.between(0.0, 2.0) };
        let lamp = Light { position, direction: random.direction(), energy: 1.5, beam };
        let [one, other] = [(); 2].map(|()| {
            let way = random.direction() * range;
            let points = points_along(position + way * 0.1, position + way * 1.01, 20);
            Vec::from_iter(points.map(|point| lamp.level_at(point)))
        });
        assert!(one.is_sorted_by(|near, far| near > far) && one[20] == 0.0, "{one:?}");
        one.iter()
            .zip(other)
            .for_each(|(&level, other)| assert_near(other, level, 1e-3 * (1.0 + level)));
    });
}

#[test]
fn a_spot_is_as_bright_as_a_lamp_on_its_axis_and_dark_beyond_its_angle() {
    for_seeds(50, |random| {
        let (angle, direction) = (random.between(10.0, 80.0), random.direction());
        let light = |beam| Light { position: Vec3::ONE, direction, energy: 1.0, beam };
        let spot = light(Beam::Spot {
            range: 9.0,
            decay: 1.0,
            angle,
            angle_decay: random.between(0.3, 1.0),
        });
        let aside = |share: f32| {
            let turn = Quat::from_axis_angle(
                direction.any_orthonormal_vector(),
                (angle * share).to_radians(),
            );
            Vec3::ONE + turn * direction * 4.0
        };
        let levels = [0.0, 0.5, 0.95, 1.01, 2.0].map(|share| spot.level_at(aside(share)));
        assert_near(
            levels[0],
            light(Beam::Omni { range: 9.0, decay: 1.0 }).level_at(aside(0.0)),
            1e-4,
        );
        assert!(
            levels[..4].is_sorted_by(|inner, outer| inner > outer) && levels[3..] == [0.0; 2],
            "{levels:?}"
        );
    });
}

#[test]
fn the_sun_is_as_bright_everywhere_and_its_shadow_rays_are_parallel() {
    let direction = Vec3::new(0.6, -0.8, 0.0);
    let sun = Light { position: Vec3::ZERO, direction, energy: 0.7, beam: Beam::Sun };
    for point in [Vec3::ZERO, Vec3::new(500.0, 30.0, -900.0)] {
        let (heading, length) = (point - sun.source_for(point)).normalize_and_length();
        assert!(heading.abs_diff_eq(direction, 1e-5) && length > 100.0);
        assert_eq!(sun.level_at(point), 0.7);
    }
}

#[test]
fn a_point_at_the_lamp_itself_is_fully_lit() {
    let spot = Beam::Spot { range: 5.0, decay: 1.0, angle: 45.0, angle_decay: 1.0 };
    let light = |beam| Light { position: Vec3::ONE, direction: Vec3::X, energy: 1.0, beam };
    assert_eq!(
        brightness(Vec3::splat(light(Beam::Omni { range: 5.0, decay: 1.0 }).level_at(Vec3::ONE))),
        1.0
    );
    assert_eq!(brightness(Vec3::splat(light(spot).level_at(Vec3::ONE + Vec3::X * 1e-3))), 1.0);
}

#[test]
fn colours_count_by_their_luminance_and_a_channel_saturates() {
    for (colour, luminance) in [(Vec3::X, 0.2126), (Vec3::Y, 0.7152), (Vec3::Z, 0.0722)] {
        assert_near(brightness(colour), luminance, 1e-5);
        assert_eq!(brightness(colour * 50.0), brightness(colour));
    }
    assert_eq!([0.1, -3.0, f32::NAN].map(|grey| brightness(Vec3::splat(grey))), [0.1, 0.0, 0.0]);
}

#[test]
fn the_mean_of_a_sky_is_that_of_many_directions() {
    for_seeds(10, |random| {
        let curve = random.between(0.02, 2.0);
        let gradient = SkyGradient { horizon: Vec3::X, pole: Vec3::Z, curve };
        let color_toward = |direction: Vec3| {
            gradient.pole.lerp(gradient.horizon, (1.0 - direction.y.abs()).powf(0.6 / curve))
        };
        // Heights are spread evenly over a sphere, so a direction can be drawn by its height.
        let directions = (0..1000).map(|step| Vec3::Y * (step as f32 + 0.5) / 1000.0);
        let sampled = directions.map(color_toward).sum::<Vec3>() / 1000.0;
        assert!(gradient.mean().abs_diff_eq(sampled, 1e-3), "{curve}");
    });
}
