//! Draws a map: each tile when it changes, and the links, platform navmeshes, roads and bubbles over them.

use super::overlay::Overlay;
use super::palette;
use super::sketch::Sketch;
use crate::scene::Geometry;
use godot::prelude::*;
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::nav::mesh::{PlacedLink, Terrain, TileKey, ZoneRole};
use prowl_core::nav::query::MeshQuery;
use prowl_core::nav::world::{Feature, Features, MapEvent, MapInput, NavMap};
use rustc_hash::FxHashMap;
use std::hash::BuildHasher;

/// Off the ground, so that it does not flicker.
const LIFT: Vec3 = Vec3::new(0.0, 0.12, 0.0);
const MAX_BUBBLES: usize = 32;

#[derive(Default)]
pub struct MapDrawing {
    tiles: FxHashMap<TileKey, [Overlay; 2]>,
    revision: Option<u32>,
    moving_parts: Overlay,
}

fn terrain_color(terrain: &Terrain) -> Color {
    let hue = (rustc_hash::FxBuildHasher.hash_one(&terrain.kind) % 97) as f64 / 97.0;
    // The hues near plain ground's are left out.
    if terrain.kind.is_empty() {
        palette::CALM.with_alpha(0.16)
    } else {
        Color::from_hsv((0.7 + hue * 0.7).fract(), 0.8, 1.0).with_alpha(0.35)
    }
}

impl MapDrawing {
    pub fn update<D: Geometry>(
        &mut self,
        node: &Node,
        map: &NavMap,
        features: &Features,
        input: &MapInput,
        events: &[MapEvent],
    ) {
        let mesh = map.mesh();
        for event in events {
            match event {
                MapEvent::Restarted => self.tiles.clear(),
                MapEvent::TileChanged(key, _) | MapEvent::TileStamped(key) => {
                    drop(self.tiles.remove(key))
                }
                _ => {}
            }
        }
        if self.revision.replace(mesh.revision()) != Some(mesh.revision()) {
            self.tiles.retain(|key, _| mesh.is_baked(*key));
            for key in mesh.baked_tiles() {
                let [_, links] = self.tiles.entry(key).or_insert_with(|| {
                    let mut ground = Overlay::default();
                    ground.show::<D>(
                        node,
                        ground_sketch(mesh, key, Affine3A::IDENTITY, Sketch::default())
                            .scaled(D::METRE),
                    );
                    [ground, Overlay::default()]
                });
                let mut sketch = Sketch::default();
                for PlacedLink { link, .. } in mesh.links_from(key) {
                    sketch.polyline(
                        &link.course().iter().map(|&point| point + LIFT).collect::<Vec<_>>(),
                        palette::of_link(link.kind).with_alpha(0.7),
                    );
                }
                links.show_in_metres::<D>(node, sketch);
            }
        }
        let mut sketch = Sketch::default();
        for (_, platform_mesh) in map.transit().platform_meshes() {
            for key in platform_mesh.mesh().baked_tiles() {
                sketch = ground_sketch(platform_mesh.mesh(), key, platform_mesh.pose, sketch);
            }
        }
        for feature in features.values() {
            let Feature::Road(road) = feature else { continue };
            for pair in road.points.windows(2) {
                sketch.ribbon(
                    pair[0] + LIFT * 2.0,
                    pair[1] + LIFT * 2.0,
                    0.5,
                    palette::NOTE.with_alpha(0.6),
                );
            }
        }
        let radius = input.settings.bubble_radius;
        for feet in input.agents.iter().take(MAX_BUBBLES).filter(|_| radius > 0.0) {
            sketch.ring(feet + Vec3::Y, Vec3::X * radius, Vec3::Z * radius, Color::WHITE);
        }
        self.moving_parts.show_in_metres::<D>(node, sketch);
    }
}

fn zone_color(role: ZoneRole) -> Color {
    let color =
        if matches!(role, ZoneRole::Doorway { .. }) { palette::NOTE } else { palette::ALARM };
    color.with_alpha(if role == ZoneRole::Leaf { 0.12 } else { 0.3 })
}

/// Adds a tile to a sketch.
fn ground_sketch(mesh: MeshQuery, key: TileKey, pose: Affine3A, mut sketch: Sketch) -> Sketch {
    let terrains =
        mesh.polygons_in(key).map(|(outline, terrain)| (outline, terrain_color(terrain)));
    let zones = mesh.zones_in(key).map(|(outline, role)| (outline, zone_color(role)));
    let place = |point: Vec3| pose.transform_point3(point) + LIFT;
    for (outline, color) in terrains.chain(zones) {
        let corners = outline.corners.iter().chain(&outline.corners[..1]);
        outline.triangles().for_each(|[a, b, c]| sketch.fan(place(a), &[b, c].map(place), color));
        sketch.polyline(&Vec::from_iter(corners.copied().map(place)), color.with_alpha(0.4));
    }
    sketch
}
