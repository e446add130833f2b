//! `FovDisplay` and `FovDisplay2D`.

use crate::class::{Behaviour, Instance, Lifecycle, Shared, id_of};
use crate::nodes::node_class;
use crate::scene::{Geometry, ThreeD, TwoD};
use crate::world::{Phase, Task, TaskHandle, WorldDimension};
use godot::classes::mesh::PrimitiveType;
use godot::classes::{ImmediateMesh, MeshInstance3D, Polygon2D};
use godot::prelude::*;
use prowl_core::base::{Filter, RayCaster};
use prowl_core::glam::Vec3;
use prowl_core::perception::sight::{Eye, outline};
use std::rc::Rc;

/// Metres above the ground that the cone lies, and how far below the eye the ground is looked for.
const LIFT: f32 = 0.04;
const MAX_EYE_HEIGHT: f32 = 20.0;

/// Shows the player a detector's cone on the ground, cut by walls.
///
/// Make it a child of a `FovDetector` and give it a `material_override`. `UV.x` runs from 0 at the
/// eye to 1 at the range. It fills its mesh only in the running game.
#[derive(GodotClass)]
#[class(tool, base = MeshInstance3D)]
pub struct FovDisplay {
    state: Shared<Display<ThreeD>>,
    base: Base<MeshInstance3D>,
}

/// Shows the player a 2D detector's cone, cut by walls.
///
/// Make it a child of a `FovDetector2D` and give it a colour or a material. It fills its polygon
/// only in the running game.
#[derive(GodotClass)]
#[class(tool, base = Polygon2D)]
pub struct FovDisplay2D {
    state: Shared<Display<TwoD>>,
    base: Base<Polygon2D>,
}

#[godot_api]
impl FovDisplay {}
node_class!(FovDisplay<Display<ThreeD>>: MeshInstance3D, Node3DNotification);

#[godot_api]
impl FovDisplay2D {}
node_class!(FovDisplay2D<Display<TwoD>>: Polygon2D, CanvasItemNotification);

pub trait Displays: WorldDimension {
    /// `fan` is local: the eye, then the rim. It is empty to show nothing.
    fn show(node: &Gd<Self::Spatial>, fan: &[Vec3], range: f32);
}

impl Displays for ThreeD {
    fn show(node: &Gd<Node3D>, fan: &[Vec3], range: f32) {
        let Ok(mut instance) = node.clone().try_cast::<MeshInstance3D>() else { return };
        // Always a mesh of its own: a duplicate of the node would share the last one.
        let mut mesh = ImmediateMesh::new_gd();
        if let [hub, rim @ ..] = fan {
            mesh.surface_begin(PrimitiveType::TRIANGLES);
            mesh.surface_set_normal(Vector3::UP);
            for corner in rim.windows(2).flat_map(|pair| [*hub, pair[0], pair[1]]) {
                mesh.surface_set_uv(Vector2::new(corner.distance(*hub) / range, 0.0));
                mesh.surface_add_vertex(Self::to_engine(corner));
            }
            mesh.surface_end();
        }
        instance.set_mesh(&mesh);
    }
}

impl Displays for TwoD {
    fn show(node: &Gd<Node2D>, fan: &[Vec3], _range: f32) {
        let Ok(mut polygon) = node.clone().try_cast::<Polygon2D>() else { return };
        // Given as triangles, because the engine cannot triangulate an outline with edges that meet.
        let triangles: VarArray = (2..fan.len() as i32)
            .map(|index| PackedInt32Array::from(&[0, index - 1, index]).to_variant())
            .collect();
        polygon.set_polygon(&fan.iter().map(|&point| Self::to_engine(point)).collect());
        polygon.set_polygons(&triangles);
    }
}

#[derive(Default)]
pub struct Display<D> {
    shown: Vec<Vec3>,
    task: Option<TaskHandle>,
    dimension: std::marker::PhantomData<D>,
}

impl<D: Displays> Behaviour for Display<D> {
    type Node = D::Spatial;

    fn on_lifecycle(this: &Shared<Self>, _event: Lifecycle) {
        TaskHandle::keep(&mut this.get_mut().task, this.is_running(), Phase::Drawing, this);
    }

    fn on_settings_changed(_this: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let is_astray = this
            .as_node()
            .get_parent()
            .and_then(|parent| D::world().detectors.find(id_of(&parent)))
            .is_none();
        Vec::from_iter(is_astray.then(|| {
            "Its parent is not a detector, so it shows nothing. Make it a child of one.".to_owned()
        }))
    }
}

impl<D: Displays> Task for Instance<Display<D>> {
    fn tick(self: Rc<Self>, _delta: f64) {
        let is_visible =
            self.node.clone().upcast_mut::<Object>().call("is_visible_in_tree", &[]).booleanize();
        let Some(detector) = self
            .as_node()
            .get_parent()
            .and_then(|parent| D::world().detectors.find(id_of(&parent)))
            .filter(|_| is_visible)
        else {
            return;
        };
        let fan = detector.look(None, |_, viewer, scene| {
            let eye = Eye::new(viewer.eye.position, viewer.eye.forward.with_y(0.0), Vec3::Y)
                .ok_or("it looks straight down")?;
            let filter = Filter { mask: viewer.mask, ignored: viewer.ignored };
            let ground = D::IS_3D
                .then(|| {
                    scene.physics.cast(
                        eye.position,
                        eye.position - Vec3::Y * MAX_EYE_HEIGHT,
                        filter,
                    )
                })
                .flatten();
            let (height, to_local) = (
                ground.map_or(eye.position.y, |hit| hit.position.y + LIFT),
                D::global_transform(&self.node).inverse(),
            );
            let points = [eye.position].into_iter().chain(outline::level_rim(
                viewer,
                eye,
                &mut scene.physics,
            ));
            Ok(points
                .map(|point| to_local.transform_point3(point.with_y(height)))
                .collect::<Vec<_>>())
        });
        let fan =
            fan.ok().filter(|fan| fan.iter().all(|point| point.is_finite())).unwrap_or_default();
        if self.get().shown != fan {
            D::show(&self.node, &fan, (detector.get().settings.detection_range as f32).max(1e-6));
            self.get_mut().shown = fan;
        }
    }
}
