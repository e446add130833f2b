//! Reads one 2D physics body into the collision cache.

use super::flat_scene::FlatStore;
use super::flat_shapes::{KnownShape, Role, extent_mark, placement_of};
use super::one_way::one_way_direction;
use crate::class::{Warnings, id_of};
use crate::scene::colliders::{CachedBody, LocalShape, are_same, owner_for};
use crate::scene::{Count, Geometry, Shapes, TwoD, monitors};
use godot::classes::{CollisionObject2D, CollisionPolygon2D, PhysicsBody2D, PhysicsServer2D};
use godot::prelude::*;
use prowl_core::collision::Shape;
use prowl_core::glam::Affine3A;
use smallvec::SmallVec;
use std::rc::Rc;

pub(super) struct FlatBody {
    node: Gd<Node2D>,
    collider: Gd<CollisionObject2D>,
    pub cached: CachedBody,
    held: SmallVec<[Rc<KnownShape>; 1]>,
    /// It is of a class that moves, or has been seen to.
    pub is_restless: bool,
}

impl FlatBody {
    /// `None` for one that is not wanted yet.
    pub fn new(body: &Gd<PhysicsBody2D>, store: &FlatStore) -> Option<Self> {
        let is_ground = body.is_class("StaticBody2D");
        (is_ground || store.wanted_movers != 0).then(|| Self {
            node: body.clone().upcast(),
            collider: body.clone().upcast(),
            cached: CachedBody::of(owner_for(id_of(body), body.get_rid(), is_ground)),
            held: SmallVec::new(),
            is_restless: !is_ground || body.is_class("AnimatableBody2D"),
        })
    }

    /// The engine's own message does not say which polygon it is.
    pub fn warn_of_broken_polygons(&self) {
        for child in self.node.get_children().iter_shared().filter(|_| self.cached.owner.is_ground)
        {
            let Ok(polygon) = child.try_cast::<CollisionPolygon2D>() else { continue };
            let is_own = |&&owner: &&i32| {
                self.collider
                    .shape_owner_get_owner(owner as u32)
                    .is_some_and(|node| id_of(&node) == id_of(&polygon))
            };
            let owner = self.collider.get_shape_owners().as_slice().iter().find(is_own).copied();
            if polygon.get_polygon().len() > 2
                && owner.is_some_and(|owner| {
                    self.collider.shape_owner_get_shape_count(owner as u32) == 0
                })
            {
                Warnings::new(polygon.instance_id()).once("polygon", "crossed", || {
                    "crosses itself, so nothing collides with it and paths lead through it. Untangle its points.".to_owned()
                });
            }
        }
    }

    /// Returns whether it has moved.
    pub fn poll(&mut self, store: &mut FlatStore) -> bool {
        if self.cached.shapes.is_empty() || !self.node.is_instance_valid() {
            return false;
        }
        let placement = placement_of(&self.node);
        let has_moved = std::mem::replace(&mut self.cached.placement, placement) != placement;
        if has_moved {
            self.is_restless = true;
            store.write(&mut self.cached);
        }
        has_moved
    }

    pub fn read(&mut self, space: Rid, store: &mut FlatStore) {
        if !self.node.is_instance_valid() {
            return;
        }
        monitors::count(Count::ColliderReads, 1);
        // A platform's own shapes are its floor, on whatever layer they are.
        let is_floor = store.fixtures.among(&[id_of(&self.node)]).is_some();
        let layers = if is_floor { u32::MAX } else { self.collider.get_collision_layer() };
        let (mut shapes, mut held) = (SmallVec::<[LocalShape; 1]>::new(), SmallVec::new());
        if (is_floor || layers & store.wanted_for(&self.cached.owner) != 0)
            && PhysicsServer2D::singleton().body_get_space(self.collider.get_rid()) == space
        {
            TwoD::for_each_owned_shape(&self.collider, |owner, resource, local| {
                let role = Role::new(is_floor, one_way_direction(&self.collider, owner));
                let known = store.shapes.get(&resource, id_of(&self.node), role);
                shapes.extend(known.shape.clone().map(|shape| (shape, local * TwoD::unsquash())));
                // It has no box, but the level reaches as far as its line.
                if let Some(&Shape::Boundary { normal, distance }) = known.shape.as_deref() {
                    let place = Affine3A::from_translation(normal * distance);
                    shapes
                        .extend(extent_mark().map(|mark| (mark, local * TwoD::unsquash() * place)));
                }
                held.push(known);
            });
        }
        self.held = held;
        if layers == self.cached.owner.layers && are_same(&shapes, &self.cached.shapes) {
            self.poll(store);
            return;
        }
        let CachedBody { owner, placement, shapes: kept, .. } = &mut self.cached;
        (owner.layers, *placement, *kept) = (layers, placement_of(&self.node), shapes);
        store.write(&mut self.cached);
    }

    pub fn erase(mut self, store: &mut FlatStore) {
        self.held.iter().for_each(|known| known.release(self.cached.owner.id()));
        store.erase(&mut self.cached);
    }
}
