//! What the 2D and the 3D levels share: their terrains, their bake and their zones.

use super::choices::Choices;
use crate::base::{NodeId, Random, flat_distance, on_plane};
use crate::collision::CollisionCache;
use crate::nav::bake::{TileJob, Volume};
use crate::nav::mesh::{BakeSettings, NavMesh, SavedBake, Terrain, Zone, ZoneRole, save_meshes};
use glam::{Affine3A, Quat, Vec2, Vec3};

/// Metres from the origin to the sides of the four tiles that are baked.
pub(super) const EXTENT: f32 = 8.0;

/// The same points of the baked square for every level.
pub(super) fn samples(count: usize) -> impl Iterator<Item = Vec3> {
    let mut random = Random::with_seed(1);
    (0..count).map(move |_| on_plane(Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0) * EXTENT)
}

/// A turned box that lies over those of a lower `priority`.
pub(super) fn choose_volume(choices: &mut Choices, priority: usize) -> Volume {
    let half_size = on_plane(choices.size(0.5, 8.0) / 2.0).with_y(2.0);
    let (turn, origin) = (Quat::from_rotation_y(choices.angle()), on_plane(choices.place(EXTENT)));
    Volume {
        transform: Affine3A::from_scale_rotation_translation(half_size, turn, origin),
        terrain: Terrain { travel: choices.one_of(&[2.0, 3.0, 0.5]), ..Terrain::default() },
        priority: priority as i64,
    }
}

/// Metres from a point to the nearest side of a volume, seen from above; negative outside.
pub(super) fn depth_in(volume: &Volume, point: Vec3) -> f32 {
    let inside = 1.0 - volume.transform.inverse().transform_point3(point).abs();
    let axes = volume.transform.matrix3;
    (inside.x * axes.x_axis.length()).min(inside.z * axes.z_axis.length())
}

/// Bakes the four tiles. Panics if one fails, or does not load again once it is saved.
pub(super) fn bake(settings: BakeSettings, cache: &CollisionCache, volumes: &[Volume]) -> NavMesh {
    let mut mesh = NavMesh::default();
    mesh.reset(settings);
    for key in settings.tiles_around(Vec3::ZERO, EXTENT / 2.0).keys() {
        let tile = TileJob::new(key, settings, cache, volumes.iter()).bake();
        assert_eq!(tile.problem, None, "{key:?}");
        mesh.install(tile);
    }
    let saved = SavedBake::read(Box::new(save_meshes([&mesh], Vec::new()))).expect("its own bake");
    for (key, recipe) in saved.recipes() {
        assert!(saved.tile(key, &settings, || recipe).is_ok(), "{key:?} does not load");
    }
    mesh
}

/// The area of the polygons, and the length of the edges that lead nowhere.
pub(super) fn measure(mesh: &NavMesh) -> Vec2 {
    let of_polygon = |index: u32| {
        let outline = &mesh.polygon(index).outline;
        let portals = mesh.exits(index).iter().map(|exit| mesh.portal(exit.portal));
        let open: f32 = portals.map(|portal| flat_distance(portal.left, portal.right)).sum();
        let perimeter: f32 = outline.edges().map(|(a, b)| flat_distance(a, b)).sum();
        Vec2::new(outline.area(), perimeter - open)
    };
    mesh.polygon_numbers().map(of_polygon).sum()
}

/// Cutting polygons up must neither lose ground nor put walls between the pieces. Rounding may
/// close a hairline of ground, whose walls go with it.
pub(super) fn assert_same_ground(before: Vec2, after: Vec2, cause: &str) {
    let is_same = (after.x - before.x).abs() < 0.05 && after.y < before.y + 0.2;
    assert!(is_same, "{cause} turned an area and a length of walls of {before} into {after}");
}

/// The zones of obstacles, doors and platforms' shafts.
pub(super) fn choose_zones(choices: &mut Choices) -> Vec<Zone> {
    let count = choices.below(5);
    let zone = |_| {
        let (axis, origin) = (Vec2::from_angle(choices.angle()), choices.place(EXTENT));
        let ends = [origin, origin + axis * choices.length(0.0, 3.0)].map(on_plane);
        let sides = (axis, choices.one_of(&[4, 8]));
        Zone::around(ZoneRole::Obstacle, &ends, sides, choices.length(0.25, 2.0), [-9.0, 9.0])
    };
    (0..count).map(zone).collect()
}

/// Stamps the zones, which have to mark what they cover and nothing else.
pub(super) fn check_zones(mesh: &mut NavMesh, zones: &[Zone]) {
    let before = measure(mesh);
    for (zone, node) in zones.iter().zip(1..) {
        mesh.set_zones(NodeId(node), vec![zone.clone()]);
    }
    while mesh.restamp().is_some() {}
    assert_same_ground(before, measure(mesh), "zones");
    for at in samples(100).filter_map(|sample| mesh.locate(sample, 0.0, 1.0, 1.0)) {
        let depth_in =
            |zone: &Zone| zone.depths().map(|depth| depth(at.point)).fold(f32::MAX, f32::min);
        let depth = zones.iter().map(depth_in).fold(f32::MIN, f32::max);
        let is_marked = mesh.zone_of(at.polygon.index).is_some();
        assert!(depth.abs() < 0.1 || is_marked == (depth > 0.0), "{} is {depth} inside", at.point);
    }
}
