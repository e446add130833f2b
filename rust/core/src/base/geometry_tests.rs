//! Compares the segment and polygon formulas with dense sampling.

use super::random_testing::{Scatter, assert_near, for_seeds, points_along};
use super::{crossing_on, cut, flat_distance, nearest_on_segment, trim, turn, way_across};
use glam::{Quat, Vec3};

fn area(corners: &[Vec3]) -> f32 {
    corners.windows(2).map(|pair| turn(pair[0] - corners[0], pair[1] - corners[0]) / 2.0).sum()
}

#[test]
fn no_point_of_a_segment_is_nearer_from_above_than_the_nearest() {
    for_seeds(200, |random| {
        let [a, b, point] = [(); 3].map(|()| random.point(10.0));
        let nearest = nearest_on_segment(a, b, point);
        let sampled = points_along(a, b, 500).map(|on| flat_distance(on, point));
        assert!(flat_distance(nearest, point) <= sampled.fold(f32::MAX, f32::min) + 1e-4);
        assert_near(a.distance(nearest) + nearest.distance(b), a.distance(b), 1e-3);
    });
}

#[test]
fn no_point_of_a_segment_gives_a_shorter_way_across_it() {
    for_seeds(200, |random| {
        let [a, b, from, to] = [(); 4].map(|()| random.place(10.0));
        let length_by = |on: Vec3| from.distance(on) + on.distance(to);
        let sampled = points_along(a, b, 500).map(length_by).fold(f32::MAX, f32::min);
        assert_near(length_by(way_across(a, b, from, to)), sampled, 0.05);
        assert!(length_by(way_across(a, b, from, to)) <= sampled + 1e-3);
    });
}

#[test]
fn a_line_crosses_a_segment_where_it_meets_it_or_else_at_the_nearer_end() {
    let (a, b) = (Vec3::ZERO, Vec3::new(4.0, 2.0, 0.0));
    let crossing = |x: f32| crossing_on(a, b, Vec3::new(x, 0.0, -1.0), Vec3::new(x, 0.0, 1.0));
    assert_eq!([-3.0, 1.0, 9.0].map(crossing), [a, Vec3::new(1.0, 0.5, 0.0), b]);
}

#[test]
fn segments_without_length_and_parallel_lines_give_a_point_of_the_segment() {
    let (a, from, to) = (Vec3::ONE, Vec3::Z * 5.0, Vec3::new(3.0, 0.0, 5.0));
    assert_eq!(nearest_on_segment(a, a, from), a);
    assert_eq!(way_across(a, a, from, to), a);
    assert_eq!(crossing_on(a, a, from, to), a);
    assert_eq!(crossing_on(a, a + Vec3::X, from, to), a);
}

#[test]
fn the_two_sides_of_a_cut_add_up_to_the_polygon() {
    for_seeds(200, |random| {
        let count = random.u8(3..9);
        let angle = -std::f32::consts::TAU / f32::from(count);
        let corner = |index| Quat::from_rotation_y(angle * f32::from(index)) * Vec3::X * 3.0;
        let polygon = Vec::from_iter((0..count).map(corner));
        let (normal, origin) = (random.direction(), random.place(3.0));
        let depth = |point: Vec3| (point - origin).dot(normal);
        let (front, back) = (cut(&polygon, depth), cut(&polygon, |point| -depth(point)));
        assert_near(area(&front) + area(&back), area(&polygon), 1e-3);
        assert!(front.iter().all(|&corner| depth(corner) > -1e-4));
        assert!(back.iter().all(|&corner| depth(corner) < 1e-4));
    });
}

#[test]
fn a_segment_no_longer_than_its_two_margins_is_trimmed_away() {
    let trimmed = |length: f32| trim(Vec3::ZERO, Vec3::Y * length, 0.5);
    assert_eq!([0.0, 1.0, f32::NAN].map(trimmed), [None; 3]);
    assert_eq!(trimmed(4.0), Some((Vec3::Y * 0.5, Vec3::Y * 3.5)));
}
