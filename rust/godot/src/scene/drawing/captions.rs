//! Shows debug text over the running game, in an internal canvas layer of each viewport that needs
//! one.

use crate::class::{id_of, node_from};
use godot::classes::control::MouseFilter;
use godot::classes::input::MouseMode;
use godot::classes::node::{AutoTranslateMode, InternalMode};
use godot::classes::{CanvasLayer, Input, Label, StyleBoxFlat, Viewport};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap};

/// The index of the captions' canvas layer, which is high so that they cover the game's own
/// interface.
const LAYER: i32 = 128;
/// The pixels between a caption and the point that it describes.
const GAP: f32 = 14.0;

/// Returns a node's position in its viewport, or `None` if it is behind the camera or has no
/// position.
pub fn on_screen(node: &Gd<Node>) -> Option<Vector2> {
    if let Ok(node) = node.clone().try_cast::<Node2D>() {
        return Some(node.get_global_transform_with_canvas().origin);
    }
    let point = node.clone().try_cast::<Node3D>().ok()?.get_global_position();
    let camera = node.get_viewport()?.get_camera_3d()?;
    (!camera.is_position_behind(point)).then(|| camera.unproject_position(point))
}

/// Returns where the player points: the mouse, or the middle of the view if the game has captured
/// the mouse.
pub fn cursor_in(viewport: &Gd<Viewport>) -> Vector2 {
    if Input::singleton().get_mouse_mode() == MouseMode::CAPTURED {
        viewport.get_visible_rect().center()
    } else {
        viewport.get_mouse_position()
    }
}

/// The captions of all viewports. Each viewport maps to its layer and to the number of labels
/// written since the last `finish`.
#[derive(Default)]
pub struct Captions(OrderedMap<NodeId, (NodeId, i32)>);

impl Captions {
    /// Writes a caption just below a node.
    pub fn under(&mut self, node: &Gd<Node>, text: &str, color: Color) {
        if let Some((position, viewport)) = on_screen(node).zip(node.get_viewport()) {
            let mut label = self.write(viewport, text, color);
            let offset = Vector2::new(-label.get_size().x / 2.0, GAP);
            label.set_position(position + offset);
        }
    }

    /// Writes a caption beside the cursor, in a node's viewport.
    pub fn at_cursor(&mut self, node: &Gd<Node>, text: &str) {
        if let Some(viewport) = node.get_viewport() {
            let mut label = self.write(viewport.clone(), text, Color::WHITE);
            let above = cursor_in(&viewport) + Vector2::new(GAP, -GAP - label.get_size().y);
            let furthest = viewport.get_visible_rect().size - label.get_size();
            label.set_position(above.coord_min(furthest).coord_max(Vector2::ZERO));
        }
    }

    /// Hides the labels that have not been written since the last call.
    pub fn finish(&mut self) {
        self.0.retain(|_, (layer, used)| {
            let Some(layer) = node_from::<CanvasLayer>(*layer) else { return false };
            for label in layer.get_children().iter_shared().skip(std::mem::take(used) as usize) {
                label.cast::<Label>().hide();
            }
            true
        });
    }

    fn write(&mut self, mut viewport: Gd<Viewport>, text: &str, color: Color) -> Gd<Label> {
        let (layer_id, used) = self.0.entry(id_of(&viewport)).or_insert((NodeId(0), 0));
        let mut layer = node_from::<CanvasLayer>(*layer_id).unwrap_or_else(|| {
            let mut layer = CanvasLayer::new_alloc();
            layer.set_name("ProwlDebug");
            layer.set_layer(LAYER);
            viewport.add_child_ex(&layer).internal(InternalMode::BACK).done();
            layer
        });
        if *used >= layer.get_child_count() {
            layer.add_child(&new_label());
        }
        let mut label = layer.get_children().at(*used as usize).cast::<Label>();
        *layer_id = id_of(&layer);
        *used += 1;
        label.set_text(text);
        label.set_self_modulate(color);
        label.show();
        label.reset_size();
        label
    }
}

fn new_label() -> Gd<Label> {
    let mut label = Label::new_alloc();
    let mut backing = StyleBoxFlat::new_gd();
    backing.set_bg_color(Color::from_rgba(0.03, 0.04, 0.07, 0.8));
    backing.set_corner_radius_all(4);
    backing.set_content_margin_all(4.0);
    label.add_theme_stylebox_override("normal", &backing);
    label.add_theme_font_size_override("font_size", 14);
    label.set_mouse_filter(MouseFilter::IGNORE);
    label.set_auto_translate_mode(AutoTranslateMode::DISABLED);
    label
}

impl Drop for Captions {
    fn drop(&mut self) {
        self.0
            .values()
            .filter_map(|&(layer, _)| node_from::<Node>(layer))
            .for_each(|mut layer| layer.queue_free());
    }
}
