//! The mirror itself, and the one way that bodies are written into it.

use super::SharedInbox;
use super::shapes::ShapeCache;
use crate::engine::{Geometry, ThreeD, ancestors, id_of, node_from};
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::BodyState;
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::Affine3A;
use prowl_core::mirror::{Aabb, Collider, ColliderKey, Mirror, Owner, Shape};
use smallvec::SmallVec;
use std::sync::Arc;

/// A shape and its transform in its body's space.
pub type LocalShape = (Arc<Shape>, Affine3A);

/// One body's share of the mirror.
pub struct Mirrored {
    pub owner: Owner,
    pub placement: Affine3A,
    pub shapes: SmallVec<[LocalShape; 1]>,
    keys: SmallVec<[ColliderKey; 1]>,
}

impl Mirrored {
    pub fn new(node: NodeId, is_ground: bool) -> Self {
        let above = node_from::<Node>(node).into_iter().flat_map(|node| ancestors(&node));
        let lineage = std::iter::once(node).chain(above.map(|node| id_of(&node))).collect();
        Self {
            owner: Owner { lineage, layers: 0, is_ground },
            placement: Affine3A::IDENTITY,
            shapes: SmallVec::new(),
            keys: SmallVec::new(),
        }
    }
}

pub struct Store {
    pub mirror: Mirror,
    pub shapes: ShapeCache,
    pub wanted_layers: u32,
}

impl Store {
    pub fn new(inbox: SharedInbox) -> Self {
        Self { mirror: Mirror::default(), shapes: ShapeCache::new(inbox), wanted_layers: 0 }
    }

    /// Brings the body's colliders in line with its fields.
    pub fn write(&mut self, body: &mut Mirrored) {
        let mut count = 0;
        for collider in Collider::of_body(&body.owner, body.placement, &body.shapes) {
            match body.keys.get_mut(count) {
                Some(key) if *self.mirror.get(*key) == collider => {}
                Some(key) => *key = self.mirror.replace(*key, collider),
                None => body.keys.push(self.mirror.insert(collider)),
            }
            count += 1;
        }
        body.keys.drain(count..).for_each(|key| self.mirror.remove(key));
    }

    pub fn erase(&mut self, body: &mut Mirrored) {
        body.shapes.clear();
        self.write(body);
    }

    pub fn colliders<'a>(&'a self, body: &'a Mirrored) -> impl Iterator<Item = &'a Collider> {
        body.keys.iter().map(|&key| self.mirror.get(key))
    }

    pub fn touches(&self, body: &Mirrored, region: &Aabb) -> bool {
        self.colliders(body).any(|collider| collider.touches(region))
    }
}

/// Where the physics server has a body. A kinematic body's node is a step ahead of this.
pub fn placement_of(body: Rid) -> Affine3A {
    let state = PhysicsServer3D::singleton().body_get_state(body, BodyState::TRANSFORM);
    ThreeD::transform_to_core(state.try_to().unwrap_or_default())
}
