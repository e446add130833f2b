use super::*;
use crate::testing::{placed, point, seeded};
use glam::{Affine3A, Quat, Vec3};
use parry3d::query::PointQuery;
use parry3d::shape::Triangle;
use proptest::prelude::*;

const RADIUS: f32 = 0.3;
/// The triangles of a round shape lie up to this far inside it.
const FACETING: f32 = 0.05;

fn shape_of_kind(kind: usize) -> Shape {
    let corners =
        [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::Z, Vec3::NEG_ONE].map(|corner| corner * 2.0);
    match kind {
        0 => Shape::Box { half_size: Vec3::new(2.0, 0.01, 1.0) },
        1 => Shape::Sphere { radius: 1.0 },
        2 => Shape::Capsule { radius: 0.7, height: 3.0 },
        3 => Shape::Cylinder { radius: 1.0, height: 2.0 },
        4 => Shape::Hull(Hull::new(&corners).unwrap()),
        _ => Shape::Mesh(Mesh::new([[corners[0], corners[2], corners[4]]], false).unwrap()),
    }
}

fn distance_to_triangles(collider: &Collider, point: Vec3) -> f32 {
    let mut least = f32::INFINITY;
    collider.for_each_triangle(&collider.bounds().unwrap(), |[a, b, c]| {
        least = least.min(Triangle::new(a, b, c).distance_to_local_point(point, true));
    });
    least
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_ball_stops_at_a_shape_and_never_enters_it(
        kind in 0..6usize,
        turn in point(3.0),
        stretch in 0.5..1.5f32,
        way in point(1.0),
        aim in point(1.5),
    ) {
        let scale = Vec3::new(1.0, stretch, 1.0);
        let transform =
            Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(turn), Vec3::ZERO);
        let collider = placed(shape_of_kind(kind), transform);
        let motion = way.normalize_or(Vec3::Y) * 16.0;
        let start = aim - motion / 2.0;
        let cache = CollisionCache::from_iter([collider.clone()]);
        let hit = cache.sweep_ball(start, RADIUS, motion, 1);
        let way = motion * hit.map_or(1.0, |hit| hit.share);
        for step in 0..=100 {
            let distance = distance_to_triangles(&collider, start + way * step as f32 / 100.0);
            prop_assert!(distance > 0.95 * RADIUS, "{distance} at step {step}");
        }
        if let Some(hit) = hit {
            prop_assert!(distance_to_triangles(&collider, start + way) < 1.1 * RADIUS + FACETING);
            prop_assert!(hit.normal.dot(motion) < 0.0);
        }
        prop_assert!(cache.sweep_ball(start, RADIUS, motion, 2).is_none());
    }
}
