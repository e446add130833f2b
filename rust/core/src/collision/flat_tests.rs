//! Rays and regions among the outlines of a 2D level.

use super::{Aabb, Collider, CollisionCache, Cover, Flat, Occlusion, Shape};
use crate::base::random_testing::{Scatter, assert_near, for_seeds, points_along};
use crate::base::{
    Filter, NodeId, Random, RayCaster, flat_distance, nearest_on_segment, on_plane, turn,
};
use crate::testing::placed;
use glam::{Affine3A, Quat, Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// A polygon round the origin that may be concave, and may run either way round.
fn star(random: &mut Random) -> Vec<Vec2> {
    let step = if random.bool() { TAU } else { -TAU } / 7.0;
    (0..7).map(|index| Vec2::from_angle(step * index as f32) * random.between(1.0, 4.0)).collect()
}

/// Tells by the winding angle.
fn is_inside(ring: &[Vec3], point: Vec3) -> bool {
    let edges = ring.iter().zip(ring.iter().cycle().skip(1));
    let angle =
        |(a, b): (&Vec3, &Vec3)| turn(a - point, b - point).atan2((a - point).dot(b - point));
    edges.map(angle).sum::<f32>().abs() > PI
}

fn distance_to(ring: &[Vec3], point: Vec3) -> f32 {
    let edges = ring.iter().zip(ring.iter().cycle().skip(1));
    edges
        .map(|(&a, &b)| flat_distance(nearest_on_segment(a, b, point), point))
        .fold(f32::MAX, f32::min)
}

/// A wall that is turned and perhaps mirrored, and its corners in the world.
fn random_wall(random: &mut Random) -> (Collider, Vec<Vec3>) {
    let ring = star(random);
    let scale = Vec3::new(if random.bool() { -1.5 } else { 1.0 }, 1.0, 0.8);
    let rotation = Quat::from_rotation_y(random.between(0.0, TAU));
    let placement = Affine3A::from_scale_rotation_translation(scale, rotation, random.place(2.0));
    let corners = ring.iter().map(|&at| placement.transform_point3(on_plane(at))).collect();
    (placed(Shape::Flat(Flat::new(Cover::Wall, [ring]).unwrap()), placement), corners)
}

fn square(cover: Cover, left: f32) -> Flat {
    let ring = [(0.0, -1.0), (1.0, -1.0), (1.0, 1.0), (0.0, 1.0)];
    Flat::new(cover, [ring.map(|(x, y)| Vec2::new(left + x, y)).to_vec()]).unwrap()
}

#[test]
fn a_ray_stops_where_it_first_enters_an_outline() {
    for_seeds(300, |random| {
        let (wall, ring) = random_wall(random);
        let (from, to) = (random.place(1.0).normalize() * 12.0, random.place(6.0));
        let hit = wall.cast(from, to);
        let end = hit.map_or(to, |hit| hit.position);
        for point in points_along(from, end, 100) {
            assert!(!is_inside(&ring, point) || distance_to(&ring, point) < 1e-3);
        }
        if let Some(hit) = hit {
            assert_near(distance_to(&ring, hit.position), 0.0, 1e-3);
            assert!(hit.normal.dot(to - from) < 0.0 && hit.normal.y == 0.0);
        }
    });
}

#[test]
fn the_part_of_an_outline_in_a_region_has_the_area_that_sampling_finds() {
    for_seeds(40, |random| {
        let (wall, ring) = random_wall(random);
        let region = Aabb::from_half_extents(random.place(3.0), Vec3::splat(2.5));
        let mut area = 0.0;
        wall.for_each_ring(&region, |part| {
            let fan = part.windows(2).map(|pair| turn(pair[0] - part[0], pair[1] - part[0]));
            area += fan.sum::<f32>() / 2.0;
        });
        let cell = |index: u32| Vec2::new((index % 100) as f32, (index / 100) as f32) + 0.5;
        let samples =
            (0..10_000).map(|index| region.mins.with_y(0.0) + on_plane(cell(index) * 0.05));
        let inside = samples.filter(|&point| is_inside(&ring, point)).count();
        assert_near(area, inside as f32 * 0.05 * 0.05, 0.15);
    });
}

#[test]
fn the_ring_round_a_capsule_holds_it_and_stands_out_by_a_quarter_pixel_at_most() {
    for (radius, half_length) in [(1.0, 0.0), (10.0, 0.0), (16.0, 20.0), (300.0, 5.0)] {
        let ring = Vec::from_iter(Flat::rounded(radius, half_length).into_iter().map(on_plane));
        for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            for point in points_along(a, b, 10) {
                let on_axis = Vec3::Z * point.z.clamp(-half_length, half_length);
                let excess = point.distance(on_axis) - radius;
                assert!((-1e-3..0.251).contains(&excess), "{excess} beyond {radius}");
            }
        }
    }
}

#[test]
fn floors_and_extents_block_no_ray() {
    let covers = [Cover::Floor { growth: 0.0 }, Cover::Extent, Cover::Wall];
    let is_hit = covers.map(|cover| {
        let cache = CollisionCache::from_iter([placed(
            Shape::Flat(square(cover, 1.0)),
            Affine3A::IDENTITY,
        )]);
        (&cache).cast(Vec3::ZERO, Vec3::X * 5.0, Filter::ALL).is_some()
    });
    assert_eq!(is_hit, [false, false, true]);
}

#[test]
fn a_one_way_platform_is_passed_on_request_and_a_turned_one_is_left_to_the_engine() {
    let verdict = |angle: f32, passes_one_way| {
        let platform = Shape::Flat(square(Cover::Wall, -0.5).one_way(true));
        let cache = CollisionCache::from_iter([placed(platform, Affine3A::from_rotation_y(angle))]);
        cache.occlusion(Vec3::Z * -5.0, Vec3::Z * 5.0, Filter { passes_one_way, ..Filter::ALL })
    };
    assert_eq!(verdict(0.0, false), Occlusion::Blocked(NodeId(1)));
    assert_eq!(verdict(0.0, true), Occlusion::Clear);
    assert_eq!(verdict(PI, true), Occlusion::AskTheEngine);
}

#[test]
fn a_ray_that_starts_inside_a_row_of_tiles_is_left_to_the_engine() {
    let tiles =
        [0.0, 1.0].map(|left| placed(Shape::Flat(square(Cover::Wall, left)), Affine3A::IDENTITY));
    let cache = CollisionCache::from_iter(tiles);
    let from = |x: f32| cache.occlusion(Vec3::X * x, Vec3::X * 5.0, Filter::ALL);
    assert_eq!([0.5, -0.5].map(from), [Occlusion::AskTheEngine, Occlusion::Blocked(NodeId(1))]);
}

#[test]
fn rings_without_two_finite_points_make_no_shape() {
    for ring in [vec![], vec![Vec2::ONE; 3], vec![Vec2::ZERO, Vec2::X, Vec2::NAN]] {
        assert!(Flat::new(Cover::Wall, [ring]).is_none());
    }
    assert!(Flat::new(Cover::Wall, [vec![], vec![Vec2::ZERO, Vec2::X]]).is_some());
}
