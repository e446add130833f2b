use super::Volume;
use crate::base::random_testing::points_along;
use crate::base::{flat_distance, nearest_on_segment, on_plane};
use crate::collision::{Cover, Flat, Paint, Shape};
use crate::nav::mesh::{BakeSettings, FloorSource, NavMesh, Plane, Terrain};
use crate::nav::query::{MeshQuery, PathStatus};
use crate::nav::testing::{bake, path};
use crate::testing::{placed, point, seeded};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;

const SLACK: f32 = 4e-3;

fn rectangle(low: Vec2, high: Vec2) -> Vec<Vec2> {
    vec![low, Vec2::new(high.x, low.y), high, Vec2::new(low.x, high.y)]
}

fn mesh_of(
    parts: Vec<(Cover, Vec<Vec2>)>,
    radius: f32,
    floor: FloorSource,
    volumes: &[Volume],
) -> NavMesh {
    let shapes = parts.into_iter().filter_map(|(cover, ring)| Flat::new(cover, [ring]));
    let colliders = shapes.map(|flat| placed(Shape::Flat(flat), Affine3A::IDENTITY)).collect();
    let plane = Plane { floor, paint: Some(1) };
    bake(BakeSettings::flat(radius, 8.0, 1, plane), colliders, volumes).0
}

fn among(walls: &[Vec<Vec2>], radius: f32, volumes: &[Volume]) -> NavMesh {
    let parts = walls.iter().map(|ring| (Cover::Wall, ring.clone())).collect();
    mesh_of(parts, radius, FloorSource::Everywhere, volumes)
}

fn clearance(walls: &[Vec<Vec2>], at: Vec3) -> f32 {
    let from_wall = |ring: &Vec<Vec2>| {
        let edges = || ring.iter().zip(ring.iter().cycle().skip(1));
        let is_inside = edges().all(|(&a, &b)| (b - a).perp_dot(at.xz() - a) > 0.0);
        let gap = |(&a, &b)| flat_distance(nearest_on_segment(on_plane(a), on_plane(b), at), at);
        if is_inside { 0.0 } else { edges().map(gap).fold(f32::MAX, f32::min) }
    };
    walls.iter().map(from_wall).fold(f32::MAX, f32::min)
}

fn terrain_at(mesh: &NavMesh, at: Vec3) -> Option<Terrain> {
    let location = mesh.locate(at, 1e-4, 1.0, 1.0)?;
    MeshQuery::new(mesh).terrain(location.polygon).cloned()
}

/// Cells of a grid, turned boxes, circles and lines.
fn wall() -> impl Strategy<Value = Vec<Vec2>> {
    (0..5, point(9.0), 0.05f32..3.0, 0.05f32..3.0).prop_map(|(kind, at, width, depth)| {
        let place = |ring: Vec<Vec2>| {
            ring.into_iter().map(|corner| at.xz() + Vec2::from_angle(at.y).rotate(corner)).collect()
        };
        match kind {
            0 => place(rectangle(Vec2::ZERO, Vec2::new(width, depth))),
            1 => place(Flat::rounded(width / 2.0, 0.0)),
            2 => place(vec![Vec2::ZERO, Vec2::new(width, depth) * 2.0]),
            _ => rectangle(at.xz().floor(), at.xz().floor() + 1.0),
        }
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_mesh_is_what_is_clear_of_the_walls_and_paths_keep_to_it(
        walls in prop::collection::vec(wall(), 0..90),
        radius in 0.05f32..0.7,
        boxes in prop::collection::vec((point(9.0), 0.3f32..4.0), 0..5),
        samples in prop::collection::vec(point(12.0), 200),
    ) {
        let volumes = Vec::from_iter(boxes.iter().zip(2..).map(|(&(at, size), rank)| Volume {
            transform: Affine3A::from_scale_rotation_translation(Vec3::splat(size), Quat::from_rotation_y(at.y), at.with_y(0.0)),
            terrain: Terrain { travel: rank as f32, ..Terrain::default() },
            priority: rank,
        }));
        let mesh = among(&walls, radius, &volumes);
        let samples = Vec::from_iter(samples.iter().map(|at| at.with_y(0.0)));
        for &at in &samples {
            let (room, terrain) = (clearance(&walls, at), terrain_at(&mesh, at));
            prop_assert!(if terrain.is_some() { room > radius - SLACK } else { room < 1.09 * radius + SLACK }, "{at} has {room}");
            let depths = volumes.iter().map(|volume| 1.0 - volume.transform.inverse().transform_point3(at).abs().max_element());
            if let Some(terrain) = terrain.filter(|_| depths.clone().all(|depth| depth.abs() > SLACK)) {
                let top = depths.zip(&volumes).rfind(|(depth, _)| *depth > 0.0);
                prop_assert_eq!(terrain.travel, top.map_or(1.0, |(_, volume)| volume.terrain.travel));
            }
        }
        let least_room = |from: Vec3, to: Vec3| {
            (0..=60).map(|step| clearance(&walls, from.lerp(to, step as f32 / 60.0))).fold(f32::MAX, f32::min)
        };
        for pair in samples.chunks(2).take(12) {
            let way = path(&mesh, pair[0].into(), pair[1].into());
            prop_assert!(way.points.windows(2).all(|leg| least_room(leg[0], leg[1]) > radius - SLACK), "{:?}", way.points);
            let is_open = least_room(pair[0], pair[1]) > 1.09 * radius + pair[0].distance(pair[1]) / 120.0;
            prop_assert!(!is_open || way.status == PathStatus::Complete);
        }
    }

    #[test]
    fn a_gap_between_two_corners_is_exact_at_any_angle(bearing in 0.0f32..1.57, turn in 0.0f32..6.3, at in point(4.0)) {
        let place = |ring: Vec<Vec2>| Vec::from_iter(ring.into_iter().map(|corner| at.xz() + Vec2::from_angle(turn).rotate(corner)));
        let across = Vec2::from_angle(bearing);
        let walls = [rectangle(Vec2::splat(-99.0), Vec2::ZERO), rectangle(across, Vec2::splat(99.0))].map(place);
        let ends = place(vec![Vec2::new(-4.0, 4.0), Vec2::new(4.0, -4.0)]);
        for (radius, status) in [(0.485, PathStatus::Complete), (0.505, PathStatus::Unreachable)] {
            let way = path(&among(&walls, radius, &[]), on_plane(ends[0]).into(), on_plane(ends[1]).into());
            prop_assert_eq!(way.status, status);
        }
    }
}

#[test]
fn a_line_that_leaves_its_tile_and_crosses_a_box_is_a_wall_from_end_to_end() {
    let ends = [Vec2::new(8.511215, 0.574005), Vec2::new(4.455804, 6.9823093)];
    let mesh =
        among(&[ends.to_vec(), rectangle(Vec2::new(5.0, 6.0), Vec2::new(6.0, 7.0))], 0.09, &[]);
    for point in points_along(on_plane(ends[0]), on_plane(ends[1]), 100) {
        assert_eq!(terrain_at(&mesh, point), None, "{point}");
    }
}

#[test]
fn floors_are_joined_over_cracks_and_then_shrunk() {
    let cell = |x: i32| rectangle(Vec2::new(x as f32, 0.0), Vec2::new(x as f32 + 0.99, 1.0));
    let cells = || (-12..12).map(|x| (Cover::Floor { growth: 0.0 }, cell(x))).collect();
    let mesh = mesh_of(cells(), 0.47, FloorSource::Navigation, &[]);
    assert_eq!(path(&mesh, [-11.0, 0.0, 0.5], [11.0, 0.0, 0.5]).points.len(), 2);
    let is_ground = [0.46, 0.48, 0.52, 0.54].map(|z| terrain_at(&mesh, Vec3::Z * z).is_some());
    assert_eq!(is_ground, [false, true, true, false]);
    assert_eq!(mesh_of(cells(), 0.51, FloorSource::Navigation, &[]).polygon_count(), 0);
}

#[test]
fn the_top_paint_of_the_chosen_source_counts() {
    let paint = |source, rank, travel: f32| {
        let ring = rectangle(Vec2::splat(-travel), Vec2::splat(travel));
        (Cover::Paint(Paint { source, rank, kind: "".into(), travel }), ring)
    };
    let parts = vec![paint(1, 5, 2.0), paint(1, 0, 4.0), paint(2, 9, 6.0)];
    let mesh = mesh_of(parts, 0.4, FloorSource::Everywhere, &[]);
    let costs =
        [1.0, 3.0, 5.0].map(|x| terrain_at(&mesh, Vec3::X * x).map(|terrain| terrain.travel));
    assert_eq!(costs, [2.0, 4.0, 1.0].map(Some));
}

#[test]
fn a_ring_that_crosses_itself_is_solid_in_both_halves() {
    let bow_tie = [(-4.0, -2.0), (4.0, 2.0), (4.0, -2.0), (-4.0, 2.0)].map(Vec2::from).to_vec();
    let mesh = among(&[bow_tie], 0.4, &[]);
    let is_ground = [Vec3::X * 3.0, Vec3::X * -3.0, Vec3::ZERO, Vec3::Z * 1.5];
    assert_eq!(is_ground.map(|at| terrain_at(&mesh, at).is_some()), [false, false, false, true]);
}
