//! What casts the shadows that the engine draws in 2D: occluder nodes, and the occluders of tiles.

use super::canvas::{SLACK, Surface, plain, reach_round};
use super::survey::{Reach, Survey};
use crate::class::{ancestors, id_of, node_from};
use crate::scene::outlines::{TileId, tile_data_of};
use crate::scene::{Census, Queries, TwoD};
use godot::classes::occluder_polygon_2d::CullMode;
use godot::classes::{LightOccluder2D, OccluderPolygon2D, TileData, TileMapLayer};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet};
use prowl_core::glam::Vec2;
use prowl_core::perception::Occluder;

/// Cells along a ray that are looked at, from the lit point on.
const MAX_CELLS: f32 = 512.0;

pub(super) struct CanvasOccluders {
    nodes: Survey<LightOccluder2D>,
    layers: Census,
}

/// `handedness` is negative if it is drawn mirrored.
fn read(polygon: &OccluderPolygon2D, handedness: f32) -> Occluder {
    let culled_side = match polygon.get_cull_mode() {
        CullMode::CLOCKWISE => -handedness,
        CullMode::COUNTER_CLOCKWISE => handedness,
        _ => 0.0,
    };
    let points = polygon.get_polygon().as_slice().iter().copied().map(plain).collect();
    Occluder { points, is_closed: polygon.is_closed(), culled_side }
}

fn reach_of(node: &Gd<LightOccluder2D>) -> Reach {
    let points =
        node.get_occluder_polygon().map(|polygon| polygon.get_polygon()).unwrap_or_default();
    reach_round(node, points.as_slice().iter().map(|point| point.length()).fold(0.0, f32::max))
}

/// A ray in a node's own space, and the node's handedness. `None` if it has collapsed.
fn local_ray(ray: [Vector2; 2], transform: Transform2D) -> Option<([Vec2; 2], f32)> {
    let determinant =
        Some(transform.determinant()).filter(|determinant| determinant.is_normal())?;
    Some((ray.map(|end| plain(transform.affine_inverse() * end)), determinant.signum()))
}

/// From Godot 4.4 on, a tile can have several on one layer.
fn polygons_of(data: &mut Gd<TileData>, layer: i32) -> Vec<Gd<OccluderPolygon2D>> {
    const COUNT: &str = "get_occluder_polygons_count";
    if !data.has_method(COUNT) {
        return Vec::from_iter(data.get_occluder(layer));
    }
    let count = data.call(COUNT, vslice![layer]).try_to::<i32>().unwrap_or(0);
    (0..count)
        .filter_map(|index| data.call("get_occluder_polygon", vslice![layer, index]).try_to().ok())
        .collect()
}

fn tiles_shade(
    layer: &Gd<TileMapLayer>,
    ray: [Vector2; 2],
    mask: i32,
    surface: &Surface,
) -> Option<()> {
    let set = layer.get_tile_set().filter(|_| layer.is_enabled())?;
    let casts = |&index: &i32| set.get_occlusion_layer_light_mask(index) & mask != 0;
    let occlusion_layers = Vec::from_iter((0..set.get_occlusion_layers_count()).filter(casts));
    let is_off = layer.get("occlusion_enabled").try_to::<bool>().is_ok_and(|is_on| !is_on);
    if occlusion_layers.is_empty() || is_off {
        return None;
    }
    let ([light, point], handedness) = local_ray(ray, surface.transform_of(layer))?;
    let (side, used) =
        (plain(set.get_tile_size().to_vector2()).min_element(), layer.get_used_rect());
    let (way, length) = (light - point).normalize_and_length();
    // Three lines side by side catch each cell that the ray clips.
    let steps = (0..=(2.0 * (length / side).min(MAX_CELLS)).ceil() as u32)
        .map(|step| point + way * side * step as f32 / 2.0);
    let places = steps.flat_map(|at| [-0.3, 0.0, 0.3].map(|aside| at + way.perp() * side * aside));
    let cells = places.map(|at| layer.local_to_map(Vector2::from_array(at.into())));
    let cells = OrderedSet::from_iter(cells.filter(|&cell| used.contains_point(cell)));
    cells.into_iter().find_map(|cell| {
        let tile = TileId::at(layer, cell)?;
        let (mut data, middle) = (tile_data_of(&set, tile)?, plain(layer.map_to_local(cell)));
        let [light, point] = [light, point].map(|end| tile.turn_back(end - middle));
        let mut polygons = occlusion_layers.iter().flat_map(|&index| polygons_of(&mut data, index));
        polygons.any(|polygon| read(&polygon, handedness).shades(light, point)).then_some(())
    })
}

impl CanvasOccluders {
    pub fn new(tree: &Gd<SceneTree>) -> Self {
        Self { nodes: Survey::new(tree, SLACK, reach_of), layers: Census::of::<TileMapLayer>(tree) }
    }

    /// Whether one on the mask's layers, other than a `body`'s own, is between a light and a point.
    pub fn shade(
        &mut self,
        ray: [Vector2; 2],
        mask: i32,
        surface: &Surface,
        (body, space): (NodeId, Rid),
    ) -> bool {
        let is_drawn =
            |node: Gd<Node2D>| node.is_visible_in_tree() && TwoD::space_of(&node) == space;
        let center = plain(ray[0].lerp(ray[1], 0.5)).extend(0.0);
        let ball = Reach {
            center,
            radius: ray[0].distance_to(ray[1]) / 2.0,
            canvas: surface.item.get_canvas(),
        };
        let node_shades = |node: &Gd<LightOccluder2D>| {
            let polygon = node
                .get_occluder_polygon()
                .filter(|_| node.get_occluder_light_mask() & mask != 0)?;
            let ([light, point], handedness) = local_ray(ray, surface.transform_of(node))?;
            let counts = || {
                is_drawn(node.clone().upcast())
                    && ancestors(node).all(|above| id_of(&above) != body)
            };
            (read(&polygon, handedness).shades(light, point) && counts()).then_some(())
        };
        let layer_shades = |&id: &NodeId| {
            let layer = node_from::<TileMapLayer>(id)
                .filter(|layer| layer.is_inside_tree() && is_drawn(layer.clone().upcast()))?;
            tiles_shade(&layer, ray, mask, surface)
        };
        self.nodes
            .near(ball)
            .iter()
            .find_map(node_shades)
            .or_else(|| self.layers.members().iter().find_map(layer_shades))
            .is_some()
    }
}
