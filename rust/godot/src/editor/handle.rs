//! A handle, and a drag of one from the press to the undo history.

use crate::scene::{Geometry, Physics, Queries, ThreeD, TwoD};
use godot::classes::{EditorUndoRedoManager, Input};
use godot::global::Key;
use godot::prelude::*;
use prowl_core::base::{Filter, Pointer, Rail, RayCaster, Swing};
use prowl_core::glam::{Affine3A, Vec3};

/// What values are rounded to: freely, and with Ctrl held.
type Steps = [f64; 2];

const METRES: Steps = [0.01, 0.5];
const PIXELS: Steps = [1.0, 16.0];
const DEGREES: Steps = [1.0, 15.0];
const SURFACE_REACH: f32 = 2000.0;

/// How a handle moves. Everything is global, and as it was when the handle was laid out.
#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Length {
        rail: Rail,
        max: f32,
    },
    Angle {
        swing: Swing,
        max: f32,
    },
    /// One face of a centred box, while the opposite face stays. The rail starts there.
    Face {
        rail: Rail,
        axis: usize,
    },
    /// One part of a size, while the node stays.
    Extent {
        rail: Rail,
        axis: usize,
    },
    /// As `Face`, of an `AABB`. The far side is the one at its end.
    Side {
        rail: Rail,
        axis: usize,
        is_far: bool,
    },
    /// A local position, in the plane through it that has this normal.
    InPlane {
        node: Affine3A,
        normal: Vec3,
    },
    /// A local position, on the collider under the pointer, or level where there is none.
    OnSurface {
        node: Affine3A,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub struct Handle {
    pub property: &'static str,
    pub position: Vec3,
    pub motion: Motion,
}

/// Of a 2D or a 3D property.
pub fn vector_of(value: &Variant) -> Vec3 {
    value
        .try_to()
        .map_or_else(|_| ThreeD::to_core(value.try_to().unwrap_or_default()), TwoD::to_core)
}

pub struct Drag {
    node: Gd<Node>,
    handle: Handle,
    before: Vec<(&'static str, Variant)>,
}

impl Drag {
    pub fn start(node: Gd<Node>, handle: Handle) -> Self {
        let moves_node = matches!(handle.motion, Motion::Face { .. });
        let properties = [handle.property].into_iter().chain(moves_node.then_some("position"));
        Self { before: properties.map(|name| (name, node.get(name))).collect(), node, handle }
    }

    pub fn follow<D: Geometry>(&mut self, pointer: Pointer) {
        if let Some(value) =
            self.node.is_instance_valid().then(|| self.pick::<D>(pointer)).flatten()
        {
            self.node.set(self.handle.property, &value);
            if let Motion::Face { rail, axis } = self.handle.motion {
                let center = rail.at(vector_of(&value)[axis] / 2.0);
                self.node.set("global_position", &D::to_engine(center).to_variant());
            }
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
        let Handle { position, motion, .. } = self.handle;
        let steps = if D::IS_3D { METRES } else { PIXELS };
        let on_plane = |normal| {
            pointer.on_plane(position, normal).or(pointer.on_plane(position, pointer.direction))
        };
        let local = |node: Affine3A, point| {
            let parts = node.inverse().transform_point3(point).to_array();
            D::to_engine(parts.map(|part| rounded(part, steps) as f32).into()).to_variant()
        };
        Some(match motion {
            Motion::Length { rail, max } => {
                rounded(rail.pick(pointer)?.clamp(0.0, max), steps).to_variant()
            }
            Motion::Angle { swing, max } => {
                rounded(swing.pick(pointer)?.min(max), DEGREES).max(DEGREES[0]).to_variant()
            }
            Motion::Face { rail, axis } | Motion::Extent { rail, axis } => {
                let mut size = vector_of(&self.before[0].1);
                size[axis] = rounded(rail.pick(pointer)?, steps).max(steps[0]) as f32;
                D::to_engine(size).to_variant()
            }
            Motion::Side { rail, axis, is_far } => {
                let [mut position, mut size] = D::bounds_to_core(self.before[0].1.to());
                let length = rounded(rail.pick(pointer)?, steps).max(steps[0]) as f32;
                position[axis] += if is_far { 0.0 } else { size[axis] - length };
                size[axis] = length;
                D::bounds_to_engine(position, size).to_variant()
            }
            Motion::InPlane { node, normal } => local(node, on_plane(normal)?),
            Motion::OnSurface { node } => {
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
        let everything = Filter::ALL;
        Some(physics.cast(origin, origin + direction * SURFACE_REACH, everything)?.position)
    }
}

/// Divides last, so that the scene file gets 0.57 and not 0.5700000000000001.
fn rounded(value: f32, steps: Steps) -> f64 {
    let step = steps[usize::from(Input::singleton().is_key_pressed(Key::CTRL))];
    ((f64::from(value) / step).round() * step * 100.0).round() / 100.0 + 0.0
}
