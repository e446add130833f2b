//! Finds the canvas item on which 2D light is measured, and places lights and occluders on its canvas.

use super::proximity::BoundingSphere;
use super::subject::first_below;
use crate::class::ancestors;
use godot::classes::{CanvasItem, Light2D};
use godot::prelude::*;
use prowl_core::glam::Vec2;

/// The pixels that a light or an occluder may move between two measurements of its bounds, and still
/// be found.
pub(super) const MOVE_MARGIN: f32 = 256.0;
/// The classes that can be a subject's sprite.
const SPRITES: [&str; 4] = ["Sprite2D", "AnimatedSprite2D", "Polygon2D", "MeshInstance2D"];

/// The subject's sprite, with the properties that decide which lights fall on it.
pub(super) struct LitSurface {
    pub item: Gd<CanvasItem>,
    pub mask: i32,
    z_index: i32,
    layer: i32,
}

impl LitSurface {
    /// Picks the node's first sprite that is visible and can be lit, because an unlit drop shadow often
    /// comes first. Failing that, it picks any sprite, or else the node itself.
    pub fn of(node: &Gd<Node2D>) -> Self {
        let as_sprite = |node: &Gd<Node>| {
            let item = node.clone().try_cast::<CanvasItem>().ok()?;
            (SPRITES.iter().any(|&class| item.is_class(class)) && !item.is_class("FovDisplay2D"))
                .then_some(item)
        };
        let as_lit = |node: &Gd<Node>| {
            as_sprite(node).filter(|item| item.is_visible() && item.get_light_mask() != 0)
        };
        let item = first_below(node.clone().upcast(), as_lit)
            .or_else(|| first_below(node.clone().upcast(), as_sprite))
            .unwrap_or_else(|| node.clone().upcast());
        let mut z_index = item.get_z_index();
        let mut is_relative = item.is_z_relative();
        for above in ancestors(&item).map_while(|above| above.try_cast::<CanvasItem>().ok()) {
            z_index += if is_relative { above.get_z_index() } else { break };
            is_relative = above.is_z_relative();
        }
        let layer = item.get_canvas_layer_node().map_or(0, |layer| layer.get_layer());
        Self { mask: item.get_light_mask(), z_index, layer, item }
    }

    /// Returns the transform from a node's own space to this surface's canvas.
    pub fn transform_of(&self, node: &CanvasItem) -> Transform2D {
        if node.get_canvas() == self.item.get_canvas() {
            node.get_global_transform()
        } else {
            self.item.get_canvas_transform().affine_inverse()
                * node.get_global_transform_with_canvas()
        }
    }

    /// Whether a light's layer range, mask and z range let it fall on this surface.
    pub fn is_lit_by(&self, light: &Light2D, is_sun: bool) -> bool {
        (light.get_layer_range_min()..=light.get_layer_range_max()).contains(&self.layer)
            && (is_sun
                || light.get_item_cull_mask() & self.mask != 0
                    && (light.get_z_range_min()..=light.get_z_range_max()).contains(&self.z_index))
    }
}

pub(super) fn to_vec2(vector: Vector2) -> Vec2 {
    vector.to_array().into()
}

/// Returns a global sphere that holds everything within `radius` of a node in the node's own space.
pub(super) fn sphere_around(node: &CanvasItem, radius: f32) -> BoundingSphere {
    let Transform2D { a, b, origin } = node.get_global_transform();
    BoundingSphere {
        center: to_vec2(origin).extend(0.0),
        radius: radius * a.length().max(b.length()),
        canvas: node.get_canvas(),
    }
}
