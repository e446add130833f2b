//! Positions and transforms. Core is 3D throughout, so the 2D point (x, y) is (x, 0, y) there, with
//! any isometric squash undone. The senses work in the world's units, and maps and crowds in metres.

use crate::class::EngineNode;
use crate::ffi::direct;
use godot::classes::{CollisionObject2D, CollisionObject3D, PhysicsBody2D, PhysicsBody3D};
use godot::meta::PackedElement;
use godot::prelude::*;
use prowl_core::glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec3Swizzles};
use prowl_core::perception::sight::Sampling;
use std::sync::atomic::{AtomicU32, Ordering};

static GROUND_SCALE: [AtomicU32; 2] = [const { AtomicU32::new(1f32.to_bits()) }; 2];

#[derive(Default)]
pub struct TwoD;

#[derive(Default)]
pub struct ThreeD;

pub trait Geometry: Default + 'static {
    type Spatial: EngineNode;
    /// A body or an area.
    type Collider: EngineNode;
    type Body: EngineNode;
    type Vector: PackedElement + Copy + Default;
    type Transform: FromGodot;
    /// A box or a rectangle.
    type Bounds: ToGodot + FromGodot + Copy + Default + PartialEq;

    const IS_3D: bool;
    /// What class names end in.
    const SUFFIX: &str;
    const UNIT: &str;
    /// World units in what is a metre to a character.
    const METRE: f32;
    /// The way a node faces, in its own space.
    const FORWARD: Vec3;
    /// The position that does not exist.
    const NOWHERE: Self::Vector;
    /// Taken off each end of a sight ray: the engines disagree about rays that touch a surface.
    const RAY_MARGIN: f32;
    const SAMPLING: Sampling;

    /// The one of this dimension.
    fn pick(in_3d: Vector3, in_2d: Vector2) -> Self::Vector;
    fn to_core(vector: Self::Vector) -> Vec3;
    fn to_engine(vector: Vec3) -> Self::Vector;
    fn transform_to_core(transform: Self::Transform) -> Affine3A;
    fn transform_to_engine(transform: &Affine3A) -> Self::Transform;

    fn transform_from_variant(value: &Variant) -> Option<Affine3A> {
        value.try_to().ok().map(Self::transform_to_core)
    }
    fn global_transform(node: &Gd<Self::Spatial>) -> Affine3A;
    fn set_global_transform(node: &Gd<Self::Spatial>, transform: &Affine3A);
    fn notify_of_moves(node: &Gd<Self::Spatial>, is_on: bool);
    /// The lowest corner and the size. A rectangle is a metre high.
    fn bounds_to_core(bounds: Self::Bounds) -> [Vec3; 2];
    fn bounds_to_engine(corner: Vec3, size: Vec3) -> Self::Bounds;

    fn normal_to_core(normal: Self::Vector) -> Vec3 {
        Self::to_core(normal)
    }

    /// Leads from the engine's own numbers, such as a circle's radius, to core's.
    fn unsquash() -> Affine3A {
        Affine3A::IDENTITY
    }

    /// Turned about the upright through its origin, from X toward Z.
    fn turned(transform: &Affine3A, angle: f32) -> Affine3A {
        Affine3A { matrix3: Mat3A::from_rotation_y(-angle) * transform.matrix3, ..*transform }
    }

    fn to_metres(vector: Self::Vector) -> Vec3 {
        Self::to_core(vector) / Self::METRE
    }

    fn from_metres(vector: Vec3) -> Self::Vector {
        Self::to_engine(vector * Self::METRE)
    }

    /// A node's global transform, from its own space in metres to the world in metres.
    fn placement(node: &Gd<Self::Spatial>) -> Affine3A {
        let transform = Self::global_transform(node);
        Affine3A { translation: transform.translation / Self::METRE, ..transform }
    }

    fn position(node: &Gd<Self::Spatial>) -> Vec3 {
        Self::global_transform(node).translation.into()
    }

    fn or_nowhere(position: Option<Vec3>) -> Self::Vector {
        position.map_or(Self::NOWHERE, Self::to_engine)
    }
}

impl ThreeD {
    /// At `position`, with -Z along the unit vector `forward` and +Y as near up as can be.
    pub fn facing(position: Vec3, forward: Vec3) -> Transform3D {
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        let [x, y, z, origin] =
            [right, right.cross(forward), -forward, position].map(Self::to_engine);
        Transform3D::from_cols(x, y, z, origin)
    }
}

impl TwoD {
    pub fn ground_scale() -> Vector2 {
        Vector2::from_array(
            GROUND_SCALE.each_ref().map(|part| f32::from_bits(part.load(Ordering::Relaxed))),
        )
    }

    pub fn set_ground_scale(scale: Vector2) {
        for (part, value) in GROUND_SCALE.iter().zip(scale.to_array()) {
            part.store(value.to_bits(), Ordering::Relaxed);
        }
    }
}

impl Geometry for ThreeD {
    type Spatial = Node3D;
    type Collider = CollisionObject3D;
    type Body = PhysicsBody3D;
    type Vector = Vector3;
    type Transform = Transform3D;
    type Bounds = Aabb;

    const IS_3D: bool = true;
    const SUFFIX: &str = "3D";
    const UNIT: &str = "m";
    const METRE: f32 = 1.0;
    const FORWARD: Vec3 = Vec3::NEG_Z;
    const NOWHERE: Vector3 = Vector3::INF;
    const RAY_MARGIN: f32 = 0.005;
    const SAMPLING: Sampling = Sampling::Upright;

    fn pick(in_3d: Vector3, _: Vector2) -> Vector3 {
        in_3d
    }

    fn to_core(vector: Vector3) -> Vec3 {
        vector.to_array().into()
    }

    fn to_engine(vector: Vec3) -> Vector3 {
        Vector3::from_array(vector.into())
    }

    fn transform_to_core(Transform3D { basis, origin }: Transform3D) -> Affine3A {
        let column = |vector: Vector3| Self::to_core(vector).into();
        Affine3A::from_cols(
            column(basis.col_a()),
            column(basis.col_b()),
            column(basis.col_c()),
            column(origin),
        )
    }

    fn transform_to_engine(transform: &Affine3A) -> Transform3D {
        let column = |vector: Vec3A| Self::to_engine(vector.into());
        let Mat3A { x_axis, y_axis, z_axis } = transform.matrix3;
        Transform3D::from_cols(
            column(x_axis),
            column(y_axis),
            column(z_axis),
            column(transform.translation),
        )
    }

    fn bounds_to_core(bounds: Aabb) -> [Vec3; 2] {
        [bounds.position, bounds.size].map(Self::to_core)
    }

    fn bounds_to_engine(corner: Vec3, size: Vec3) -> Aabb {
        Aabb::new(Self::to_engine(corner), Self::to_engine(size))
    }

    fn notify_of_moves(node: &Gd<Node3D>, is_on: bool) {
        node.clone().set_notify_transform(is_on);
    }

    fn global_transform(node: &Gd<Node3D>) -> Affine3A {
        Self::transform_to_core(direct::global_transform_3d(node))
    }

    fn set_global_transform(node: &Gd<Node3D>, transform: &Affine3A) {
        direct::set_global_transform_3d(node, Self::transform_to_engine(transform));
    }
}

impl Geometry for TwoD {
    type Spatial = Node2D;
    type Collider = CollisionObject2D;
    type Body = PhysicsBody2D;
    type Vector = Vector2;
    type Transform = Transform2D;
    type Bounds = Rect2;

    const IS_3D: bool = false;
    const SUFFIX: &str = "2D";
    const UNIT: &str = "px";
    const METRE: f32 = 32.0;
    const FORWARD: Vec3 = Vec3::X;
    const NOWHERE: Vector2 = Vector2::INF;
    const RAY_MARGIN: f32 = 0.05;
    const SAMPLING: Sampling = Sampling::FromAbove;

    fn pick(_: Vector3, in_2d: Vector2) -> Vector2 {
        in_2d
    }

    fn to_core(vector: Vector2) -> Vec3 {
        let Vector2 { x, y } = vector / Self::ground_scale();
        Vec3::new(x, 0.0, y)
    }

    fn to_engine(vector: Vec3) -> Vector2 {
        Vector2::new(vector.x, vector.z) * Self::ground_scale()
    }

    /// A node's own space is unsquashed like the world's, so that transforms still compose.
    fn transform_to_core(Transform2D { a, b, origin }: Transform2D) -> Affine3A {
        let scale = Self::ground_scale();
        let [x, z, origin] =
            [a * scale.x, b * scale.y, origin].map(|vector| Self::to_core(vector).into());
        Affine3A::from_cols(x, Vec3::Y.into(), z, origin)
    }

    fn transform_to_engine(transform: &Affine3A) -> Transform2D {
        let [x, _, z, origin] =
            transform.to_cols_array_2d().map(|column| Self::to_engine(column.into()));
        let scale = Self::ground_scale();
        Transform2D::from_cols(x / scale.x, z / scale.y, origin)
    }

    fn bounds_to_core(bounds: Rect2) -> [Vec3; 2] {
        [
            Self::to_core(bounds.position).with_y(-Self::METRE / 2.0),
            Self::to_core(bounds.size).with_y(Self::METRE),
        ]
    }

    fn bounds_to_engine(corner: Vec3, size: Vec3) -> Rect2 {
        Rect2::new(Self::to_engine(corner), Self::to_engine(size))
    }

    fn normal_to_core(normal: Vector2) -> Vec3 {
        let Vector2 { x, y } = normal * Self::ground_scale();
        Vec3::new(x, 0.0, y).normalize_or_zero()
    }

    fn unsquash() -> Affine3A {
        Affine3A::from_scale(Self::to_core(Vector2::ONE).with_y(1.0))
    }

    /// The angle is its front's, on the ground. On screen it turns as a whole, and is never skewed.
    fn turned(transform: &Affine3A, angle: f32) -> Affine3A {
        let unsquash = Self::unsquash().matrix3;
        let front = transform.matrix3.x_axis;
        let squash = unsquash.inverse();
        let [from, to] =
            [front, Mat3A::from_rotation_y(-angle) * front].map(|way| (squash * way).xz());
        let on_screen = Mat3A::from_rotation_y(-from.perp_dot(to).atan2(from.dot(to)));
        Affine3A { matrix3: unsquash * on_screen * squash * transform.matrix3, ..*transform }
    }

    fn notify_of_moves(node: &Gd<Node2D>, is_on: bool) {
        node.clone().set_notify_transform(is_on);
    }

    fn global_transform(node: &Gd<Node2D>) -> Affine3A {
        Self::transform_to_core(direct::global_transform_2d(node))
    }

    fn set_global_transform(node: &Gd<Node2D>, transform: &Affine3A) {
        direct::set_global_transform_2d(node, Self::transform_to_engine(transform));
    }
}
