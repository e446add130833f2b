//! Lists the rigid bodies and the characters of one world, and reads them for core.

use super::bodies::is_out_of_physics;
use super::colliders::Unbaked;
use super::shapes::Outlines;
use super::{Dimension, node_in_tree, watch_tree};
use crate::class::{ancestor_ids, id_of, node_from};
use crate::ffi::Subscription;
use godot::prelude::*;
use prowl_core::agent::locomotion::crowd::PropState;
use prowl_core::base::NodeId;
use prowl_core::glam::{Vec2, Vec3, Vec3Swizzles};
use prowl_core::nav::world::{PropKind, PropPart};
use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;

/// The most shapes of one prop that are planned round.
const MAX_PARTS: usize = 16;

pub struct PropBodies<D> {
    space: Rid,
    unbaked: Rc<Unbaked>,
    /// The bodies that have entered the tree or left it since `take_changes`.
    changes: Rc<RefCell<Vec<(NodeId, bool)>>>,
    _subscriptions: [Subscription; 2],
    dimension: PhantomData<D>,
}

impl<D: Dimension> PropBodies<D> {
    pub fn new(space: Rid, tree: &Gd<SceneTree>, unbaked: Rc<Unbaked>) -> Self {
        let changes = Rc::<RefCell<Vec<_>>>::default();
        let noted = changes.clone();
        let _subscriptions = watch_tree(tree, move |body: &Gd<D::Body>, is_added| {
            let id = id_of(body);
            if node_from::<D::Character>(id).is_some() || node_from::<D::Rigid>(id).is_some() {
                noted.borrow_mut().push((id, is_added));
            }
        });
        Self { space, unbaked, changes, _subscriptions, dimension: PhantomData }
    }

    /// Each body that has come or gone, with true if it has come.
    pub fn take_changes(&self) -> Vec<(NodeId, bool)> {
        self.changes.take()
    }

    /// `None` unless the node is a rigid body or a character in the tree.
    pub fn state_of(&self, id: NodeId) -> Option<PropState> {
        let node = node_in_tree::<D>(id)?;
        let kind = match node_from::<D::Rigid>(id) {
            Some(body) if D::is_frozen(&body) => PropKind::Frozen,
            Some(_) => PropKind::Loose,
            None => node_from::<D::Character>(id).map(|_| PropKind::Character)?,
        };
        let pose = D::placement(&node);
        let collides = pose.is_finite() && !is_out_of_physics(&node);
        let layers = if collides { D::layers_of(&node_from(id)?) } else { 0 };
        Some(PropState { pose, kind, layers })
    }

    /// A body's shapes in metres. There are none for what belongs to an agent, a door, a platform or another world.
    pub fn parts_of(&self, id: NodeId) -> Vec<PropPart> {
        let Some((node, collider)) = node_in_tree::<D>(id).zip(node_from::<D::Collider>(id)) else {
            return Vec::new();
        };
        if self.unbaked.holds(&[id])
            || self.unbaked.holds(&ancestor_ids(node.upcast_ref()))
            || D::space_of(&node) != self.space
        {
            return Vec::new();
        }
        let origin = D::position_in_metres(&node);
        let outlines = Outlines::of::<D>(&collider);
        let parts = outlines.parts().take(MAX_PARTS).map(|part| {
            // A crate may lie on any side, so the prism is turned to whichever of two axes is the more level.
            let [x, z] = [Vec3::X, Vec3::Z]
                .map(|axis| part.transform.transform_vector3(axis).normalize_or_zero().xz());
            let axis = if x.length() >= z.length() { x } else { z }.normalize_or(Vec2::X);
            PropPart::around(axis, |direction| origin + D::in_metres(part.support(direction)))
        });
        parts.filter(|part| part.foot().is_finite()).collect()
    }
}
