//! Draws a map: each tile when it changes, and the links, roads and bubbles over them.

use crate::scene::ThreeD;
use crate::scene::drawing::{Overlay, Sketch, palette};
use godot::prelude::*;
use prowl_core::glam::Vec3;
use prowl_core::nav::mesh::{PlacedLink, Terrain, TileKey};
use prowl_core::nav::query::MeshQuery;
use prowl_core::nav::world::{Feature, Features, MapEvent, MapInput};
use rustc_hash::FxHashMap;
use std::hash::BuildHasher;

/// Off the ground, so that it does not flicker.
const LIFT: Vec3 = Vec3::new(0.0, 0.12, 0.0);
const MAX_BUBBLES: usize = 32;

#[derive(Default)]
pub(super) struct MapDrawing {
    tiles: FxHashMap<TileKey, [Overlay; 2]>,
    revision: Option<u32>,
    roads_and_bubbles: Overlay,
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
    pub fn update(
        &mut self,
        node: &Node,
        mesh: MeshQuery,
        features: &Features,
        input: &MapInput,
        events: &[MapEvent],
    ) {
        for event in events {
            match event {
                MapEvent::Restarted => self.tiles.clear(),
                MapEvent::TileChanged(key, _) => drop(self.tiles.remove(key)),
                _ => {}
            }
        }
        if self.revision.replace(mesh.revision()) != Some(mesh.revision()) {
            self.tiles.retain(|key, _| mesh.is_baked(*key));
            for key in mesh.baked_tiles() {
                let [_, links] = self.tiles.entry(key).or_insert_with(|| {
                    let mut ground = Overlay::default();
                    ground.show::<ThreeD>(node, ground_sketch(mesh, key));
                    [ground, Overlay::default()]
                });
                let mut sketch = Sketch::default();
                for PlacedLink { link, .. } in mesh.links_from(key) {
                    sketch.polyline(
                        &link.course().iter().map(|&point| point + LIFT).collect::<Vec<_>>(),
                        palette::of_link(link.kind).with_alpha(0.7),
                    );
                }
                links.show::<ThreeD>(node, sketch);
            }
        }
        let mut sketch = Sketch::default();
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
        self.roads_and_bubbles.show::<ThreeD>(node, sketch);
    }
}

fn ground_sketch(mesh: MeshQuery, key: TileKey) -> Sketch {
    let mut sketch = Sketch::default();
    for (outline, terrain) in mesh.polygons_in(key) {
        let (corners, color) = (&outline.corners, terrain_color(terrain));
        outline
            .triangles()
            .for_each(|[a, b, c]| sketch.fan(a + LIFT, &[b + LIFT, c + LIFT], color));
        sketch.polyline(
            &corners.iter().chain(&corners[..1]).map(|&corner| corner + LIFT).collect::<Vec<_>>(),
            color.with_alpha(0.4),
        );
    }
    sketch
}
