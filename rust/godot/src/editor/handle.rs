//! Turns the drag of a gizmo's handle into a property's value, and then into an undo step.

use crate::scene::{Geometry, Physics, Queries, ThreeD, TwoD};
use godot::classes::{EditorUndoRedoManager, Input};
use godot::global::Key;
use godot::prelude::*;
use prowl_core::base::{Filter, Pointer, Rail, RayCaster, Swing};
use prowl_core::glam::{Affine3A, Vec3};

/// The steps to which a dragged value is rounded: normally, and with Ctrl held.
type SnapSteps = [f64; 2];

/// The steps of a length in 3D, in metres.
const LENGTH_STEPS_3D: SnapSteps = [0.01, 0.5];
/// The steps of a length in 2D, in the canvas's units.
const LENGTH_STEPS_2D: SnapSteps = [1.0, 16.0];
/// The steps of an angle, in degrees.
const ANGLE_STEPS: SnapSteps = [1.0, 15.0];
/// The length in metres of the ray that finds the collider under the pointer.
const SURFACE_REACH: f32 = 2000.0;

/// How a handle moves, and what it edits. All geometry is global, and as it was when the handle was
/// laid out.
#[derive(Clone, Copy, PartialEq)]
pub enum DragMode {
    /// Edits a length from 0 to `max`, along a line.
    Length { rail: Rail, max: f32 },
    /// Edits a cone's full angle, up to `max` degrees.
    Angle { swing: Swing, max: f32 },
    /// Moves one face of a centred box, and moves the node so that the opposite face stays. The
    /// rail starts at the opposite face.
    Face { rail: Rail, axis: usize },
    /// Edits one component of a size, while the node stays where it is.
    Extent { rail: Rail, axis: usize },
    /// Moves one face of an `AABB` or a `Rect2`, while the opposite face stays. `is_far` marks the
    /// face at the box's end.
    Side { rail: Rail, axis: usize, is_far: bool },
    /// Moves a local position within the plane through it that has this normal.
    InPlane { node: Affine3A, normal: Vec3 },
    /// Moves a local position onto the collider under the pointer, or horizontally where there is
    /// none.
    OnSurface { node: Affine3A },
}

#[derive(Clone, Copy, PartialEq)]
pub struct Handle {
    pub property: &'static str,
    pub position: Vec3,
    pub mode: DragMode,
}

/// Converts a property's `Vector2` or `Vector3` to core's form.
pub fn vector_of(value: &Variant) -> Vec3 {
    value
        .try_to()
        .map_or_else(|_| ThreeD::to_core(value.try_to().unwrap_or_default()), TwoD::to_core)
}

pub struct Drag {
    node: Gd<Node>,
    handle: Handle,
    /// The properties that the drag changes, with their values at its start. The handle's own comes
    /// first.
    before: Vec<(&'static str, Variant)>,
}

impl Drag {
    pub fn start(node: Gd<Node>, handle: Handle) -> Self {
        let moves_node = matches!(handle.mode, DragMode::Face { .. });
        let properties = [handle.property].into_iter().chain(moves_node.then_some("position"));
        Self { before: properties.map(|name| (name, node.get(name))).collect(), node, handle }
    }

    /// Sets the handle's property to the value under the pointer.
    pub fn follow<D: Geometry>(&mut self, pointer: Pointer) {
        if !self.node.is_instance_valid() {
            return;
        }
        let Some(value) = self.pick::<D>(pointer) else { return };
        self.node.set(self.handle.property, &value);
        if let DragMode::Face { rail, axis } = self.handle.mode {
            let center = rail.at(vector_of(&value)[axis] / 2.0);
            self.node.set("global_position", &D::to_engine(center).to_variant());
        }
    }

    pub fn cancel(mut self) {
        if self.node.is_instance_valid() {
            self.before.iter().for_each(|(name, value)| self.node.set(*name, value));
        }
    }

    pub fn commit(self, mut history: Gd<EditorUndoRedoManager>) {
        let Self { node, handle, before } = self;
        if node.is_instance_valid() && node.get(handle.property) != before[0].1 {
            history.create_action(&format!("Set {}", handle.property));
            for (name, old) in before {
                history.add_do_property(&node, name, &node.get(name));
                history.add_undo_property(&node, name, &old);
            }
            history.commit_action();
        }
    }

    fn pick<D: Geometry>(&self, pointer: Pointer) -> Option<Variant> {
        let Handle { position, mode, .. } = self.handle;
        let steps = if D::IS_3D { LENGTH_STEPS_3D } else { LENGTH_STEPS_2D };
        let on_plane = |normal| {
            pointer.on_plane(position, normal).or(pointer.on_plane(position, pointer.direction))
        };
        let local = |node: Affine3A, point| {
            let parts = node.inverse().transform_point3(point).to_array();
            D::to_engine(parts.map(|part| rounded(part, steps) as f32).into()).to_variant()
        };
        Some(match mode {
            DragMode::Length { rail, max } => {
                rounded(rail.pick(pointer)?.clamp(0.0, max), steps).to_variant()
            }
            DragMode::Angle { swing, max } => {
                rounded(swing.pick(pointer)?.min(max), ANGLE_STEPS).max(ANGLE_STEPS[0]).to_variant()
            }
            DragMode::Face { rail, axis } | DragMode::Extent { rail, axis } => {
                let mut size = vector_of(&self.before[0].1);
                size[axis] = rounded(rail.pick(pointer)?, steps).max(steps[0]) as f32;
                D::to_engine(size).to_variant()
            }
            DragMode::Side { rail, axis, is_far } => {
                let [mut position, mut size] = D::bounds_to_core(self.before[0].1.to());
                let length = rounded(rail.pick(pointer)?, steps).max(steps[0]) as f32;
                position[axis] += if is_far { 0.0 } else { size[axis] - length };
                size[axis] = length;
                D::bounds_to_engine(position, size).to_variant()
            }
            DragMode::InPlane { node, normal } => local(node, on_plane(normal)?),
            DragMode::OnSurface { node } => {
                local(node, self.surface_under(pointer).or(on_plane(Vec3::Y))?)
            }
        })
    }

    fn surface_under(&self, Pointer { origin, direction }: Pointer) -> Option<Vec3> {
        let mut physics =
            Physics::<ThreeD>::new(ThreeD::space_of(&self.node.clone().try_cast().ok()?));
        if !physics.open() {
            return None;
        }
        Some(physics.cast(origin, origin + direction * SURFACE_REACH, Filter::ALL)?.position)
    }
}

/// Rounds a value to the current step. It divides last, so that the scene file gets 0.57 and not
/// 0.5700000000000001.
fn rounded(value: f32, steps: SnapSteps) -> f64 {
    let step = steps[usize::from(Input::singleton().is_key_pressed(Key::CTRL))];
    ((f64::from(value) / step).round() * step * 100.0).round() / 100.0 + 0.0
}
