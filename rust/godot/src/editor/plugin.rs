//! Installs the 3D gizmos, the Bake buttons and the export check, and shows layouts in the 2D editor, which has no gizmo class.

use super::bake_bar::{self, BakeBar};
use super::export_check::ProwlExportCheck;
use super::gizmos::ProwlGizmos;
use super::handle::{Drag, Handle};
use super::layouts::Layout;
use super::outlines::Outlines;
use crate::nodes::server::ground_scale;
use crate::scene::{Geometry, ThreeD, TwoD};
use godot::classes::{
    Control, EditorInterface, EditorPlugin, IEditorPlugin, InputEvent, InputEventMouse,
    InputEventMouseButton,
};
use godot::global::MouseButton;
use godot::prelude::*;
use prowl_core::base::Pointer;
use prowl_core::glam::Vec3;

/// Pixels, before the editor's scale.
const GRAB_RADIUS: f32 = 10.0;

#[derive(GodotClass)]
#[class(tool, internal, init, base = EditorPlugin)]
pub struct ProwlEditorPlugin {
    gizmos: Option<Gd<ProwlGizmos>>,
    export_check: Option<Gd<ProwlExportCheck>>,
    edited: Option<Gd<Node>>,
    shown: Vec<Handle>,
    drag: Option<Drag>,
    outlines: Outlines,
    bake_bars: Option<(BakeBar<ThreeD>, BakeBar<TwoD>)>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for ProwlEditorPlugin {
    fn enter_tree(&mut self) {
        let gizmos = ProwlGizmos::new(self.base().get_undo_redo());
        self.base_mut().add_node_3d_gizmo_plugin(&gizmos);
        self.gizmos = Some(gizmos);
        let export_check = ProwlExportCheck::new_gd();
        self.base_mut().add_export_plugin(&export_check);
        self.export_check = Some(export_check);
        let plugin = &mut self.base().clone();
        self.bake_bars = Some((BakeBar::new(plugin), BakeBar::new(plugin)));
    }

    fn exit_tree(&mut self) {
        self.outlines = Outlines::default();
        if let Some((spatial, flat)) = self.bake_bars.take() {
            spatial.remove(&mut self.base_mut());
            flat.remove(&mut self.base_mut());
        }
        if let Some(export_check) = self.export_check.take() {
            self.base_mut().remove_export_plugin(&export_check);
        }
        if let Some(gizmos) = self.gizmos.take() {
            self.base_mut().remove_node_3d_gizmo_plugin(&gizmos);
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.try_cast::<Node>().is_ok_and(|node| Layout::exists_for(&node))
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        self.edited = object.and_then(|object| object.try_cast().ok());
        self.drag.take().into_iter().for_each(Drag::cancel);
        self.base().update_overlays();
    }

    /// Ranges ignore the node's scale and heights its tilt, so a gizmo cannot just move with it.
    fn process(&mut self, _delta: f64) {
        ground_scale::follow_editor();
        self.outlines.update();
        self.update_bake_bars();
        let layout = self.edited::<ThreeD>().or_else(|| self.edited::<TwoD>()).unwrap_or_default();
        if self.shown != layout.handles {
            self.shown = layout.handles;
            self.base().update_overlays();
            self.node::<Node3D>().iter_mut().for_each(|node| node.update_gizmos());
        }
    }

    fn forward_canvas_draw_over_viewport(&mut self, canvas: Option<Gd<Control>>) {
        let Some((mut canvas, to_screen)) = canvas.zip(self.canvas_to_screen()) else { return };
        let icon = canvas.get_theme_icon_ex("EditorHandle").theme_type("EditorIcons").done();
        let Some(icon) = icon else { return };
        for handle in &self.shown {
            let center = to_screen * TwoD::to_engine(handle.position);
            canvas.draw_texture(&icon, center - icon.get_size() / 2.0);
        }
    }

    fn forward_canvas_gui_input(&mut self, event: Option<Gd<InputEvent>>) -> bool {
        event.and_then(|event| self.take_canvas_input(event)).is_some()
    }
}

impl ProwlEditorPlugin {
    fn update_bake_bars(&mut self) {
        let edited = self.node::<Node>();
        let Some((spatial, flat)) = &mut self.bake_bars else { return };
        for (map, bake) in
            [spatial.update(edited.as_ref()), flat.update(edited.as_ref())].into_iter().flatten()
        {
            let history = self.base().get_undo_redo();
            let _reentrant = self.base_mut();
            history.into_iter().for_each(|history| bake_bar::commit(history, &map, &bake));
        }
    }

    fn node<T: Inherits<Node>>(&self) -> Option<Gd<T>> {
        let node = self.edited.clone().filter(|node| node.is_instance_valid())?;
        node.try_cast().ok()
    }

    fn edited<D: Geometry>(&self) -> Option<Layout> {
        self.node::<D::Spatial>().map(|node| Layout::of::<D>(&node))
    }

    fn canvas_to_screen(&self) -> Option<Transform2D> {
        let node = self.node::<Node2D>().filter(|node| node.is_visible_in_tree())?;
        Some(node.get_viewport_transform())
    }

    /// `None` leaves the event to the editor.
    fn take_canvas_input(&mut self, event: Gd<InputEvent>) -> Option<()> {
        if event.is_action_pressed("ui_cancel") {
            return self.drag.take().map(Drag::cancel);
        }
        let (mouse, to_screen) =
            (event.try_cast::<InputEventMouse>().ok()?, self.canvas_to_screen()?);
        let at = mouse.get_position();
        let Ok(button) = mouse.try_cast::<InputEventMouseButton>() else {
            let origin = TwoD::to_core(to_screen.affine_inverse() * at) + Vec3::Y;
            return self
                .drag
                .as_mut()
                .map(|drag| drag.follow::<TwoD>(Pointer { origin, direction: Vec3::NEG_Y }));
        };
        match (button.get_button_index(), button.is_pressed()) {
            (MouseButton::LEFT, true) => {
                let miss =
                    |handle: &Handle| at.distance_to(to_screen * TwoD::to_engine(handle.position));
                let nearest = self.shown.iter().min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
                let is_in_reach =
                    miss(nearest) < GRAB_RADIUS * EditorInterface::singleton().get_editor_scale();
                if !is_in_reach {
                    return None;
                }
                self.drag = Some(Drag::start(self.node()?, *nearest));
            }
            (MouseButton::LEFT, false) => {
                let (drag, history) = (self.drag.take()?, self.base().get_undo_redo()?);
                let _reentrant = self.base_mut();
                drag.commit(history);
            }
            (MouseButton::RIGHT, true) => self.drag.take()?.cancel(),
            _ => return None,
        }
        Some(())
    }
}
