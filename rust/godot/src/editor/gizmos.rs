//! Shows layouts as gizmos in the 3D editor, and passes on the drags of their handles.

use super::handle::{Drag, Handle};
use super::layouts::Layout;
use crate::scene::{Geometry, ThreeD};
use godot::classes::{
    Camera3D, EditorNode3DGizmo, EditorNode3DGizmoPlugin, EditorUndoRedoManager,
    IEditorNode3DGizmoPlugin,
};
use godot::prelude::*;
use prowl_core::base::Pointer;

type Gizmo = Option<Gd<EditorNode3DGizmo>>;

#[derive(GodotClass)]
#[class(tool, internal, init, base = EditorNode3DGizmoPlugin)]
pub struct ProwlGizmos {
    history: Option<Gd<EditorUndoRedoManager>>,
    drag: Option<Drag>,
    /// The colours for which a material has been created.
    colors: Vec<Color>,
    base: Base<EditorNode3DGizmoPlugin>,
}

impl ProwlGizmos {
    pub fn new(history: Option<Gd<EditorUndoRedoManager>>) -> Gd<Self> {
        let mut gizmos =
            Gd::from_init_fn(|base| Self { history, drag: None, colors: Vec::new(), base });
        gizmos.create_handle_material("handles");
        gizmos
    }
}

fn handle_of(gizmo: &Gizmo, id: i32) -> Option<(Gd<Node3D>, Handle)> {
    let node = gizmo.as_ref()?.get_node_3d()?;
    let handle = *Layout::of::<ThreeD>(&node).handles.get(id as usize)?;
    Some((node, handle))
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for ProwlGizmos {
    fn get_gizmo_name(&self) -> GString {
        "Prowl".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| Layout::exists_for(&node))
    }

    fn redraw(&mut self, gizmo: Gizmo) {
        let Some((node, mut gizmo)) = gizmo.and_then(|own| Some((own.get_node_3d()?, own))) else {
            return;
        };
        gizmo.clear();
        let Layout { sketch, handles } = Layout::of::<ThreeD>(&node);
        if sketch.is_empty() {
            return;
        }
        let to_local = ThreeD::global_transform(&node).inverse();
        let local = |point| ThreeD::to_engine(to_local.transform_point3(point));
        for (color, points) in sketch.lines.runs() {
            let name = color.to_html();
            let lines = points.iter().copied().map(local).collect();
            if !self.colors.contains(&color) {
                self.colors.push(color);
                self.base_mut().create_material(&name, color);
            }
            let material = self.base().get_material_ex(&name).gizmo(&gizmo).done();
            gizmo.add_lines(&lines, material.as_ref());
            gizmo.add_collision_segments(&lines);
        }
        if handles.is_empty() {
            return;
        }
        let points = handles.iter().map(|handle| local(handle.position)).collect();
        let material = self.base().get_material_ex("handles").gizmo(&gizmo).done();
        // `add_handles` calls back into this plugin, to ask whether each handle is highlighted.
        let _reentrant = self.base_mut();
        gizmo.add_handles(&points, material.as_ref(), &PackedInt32Array::new());
    }

    fn get_handle_name(&self, gizmo: Gizmo, id: i32, _secondary: bool) -> GString {
        handle_of(&gizmo, id).map_or("", |(_, handle)| handle.property).into()
    }

    fn get_handle_value(&self, gizmo: Gizmo, id: i32, _secondary: bool) -> Variant {
        handle_of(&gizmo, id).map_or_else(Variant::nil, |(node, handle)| node.get(handle.property))
    }

    fn begin_handle_action(&mut self, gizmo: Gizmo, id: i32, _secondary: bool) {
        self.drag = handle_of(&gizmo, id).map(|(node, handle)| Drag::start(node.upcast(), handle));
    }

    fn set_handle(&mut self, _: Gizmo, _: i32, _: bool, camera: Option<Gd<Camera3D>>, at: Vector2) {
        if let Some((drag, camera)) = self.drag.as_mut().zip(camera) {
            drag.follow::<ThreeD>(Pointer {
                origin: ThreeD::to_core(camera.project_ray_origin(at)),
                direction: ThreeD::to_core(camera.project_ray_normal(at)),
            });
        }
    }

    fn commit_handle(&mut self, _: Gizmo, _: i32, _: bool, _restore: Variant, cancel: bool) {
        let drag = self.drag.take();
        let history = self.history.clone();
        let _reentrant = self.base_mut();
        match (drag, history) {
            (Some(drag), Some(history)) if !cancel => drag.commit(history),
            (Some(drag), _) => drag.cancel(),
            (None, _) => {}
        }
    }
}
