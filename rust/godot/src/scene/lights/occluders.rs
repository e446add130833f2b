//! Tests whether a point is in a shadow that the engine draws in 2D, from occluder nodes or the
//! occluders of tiles.

use super::proximity::{BoundingSphere, ProximityIndex};
use super::surface::{LitSurface, MOVE_MARGIN, sphere_around, to_vec2};
use crate::class::{ancestors, id_of, node_from};
use crate::scene::tile_id::{TileId, tile_data_of};
use crate::scene::{Census, Queries, TwoD};
use godot::classes::occluder_polygon_2d::CullMode;
use godot::classes::{LightOccluder2D, OccluderPolygon2D, TileData, TileMapLayer};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet};
use prowl_core::glam::Vec2;
use prowl_core::perception::Occluder;

/// The most tile cells along a ray that are tested for occluders, counted from the lit point.
const MAX_CELLS: f32 = 512.0;

pub(super) struct CanvasOccluders {
    nodes: ProximityIndex<LightOccluder2D>,
    layers: Census,
}

/// Converts an occluder polygon to core's form. `handedness` is negative if the polygon is drawn
/// mirrored.
fn read(polygon: &OccluderPolygon2D, handedness: f32) -> Occluder {
    let culled_side = match polygon.get_cull_mode() {
        CullMode::CLOCKWISE => -handedness,
        CullMode::COUNTER_CLOCKWISE => handedness,
        _ => 0.0,
    };
    let points = polygon.get_polygon().as_slice().iter().copied().map(to_vec2).collect();
    Occluder { points, is_closed: polygon.is_closed(), culled_side }
}

fn bounds_of(node: &Gd<LightOccluder2D>) -> BoundingSphere {
    let points =
        node.get_occluder_polygon().map(|polygon| polygon.get_polygon()).unwrap_or_default();
    sphere_around(node, points.as_slice().iter().map(|point| point.length()).fold(0.0, f32::max))
}

/// Returns a ray in a node's own space, and the node's handedness. Returns `None` if the node is
/// scaled to nothing.
fn local_ray(ray: [Vector2; 2], transform: Transform2D) -> Option<([Vec2; 2], f32)> {
    let determinant =
        Some(transform.determinant()).filter(|determinant| determinant.is_normal())?;
    Some((ray.map(|end| to_vec2(transform.affine_inverse() * end)), determinant.signum()))
}

/// Returns a tile's occluders on one occlusion layer. From Godot 4.4 on, it can have several.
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

/// Whether any tile of a layer casts a shadow along a ray from a light to a point.
fn tiles_shade(
    layer: &Gd<TileMapLayer>,
    ray: [Vector2; 2],
    mask: i32,
    surface: &LitSurface,
) -> bool {
    let Some(set) = layer.get_tile_set().filter(|_| layer.is_enabled()) else { return false };
    let casts = |&index: &i32| set.get_occlusion_layer_light_mask(index) & mask != 0;
    let occlusion_layers = Vec::from_iter((0..set.get_occlusion_layers_count()).filter(casts));
    let is_off = layer.get("occlusion_enabled").try_to::<bool>().is_ok_and(|is_on| !is_on);
    if occlusion_layers.is_empty() || is_off {
        return false;
    }
    let Some(([light, point], handedness)) = local_ray(ray, surface.transform_of(layer)) else {
        return false;
    };
    let side = to_vec2(set.get_tile_size().to_vector2()).min_element();
    let used = layer.get_used_rect();
    let (way, length) = (light - point).normalize_and_length();
    // The ray is sampled along three parallel lines, to catch each cell whose corner it clips.
    let steps = (0..=(2.0 * (length / side).min(MAX_CELLS)).ceil() as u32)
        .map(|step| point + way * side * step as f32 / 2.0);
    let places = steps.flat_map(|at| [-0.3, 0.0, 0.3].map(|aside| at + way.perp() * side * aside));
    let cells = places.map(|at| layer.local_to_map(Vector2::from_array(at.into())));
    let cells = OrderedSet::from_iter(cells.filter(|&cell| used.contains_point(cell)));
    cells.into_iter().any(|cell| {
        let Some(tile) = TileId::at(layer, cell) else { return false };
        let Some(mut data) = tile_data_of(&set, tile) else { return false };
        let middle = to_vec2(layer.map_to_local(cell));
        let [light, point] = [light, point].map(|end| tile.turn_back(end - middle));
        let mut polygons = occlusion_layers.iter().flat_map(|&index| polygons_of(&mut data, index));
        polygons.any(|polygon| read(&polygon, handedness).shades(light, point))
    })
}

impl CanvasOccluders {
    pub fn new(tree: &Gd<SceneTree>) -> Self {
        Self {
            nodes: ProximityIndex::new(tree, MOVE_MARGIN, bounds_of),
            layers: Census::of::<TileMapLayer>(tree),
        }
    }

    /// Whether an occluder on the layers of `mask` is on the ray from a light to a point. The
    /// occluders under `body` do not count.
    pub fn shade(
        &mut self,
        ray: [Vector2; 2],
        mask: i32,
        surface: &LitSurface,
        (body, space): (NodeId, Rid),
    ) -> bool {
        let is_drawn =
            |node: Gd<Node2D>| node.is_visible_in_tree() && TwoD::space_of(&node) == space;
        let center = to_vec2(ray[0].lerp(ray[1], 0.5)).extend(0.0);
        let ray_bounds = BoundingSphere {
            center,
            radius: ray[0].distance_to(ray[1]) / 2.0,
            canvas: surface.item.get_canvas(),
        };
        let node_shades = |node: &Gd<LightOccluder2D>| {
            let Some(polygon) = node.get_occluder_polygon() else { return false };
            if node.get_occluder_light_mask() & mask == 0 {
                return false;
            }
            let Some(([light, point], handedness)) = local_ray(ray, surface.transform_of(node))
            else {
                return false;
            };
            read(&polygon, handedness).shades(light, point)
                && is_drawn(node.clone().upcast())
                && ancestors(node).all(|above| id_of(&above) != body)
        };
        let layer_shades = |&id: &NodeId| {
            let Some(layer) = node_from::<TileMapLayer>(id) else { return false };
            layer.is_inside_tree()
                && is_drawn(layer.clone().upcast())
                && tiles_shade(&layer, ray, mask, surface)
        };
        self.nodes.near(ray_bounds).iter().any(node_shades)
            || self.layers.members().iter().any(layer_shades)
    }
}
