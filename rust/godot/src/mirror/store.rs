//! The mirror itself, and the one way that bodies are written into it.

use super::SharedInbox;
use super::shapes::ShapeCache;
use crate::engine::{Feed, Geometry, ThreeD, ancestors, id_of, node_from};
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

/// Where static or animatable ground has come or gone.
#[derive(Clone)]
pub struct GroundChange {
    /// `None` for an endless shape.
    pub bounds: Option<Aabb>,
    pub layers: u32,
}

impl GroundChange {
    pub fn of(collider: &Collider) -> Option<Self> {
        collider
            .owner
            .is_ground
            .then(|| Self { bounds: collider.bounds(), layers: collider.owner.layers })
    }
}

pub struct Store {
    pub mirror: Mirror,
    pub shapes: ShapeCache,
    /// Of the static and animatable bodies, and of the others.
    pub wanted_ground: u32,
    pub wanted_movers: u32,
    pub ground_changes: Feed<GroundChange>,
}

impl Store {
    pub fn new(inbox: SharedInbox) -> Self {
        Self {
            mirror: Mirror::default(),
            shapes: ShapeCache::new(inbox),
            wanted_ground: 0,
            wanted_movers: 0,
            ground_changes: Feed::default(),
        }
    }

    /// Brings the body's colliders in line with its fields.
    pub fn write(&mut self, body: &mut Mirrored) {
        let mut count = 0;
        for collider in Collider::of_body(&body.owner, body.placement, &body.shapes) {
            let old = body.keys.get(count).map(|&key| self.mirror.get(key));
            if old != Some(&collider) {
                old.into_iter().chain([&collider]).for_each(|changed| self.publish(changed));
                match body.keys.get_mut(count) {
                    Some(key) => *key = self.mirror.replace(*key, collider),
                    None => body.keys.push(self.mirror.insert(collider)),
                }
            }
            count += 1;
        }
        for key in body.keys.drain(count..) {
            self.publish(self.mirror.get(key));
            self.mirror.remove(key);
        }
    }

    fn publish(&self, collider: &Collider) {
        GroundChange::of(collider)
            .into_iter()
            .for_each(|change| self.ground_changes.publish(change));
    }

    pub fn wanted_for(&self, owner: &Owner) -> u32 {
        if owner.is_ground { self.wanted_ground } else { self.wanted_movers }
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
