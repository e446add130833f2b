//! The editor plugin. It installs the 3D gizmos, the Bake buttons and the export check. It also
//! draws and drags the handles in the 2D editor, which has no gizmo class.

use super::bake_bar::{self, BakeBar};
use super::export_check::ProwlExportCheck;
use super::gizmos::ProwlGizmos;
use super::handle::{Drag, Handle};
use super::layouts::Layout;
use super::outlines::Outlines;
use crate::nodes::server::ground_scale;
use crate::scene::{Dimension, Geometry, ThreeD, TwoD};
use godot::classes::{
    Control, EditorInterface, EditorPlugin, IEditorPlugin, InputEvent, InputEventMouse,
    InputEventMouseButton,
};
use godot::global::MouseButton;
use godot::prelude::*;
use prowl_core::base::Pointer;
use prowl_core::glam::Vec3;

/// How near a click has to be to grab a 2D handle, in screen pixels before the editor's scale.
const GRAB_RADIUS: f32 = 10.0;

#[derive(GodotClass)]
#[class(tool, internal, init, base = EditorPlugin)]
pub struct ProwlEditorPlugin {
    gizmos: Option<Gd<ProwlGizmos>>,
    export_check: Option<Gd<ProwlExportCheck>>,
    edited: Option<Gd<Node>>,
    /// The handles of the edited node, as they were last drawn.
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
        // A side view's map has no gizmo, but it has a Bake button.
        object
            .try_cast::<Node>()
            .is_ok_and(|node| Layout::exists_for(&node) || node.is_class("PlatformerMap2D"))
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        self.edited = object.and_then(|object| object.try_cast().ok());
        self.drag.take().into_iter().for_each(Drag::cancel);
        self.base().update_overlays();
    }

    /// Redraws the edited node's gizmo when its handles have moved. A gizmo cannot just follow its
    /// node's transform, because ranges ignore the node's scale and heights ignore its tilt.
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
        event.is_some_and(|event| self.take_canvas_input(event))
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

    fn edited<D: Dimension>(&self) -> Option<Layout> {
        self.node::<D::Spatial>().map(|node| Layout::of::<D>(&node))
    }

    fn canvas_to_screen(&self) -> Option<Transform2D> {
        let node = self.node::<Node2D>().filter(|node| node.is_visible_in_tree())?;
        Some(node.get_viewport_transform())
    }

    /// Handles an event of the 2D editor. Returns false to leave the event to the editor.
    fn take_canvas_input(&mut self, event: Gd<InputEvent>) -> bool {
        if event.is_action_pressed("ui_cancel") {
            return self.cancel_drag();
        }
        let Ok(mouse) = event.try_cast::<InputEventMouse>() else { return false };
        let Some(to_screen) = self.canvas_to_screen() else { return false };
        let at = mouse.get_position();
        let Ok(button) = mouse.try_cast::<InputEventMouseButton>() else {
            let origin = TwoD::to_core(to_screen.affine_inverse() * at) + Vec3::Y;
            let Some(drag) = &mut self.drag else { return false };
            drag.follow::<TwoD>(Pointer { origin, direction: Vec3::NEG_Y });
            return true;
        };
        match (button.get_button_index(), button.is_pressed()) {
            (MouseButton::LEFT, true) => self.start_drag(at, to_screen),
            (MouseButton::LEFT, false) => self.commit_drag(),
            (MouseButton::RIGHT, true) => self.cancel_drag(),
            _ => false,
        }
    }

    /// Grabs the handle nearest to a point on screen. Returns whether one was in reach.
    fn start_drag(&mut self, at: Vector2, to_screen: Transform2D) -> bool {
        let distance =
            |handle: &Handle| at.distance_to(to_screen * TwoD::to_engine(handle.position));
        let nearest = self.shown.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let radius = GRAB_RADIUS * EditorInterface::singleton().get_editor_scale();
        let Some(&handle) = nearest.filter(|handle| distance(handle) < radius) else {
            return false;
        };
        let Some(node) = self.node() else { return false };
        self.drag = Some(Drag::start(node, handle));
        true
    }

    /// Ends the drag with an undo step. Returns whether there was a drag to commit.
    fn commit_drag(&mut self) -> bool {
        let Some(drag) = self.drag.take() else { return false };
        let Some(history) = self.base().get_undo_redo() else { return false };
        let _reentrant = self.base_mut();
        drag.commit(history);
        true
    }

    /// Ends the drag and restores the old values. Returns whether there was a drag to cancel.
    fn cancel_drag(&mut self) -> bool {
        let Some(drag) = self.drag.take() else { return false };
        drag.cancel();
        true
    }
}
