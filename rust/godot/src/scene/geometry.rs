//! Positions and transforms. Core is 3D throughout, so the 2D point (x, y) is (x, 0, y) there.

use crate::class::EngineNode;
use crate::ffi::direct;
use godot::classes::{CollisionObject2D, CollisionObject3D, PhysicsBody2D, PhysicsBody3D};
use godot::meta::PackedElement;
use godot::prelude::*;
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::perception::sight::Sampling;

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
    type Transform;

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

    fn to_core(vector: Self::Vector) -> Vec3;
    fn to_engine(vector: Vec3) -> Self::Vector;
    fn transform_to_core(transform: Self::Transform) -> Affine3A;
    fn transform_to_engine(transform: &Affine3A) -> Self::Transform;
    fn global_transform(node: &Gd<Self::Spatial>) -> Affine3A;
    fn set_global_transform(node: &mut Gd<Self::Spatial>, transform: &Affine3A);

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

impl Geometry for ThreeD {
    type Spatial = Node3D;
    type Collider = CollisionObject3D;
    type Body = PhysicsBody3D;
    type Vector = Vector3;
    type Transform = Transform3D;

    const IS_3D: bool = true;
    const SUFFIX: &str = "3D";
    const UNIT: &str = "m";
    const METRE: f32 = 1.0;
    const FORWARD: Vec3 = Vec3::NEG_Z;
    const NOWHERE: Vector3 = Vector3::INF;
    const RAY_MARGIN: f32 = 0.005;
    const SAMPLING: Sampling = Sampling::Upright;

    fn to_core(vector: Vector3) -> Vec3 {
        vector.to_array().into()
    }

    fn to_engine(vector: Vec3) -> Vector3 {
        Vector3::from_array(vector.into())
    }

    fn transform_to_core(Transform3D { basis, origin }: Transform3D) -> Affine3A {
        let [x, y, z, origin] =
            [basis.col_a(), basis.col_b(), basis.col_c(), origin].map(|v| Self::to_core(v).into());
        Affine3A::from_cols(x, y, z, origin)
    }

    fn transform_to_engine(transform: &Affine3A) -> Transform3D {
        let [x, y, z, origin] = transform.to_cols_array_2d().map(Vector3::from_array);
        Transform3D::from_cols(x, y, z, origin)
    }

    fn global_transform(node: &Gd<Node3D>) -> Affine3A {
        Self::transform_to_core(direct::global_transform_3d(node))
    }

    fn set_global_transform(node: &mut Gd<Node3D>, transform: &Affine3A) {
        node.set_global_transform(Self::transform_to_engine(transform));
    }
}

impl Geometry for TwoD {
    type Spatial = Node2D;
    type Collider = CollisionObject2D;
    type Body = PhysicsBody2D;
    type Vector = Vector2;
    type Transform = Transform2D;

    const IS_3D: bool = false;
    const SUFFIX: &str = "2D";
    const UNIT: &str = "px";
    const METRE: f32 = 32.0;
    const FORWARD: Vec3 = Vec3::X;
    const NOWHERE: Vector2 = Vector2::INF;
    const RAY_MARGIN: f32 = 0.05;
    const SAMPLING: Sampling = Sampling::FromAbove;

    fn to_core(vector: Vector2) -> Vec3 {
        Vec3::new(vector.x, 0.0, vector.y)
    }

    fn to_engine(vector: Vec3) -> Vector2 {
        Vector2::new(vector.x, vector.z)
    }

    fn transform_to_core(Transform2D { a, b, origin }: Transform2D) -> Affine3A {
        let [x, z, origin] = [a, b, origin].map(|vector| Self::to_core(vector).into());
        Affine3A::from_cols(x, Vec3::Y.into(), z, origin)
    }

    fn transform_to_engine(transform: &Affine3A) -> Transform2D {
        let [x, _, z, origin] =
            transform.to_cols_array_2d().map(|column| Self::to_engine(column.into()));
        Transform2D::from_cols(x, z, origin)
    }

    fn global_transform(node: &Gd<Node2D>) -> Affine3A {
        Self::transform_to_core(direct::global_transform_2d(node))
    }

    fn set_global_transform(node: &mut Gd<Node2D>, transform: &Affine3A) {
        node.set_global_transform(Self::transform_to_engine(transform));
    }
}
