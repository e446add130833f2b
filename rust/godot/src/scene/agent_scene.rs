//! Answers core's questions about the nodes of a 2D or 3D scene, in metres.

use super::carrier::own_body;
use super::dimension::Dimension;
use super::geometry::Geometry;
use super::outlines::feet_of;
use super::shapes::Outlines;
use crate::class::{ancestor_ids, instance_id, node_from};
use crate::ffi::direct;
use godot::prelude::*;
use prowl_core::agent::movement::Scene;
use prowl_core::base::{NodeId, View};
use prowl_core::glam::{Affine3A, Vec3};
use std::marker::PhantomData;

/// The node, if it is of this dimension and in the tree.
pub fn node_in_tree<D: Geometry>(node: NodeId) -> Option<Gd<D::Spatial>> {
    node_from::<D::Spatial>(node).filter(direct::is_inside_tree)
}

#[derive(Default)]
pub struct EngineScene<D>(PhantomData<D>);

impl<D: Dimension> Scene for EngineScene<D> {
    fn units_per_metre(&self) -> f32 {
        D::METRE
    }

    fn exists(&self, node: NodeId) -> bool {
        instance_id(node).lookup_validity()
    }

    fn can_be_target(&self, node: NodeId) -> bool {
        node_from::<D::Spatial>(node).is_some()
    }

    fn is_in_tree(&self, node: NodeId) -> bool {
        node_from::<Node>(node).is_some_and(|node| direct::is_inside_tree(&node))
    }

    fn pose_of(&self, node: NodeId) -> Option<Affine3A> {
        Some(D::placement(&node_in_tree::<D>(node)?))
    }

    fn feet_of(&self, node: NodeId, view: View) -> Option<Vec3> {
        feet_of(node, view == View::Side).map(D::in_metres)
    }

    fn ball_round(&self, node: NodeId) -> Option<(Vec3, f32)> {
        let (middle, radius) = Outlines::of::<D>(&node_from(node)?).ball(D::IS_3D)?;
        let middle = self.pose_of(node)?.matrix3.inverse() * D::in_metres(middle);
        middle.is_finite().then(|| (middle, D::in_metres(radius)))
    }

    fn ancestors_of(&self, node: NodeId) -> Vec<NodeId> {
        node_from::<Node>(node).map(|node| ancestor_ids(&node)).unwrap_or_default()
    }

    fn body_of(&self, target: NodeId) -> NodeId {
        node_from(target).map_or(target, |node| own_body::<D>(&node))
    }
}
