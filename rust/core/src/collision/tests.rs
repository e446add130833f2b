use super::cache::{CollisionCache, Occlusion};
use super::collider::Collider;
use super::height_map::HeightMap;
use super::hull::Hull;
use super::mesh::Mesh;
use super::shape::Shape;
use super::{Aabb, BoundingVolume};
use crate::base::{Filter, NodeId, RayCaster, RayHit};
use crate::testing::{placed, point, seeded};
use glam::{Affine3A, Quat, Vec3};
use parry3d::query::{Ray, RayCast};
use parry3d::shape::ConvexPolyhedron;
use proptest::prelude::*;

fn occlusion(shape: Shape, transform: Affine3A, from: Vec3, to: Vec3) -> Occlusion {
    CollisionCache::from_iter([placed(shape, transform)]).occlusion(from, to, Filter::ALL)
}

const BLOCKED: Occlusion = Occlusion::Blocked(NodeId(1));

#[test]
fn convex_shapes_are_not_hit_from_inside() {
    let corners = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_ONE];
    let shapes = || {
        [
            Shape::Box { half_size: Vec3::ONE },
            Shape::Sphere { radius: 1.0 },
            Shape::Capsule { radius: 1.0, height: 3.0 },
            Shape::Cylinder { radius: 1.0, height: 3.0 },
            Shape::Hull(Hull::new(&corners).unwrap()),
        ]
    };
    let (inside, outside) = (Vec3::splat(0.01), Vec3::new(9.0, 1.0, 2.0));
    for (outward, inward) in shapes().into_iter().zip(shapes()) {
        assert_eq!(occlusion(outward, Affine3A::IDENTITY, inside, outside), Occlusion::Clear);
        assert_eq!(occlusion(inward, Affine3A::IDENTITY, outside, inside), BLOCKED);
    }
}

#[test]
fn a_one_sided_mesh_blocks_from_its_front_only() {
    let facing_z =
        || Shape::Mesh(Mesh::new([[Vec3::NEG_ONE.with_z(0.0), Vec3::X, Vec3::Y]], false).unwrap());
    assert_eq!(occlusion(facing_z(), Affine3A::IDENTITY, Vec3::Z, Vec3::NEG_Z), BLOCKED);
    assert_eq!(occlusion(facing_z(), Affine3A::IDENTITY, Vec3::NEG_Z, Vec3::Z), Occlusion::Clear);
}

#[test]
fn what_the_engines_disagree_on_is_left_to_them() {
    let stretched = Affine3A::from_scale(Vec3::new(1.0, 3.0, 1.0));
    let (left, right) = (Vec3::X * -5.0, Vec3::X * 5.0);
    assert_eq!(
        occlusion(Shape::Sphere { radius: 1.0 }, stretched, left, right),
        Occlusion::AskTheEngine
    );
    assert_eq!(occlusion(Shape::Box { half_size: Vec3::ONE }, stretched, left, right), BLOCKED);
    let floor = || Shape::Boundary { normal: Vec3::Y, distance: -1.0 };
    assert_eq!(occlusion(floor(), Affine3A::IDENTITY, left, right), Occlusion::Clear);
    assert_eq!(
        occlusion(floor(), Affine3A::IDENTITY, left, right.with_y(-2.0)),
        Occlusion::AskTheEngine
    );
}

#[test]
fn degenerate_shapes_are_refused() {
    assert!(Hull::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::new(1.0, 1.0, 0.0)]).is_none());
    assert!(Hull::new(&[Vec3::ZERO; 5]).is_none());
    assert!(
        Mesh::new([[Vec3::ZERO, Vec3::X, Vec3::X], [Vec3::NAN, Vec3::X, Vec3::Y]], true).is_none()
    );
    assert!(HeightMap::new(0, Box::new([])).is_none());
}

#[test]
fn a_large_mesh_is_left_to_the_engine_until_its_tree_is_built() {
    let strip = (0..5000).map(|x| {
        [Vec3::NEG_ONE.with_z(0.0), Vec3::X, Vec3::Y].map(|corner| corner + Vec3::X * x as f32)
    });
    let cache = CollisionCache::from_iter([placed(
        Shape::Mesh(Mesh::new(strip, true).unwrap()),
        Affine3A::IDENTITY,
    )]);
    let ask = || cache.occlusion(Vec3::Z, Vec3::NEG_Z, Filter::ALL);
    assert_eq!(ask(), Occlusion::AskTheEngine);
    crate::base::join_all();
    // Without threads, only a bake builds it.
    assert_eq!(ask(), if cfg!(feature = "threads") { BLOCKED } else { Occlusion::AskTheEngine });
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_flat_hull_is_hit_within_its_outline(turn in point(3.0), size in 0.1f32..2000.0, at in point(1.5)) {
        let place = |x: f32, y: f32, z: f32| Quat::from_scaled_axis(turn) * Vec3::new(x, y, z) * size;
        let corners = [(-1.0, -1.0), (1.0, -1.0), (0.0, 0.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, z)| place(x, 0.0, z));
        let hull = Hull::new(&corners).or_else(|| Hull::flat(&corners)).unwrap();
        let hit = hull.cast(place(at.x, 1.0, at.z), place(at.x, -1.0, at.z));
        let reach = at.x.abs().max(at.z.abs());
        prop_assume!((reach - 1.0).abs() > 1e-3);
        prop_assert_eq!(hit.map(|hit| (hit.share * 100.0).round()), (reach < 1.0).then_some(50.0));
    }

    #[test]
    fn an_edit_of_heights_or_triangles_is_boxed_tightly(cell in 0..1024usize, rise in 0.1f32..3.0) {
        let map = |edited: Option<usize>| {
            let heights: Vec<f32> = (0..1024).map(|index| if Some(index) == edited { rise } else { 0.0 }).collect();
            placed(Shape::HeightMap(HeightMap::new(32, Box::new(heights)).unwrap()), Affine3A::IDENTITY)
        };
        let triangles = |map: &Collider| {
            let mut all = Vec::new();
            map.for_each_triangle(&map.bounds().unwrap(), |triangle| all.push(triangle));
            all
        };
        let mesh = |map: &Collider| placed(Shape::Mesh(Mesh::new(triangles(map), false).unwrap()), Affine3A::IDENTITY);
        let (old, new) = (map(None), map(Some(cell)));
        prop_assert_eq!([map(None).edit_since(&old), mesh(&old).edit_since(&mesh(&old))], [Some(None); 2]);
        let edits = [new.edit_since(&old), mesh(&new).edit_since(&mesh(&old))].map(|edit| edit.unwrap().unwrap());
        prop_assert!(edits[0].extents().x <= 2.0 && edits.iter().all(|edit| edit.extents().z <= 2.0));
        for (_, changed) in triangles(&old).into_iter().zip(triangles(&new)).filter(|(a, b)| a != b) {
            prop_assert!(edits.iter().all(|edit| edit.loosened(1e-4).contains(&Aabb::from_points(changed))));
        }
    }

    #[test]
    fn the_tree_finds_what_a_scan_finds_while_boxes_come_move_and_go(
        edits in prop::collection::vec((0..4u8, point(15.0), point(3.0), point(20.0), point(20.0)), 1..120),
    ) {
        let (mut cache, mut keys) = (CollisionCache::default(), Vec::new());
        for (index, (action, at, turn, from, to)) in edits.into_iter().enumerate() {
            let transform = Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn), at);
            let collider = placed(Shape::Box { half_size: turn.abs() + 0.1 }, transform);
            let chosen = index % keys.len().max(1);
            match action {
                0 if !keys.is_empty() => cache.remove(keys.swap_remove(chosen)),
                1 if !keys.is_empty() => keys[chosen] = cache.replace(keys[chosen], collider),
                _ => keys.push(cache.insert(collider)),
            }
            cache.tidy();
            let distance = |hit: RayHit| hit.position.distance(from);
            let nearest = keys.iter().filter_map(|&key| cache.get(key).cast(from, to)).map(distance).reduce(f32::min);
            prop_assert_eq!((&cache).cast(from, to, Filter::ALL).map(distance), nearest);
            prop_assert_eq!(cache.occlusion(from, to, Filter::ALL) == Occlusion::Clear, nearest.is_none());
        }
    }

    #[test]
    fn a_hull_is_hit_where_parry_hits_it(points in prop::collection::vec(point(2.0), 8..30), from in point(1.0), to in point(2.0)) {
        let from = from.normalize_or(Vec3::X) * 6.0;
        let theirs = ConvexPolyhedron::from_convex_hull(&points).unwrap().cast_local_ray(&Ray::new(from, to - from), 1.0, true);
        let ours = Hull::new(&points).unwrap().cast(from, to).map(|hit| hit.share);
        prop_assert!((ours.unwrap_or(1.0) - theirs.unwrap_or(1.0)).abs() < 1e-2, "{:?} {:?}", ours, theirs);
    }

    #[test]
    fn a_height_map_is_hit_where_its_triangles_are(heights in prop::collection::vec(-2.0f32..2.0, 63), from in point(7.0), to in point(7.0)) {
        let corner = |x: usize, z: usize| Vec3::new(x as f32 - 4.0, heights[z * 9 + x], z as f32 - 3.0);
        let triangles = (0..48).flat_map(|cell| {
            let (x, z) = (cell % 8, cell / 8);
            [[corner(x, z), corner(x + 1, z), corner(x, z + 1)], [corner(x + 1, z), corner(x + 1, z + 1), corner(x, z + 1)]]
        });
        let expected = Mesh::new(triangles, true).unwrap().cast(from, to).map_or(2.0, |hit| hit.share);
        let found = HeightMap::new(9, Box::new(heights.clone())).unwrap().cast(from, to).map_or(2.0, |hit| hit.share);
        prop_assert!((found - expected).abs() < 1e-4);
    }
}
