//! Reads a body from the physics server, a few shapes at a time.
//!
//! The server does not tell whether a shape is disabled, so a shape counts once a query returns it.

use super::overlaps::OverlapQueries;
use super::shape_cache::SolidStore;
use crate::scene::colliders::{CachedBody, LocalShape};
use crate::scene::{Geometry, ThreeD};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CollisionObject3D, PhysicsServer3D};
use godot::prelude::*;
use prowl_core::collision::{Collider, Owner, Shape};
use prowl_core::glam::Affine3A;
use smallvec::SmallVec;
use std::sync::Arc;

/// The number of shapes in a batch, which are read together.
pub const BATCH_SIZE: usize = 8;
/// The most triangles in a mesh that is copied out of Godot Physics just to compare it.
const MAX_COMPARED_TRIANGLES: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
enum ShapeStatus {
    /// The shape belongs to the body's node, and is read from there.
    OnNode,
    /// No query has returned the shape, so it is taken to be disabled.
    Disabled,
    /// A probe has found the shape.
    Live,
    /// A box query has returned the shape, but probes miss it. It still counts as solid.
    Unconfirmed,
}

struct ServerShape {
    rid: Rid,
    /// The converted shape. It is `None` until it is safe to read, and for a shape that blocks
    /// nothing.
    shape: Option<Arc<Shape>>,
    local: Affine3A,
    state: ShapeStatus,
}

impl ServerShape {
    fn solid(&self) -> Option<LocalShape> {
        let is_live = matches!(self.state, ShapeStatus::Live | ShapeStatus::Unconfirmed);
        Some((self.shape.clone().filter(|_| is_live)?, self.local))
    }
}

struct ShapeBatch {
    slots: SmallVec<[ServerShape; 1]>,
    cached: CachedBody,
}

/// What the caller already knows about a body that is to be read.
#[derive(Clone, Copy, Default)]
pub struct ReadHints<'a> {
    /// The indices of the shapes that a query has just returned, sorted.
    pub reported: &'a [i32],
    /// Whether the body has probably changed, so that its cached shapes are not to be trusted.
    pub is_suspect: bool,
}

pub struct ServerBody {
    pub rid: Rid,
    pub owner: Owner,
    /// The body's node, if the body has both that node's shapes and others added through the
    /// server.
    pub host: Option<Gd<CollisionObject3D>>,
    placement: Affine3A,
    shape_count: usize,
    batches: Vec<ShapeBatch>,
}

/// Returns a body's transform on the physics server. A kinematic body's node is one physics step
/// ahead of it.
pub fn placement_of(body: Rid) -> Affine3A {
    let state = PhysicsServer3D::singleton().body_get_state(body, BodyState::TRANSFORM);
    ThreeD::transform_to_core(state.try_to().unwrap_or_default())
}

/// Lists a node's own shapes in the server's order, disabled ones included.
pub fn own_shapes(node: &Gd<CollisionObject3D>) -> SmallVec<[Rid; 4]> {
    let of_owner = |&owner: &i32| {
        let count = node.shape_owner_get_shape_count(owner as u32);
        (0..count).filter_map(move |index| node.shape_owner_get_shape(owner as u32, index))
    };
    node.get_shape_owners()
        .as_slice()
        .iter()
        .flat_map(of_owner)
        .map(|shape| shape.get_rid())
        .collect()
}

fn is_costly_to_compare(shape: &Shape) -> bool {
    matches!(shape, Shape::Mesh(mesh) if mesh.triangle_count() > MAX_COMPARED_TRIANGLES)
}

impl ServerBody {
    pub fn new(rid: Rid, owner: Owner, host: Option<Gd<CollisionObject3D>>) -> Self {
        Self { rid, owner, host, placement: Affine3A::NAN, shape_count: 0, batches: Vec::new() }
    }

    pub fn batch_count(&self) -> usize {
        self.batches.len()
    }

    /// Lists the body's colliders, starting with those of the batch `first`.
    pub fn colliders<'a>(
        &'a self,
        first: usize,
        store: &'a SolidStore,
    ) -> impl Iterator<Item = &'a Collider> {
        let (before, after) = self.batches.split_at(first.min(self.batches.len()));
        after.iter().chain(before).flat_map(|batch| store.colliders(&batch.cached))
    }

    pub fn is_disabled(&self, shape: i32) -> bool {
        let batch = self.batches.get(shape as usize / BATCH_SIZE);
        let slot = batch.and_then(|batch| batch.slots.get(shape as usize % BATCH_SIZE));
        slot.is_none_or(|slot| slot.state == ShapeStatus::Disabled)
    }

    pub fn has_disabled_shapes(&self) -> bool {
        (0..self.shape_count as i32).any(|shape| self.is_disabled(shape))
    }

    /// Reads the body's layers, transform and shape count, and returns whether any has changed. The
    /// body must exist.
    pub fn read(&mut self, store: &mut SolidStore) -> bool {
        let server = PhysicsServer3D::singleton();
        let layers = server.body_get_collision_layer(self.rid);
        let placement = placement_of(self.rid);
        let shape_count = server.body_get_shape_count(self.rid) as usize;
        if (layers, placement, shape_count) == (self.owner.layers, self.placement, self.shape_count)
        {
            return false;
        }
        self.owner.layers = layers;
        self.placement = placement;
        self.shape_count = shape_count;
        let count = self.shape_count.div_ceil(BATCH_SIZE);
        for mut batch in self.batches.split_off(count.min(self.batches.len())) {
            store.erase(&mut batch.cached);
        }
        self.batches.resize_with(count, || ShapeBatch {
            slots: SmallVec::new(),
            cached: CachedBody::of(self.owner.clone()),
        });
        for ShapeBatch { cached, .. } in &mut self.batches {
            if (cached.owner.layers, cached.placement) != (self.owner.layers, self.placement) {
                cached.owner.layers = self.owner.layers;
                cached.placement = self.placement;
                store.write(cached);
            }
        }
        true
    }

    /// Reads one batch, after `read` in the same tick. Returns whether the collision cache has changed.
    pub fn read_batch(
        &mut self,
        number: usize,
        hints: ReadHints,
        store: &mut SolidStore,
        overlaps: &mut OverlapQueries,
    ) -> bool {
        let Some(batch) = self.batches.get_mut(number) else { return false };
        let old = std::mem::take(&mut batch.slots);
        let hosted = self.host.as_ref().map(own_shapes).unwrap_or_default();
        let server = PhysicsServer3D::singleton();
        let indices = number * BATCH_SIZE..self.shape_count.min((number + 1) * BATCH_SIZE);
        let slots = indices.map(|index| {
            let rid = server.body_get_shape(self.rid, index as i32);
            let local = server.body_get_shape_transform(self.rid, index as i32);
            let mut slot = ServerShape {
                rid,
                shape: None,
                local: ThreeD::transform_to_core(local),
                state: ShapeStatus::OnNode,
            };
            if index >= hosted.len() || !hosted.contains(&rid) {
                let old = old.get(index % BATCH_SIZE).filter(|old| old.rid == rid);
                slot.state = self.examine(&mut slot, index as i32, old, hints, store, overlaps);
            }
            slot
        });
        let slots: SmallVec<_> = slots.collect();
        let batch = &mut self.batches[number];
        batch.cached.shapes = slots.iter().filter_map(ServerShape::solid).collect();
        batch.slots = slots;
        store.write(&mut batch.cached)
    }

    /// Fills in the slot's shape if it can be read, and probes whether the shape collides.
    fn examine(
        &self,
        slot: &mut ServerShape,
        index: i32,
        old: Option<&ServerShape>,
        hints: ReadHints,
        store: &mut SolidStore,
        overlaps: &mut OverlapQueries,
    ) -> ShapeStatus {
        let is_reported = hints.reported.binary_search(&index).is_ok();
        let old_shape = old.and_then(|old| old.shape.as_ref());
        let has_data = is_reported || old_shape.is_some() || store.shapes.knows(slot.rid);
        if overlaps.is_godot_physics() && !has_data {
            return ShapeStatus::Disabled;
        }
        let trusted = old_shape
            .filter(|shape| is_costly_to_compare(shape))
            .filter(|_| overlaps.is_godot_physics() && !hints.is_suspect);
        let mut is_found = |shape: &Arc<Shape>| {
            let shapes = [(shape.clone(), slot.local)];
            Collider::of_body(&self.owner, self.placement, &shapes)
                .any(|collider| overlaps.finds(&collider, Some(index)))
        };
        if let Some(shape) = trusted {
            slot.shape = Some(shape.clone());
            if is_found(shape) {
                return ShapeStatus::Live;
            } else if !is_reported && old.is_some_and(|old| old.state == ShapeStatus::Disabled) {
                return ShapeStatus::Disabled;
            }
        }
        slot.shape = store.shapes.of_rid(slot.rid, hints.is_suspect);
        let was_unconfirmed = old.is_some_and(|old| {
            (old.state, old.local) == (ShapeStatus::Unconfirmed, slot.local)
                && old_shape.map(Arc::as_ptr) == slot.shape.as_ref().map(Arc::as_ptr)
        });
        if slot.shape.as_ref().is_some_and(is_found) {
            ShapeStatus::Live
        } else if is_reported || was_unconfirmed {
            ShapeStatus::Unconfirmed
        } else {
            ShapeStatus::Disabled
        }
    }

    pub fn erase(mut self, store: &mut SolidStore) {
        self.batches.iter_mut().for_each(|batch| store.erase(&mut batch.cached));
    }
}
