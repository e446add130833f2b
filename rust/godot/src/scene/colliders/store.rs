//! Owns the collision cache, writes bodies into it, and publishes what has changed.

use super::unbaked::Unbaked;
use crate::class::{ancestors, id_of, node_from};
use crate::scene::{Count, Feed, Reader, monitors};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::collision::upkeep::MovingBodyFallback;
use prowl_core::collision::{
    Aabb, Collider, ColliderKey, CollisionCache, GroundChange, Owner, Shape, common_ends,
};
use prowl_core::glam::Affine3A;
use smallvec::SmallVec;
use std::rc::Rc;
use std::sync::Arc;

/// The distance in metres beyond which ground that moves in one go counts as new where it lands.
const TELEPORT_DISTANCE: f32 = 2.0;

/// A shape and its transform in its body's space.
pub type LocalShape = (Arc<Shape>, Affine3A);

/// One body's shapes, and the keys of the colliders that they have in the collision cache.
pub struct CachedBody {
    pub owner: Owner,
    pub placement: Affine3A,
    pub shapes: SmallVec<[LocalShape; 1]>,
    /// Whether the body is left out of the collision cache, because it moves too much to be worth
    /// following.
    pub is_withdrawn: bool,
    keys: SmallVec<[ColliderKey; 1]>,
}

impl CachedBody {
    pub fn of(owner: Owner) -> Self {
        Self {
            owner,
            placement: Affine3A::IDENTITY,
            shapes: SmallVec::new(),
            is_withdrawn: false,
            keys: SmallVec::new(),
        }
    }
}

/// Describes a body as the owner of colliders. The owner is on no layer yet.
pub fn owner_for(node: NodeId, body: Rid, is_ground: bool) -> Owner {
    let above = node_from::<Node>(node).into_iter().flat_map(|node| ancestors(&node));
    let lineage = std::iter::once(node).chain(above.map(|node| id_of(&node))).collect();
    Owner { lineage, handle: body.to_u64(), layers: 0, area_layers: 0, is_ground, fixture: None }
}

/// Whether two lists have the very same shapes, by address, at the same transforms.
pub fn are_same(a: &[LocalShape], b: &[LocalShape]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| Arc::ptr_eq(&a.0, &b.0) && a.1 == b.1)
}

pub struct ColliderStore<S> {
    pub cache: CollisionCache,
    pub shapes: S,
    /// The collision layers on which static and animatable bodies are copied.
    pub wanted_ground: u32,
    /// The collision layers on which all other bodies are copied.
    pub wanted_movers: u32,
    pub ground_changes: Feed<GroundChange>,
    /// The places where any collider has come, gone or moved.
    pub collider_changes: Feed<GroundChange>,
    pub unbaked: Rc<Unbaked>,
    pub fallback: MovingBodyFallback,
    /// Whether moving bodies that are not ground are left out of the collision cache.
    withdraws_movers: bool,
    /// Whether moving ground is left out too, which is possible only while no map reads it.
    withdraws_ground: bool,
    withdrawn_count: usize,
    /// Whether changes to the ground are kept from its readers, as they are during `quietly`.
    is_quiet: bool,
}

impl<S> ColliderStore<S> {
    pub fn new(shapes: S, unbaked: Rc<Unbaked>) -> Self {
        Self {
            cache: CollisionCache::default(),
            shapes,
            wanted_ground: 0,
            wanted_movers: 0,
            ground_changes: Feed::default(),
            collider_changes: Feed::default(),
            unbaked,
            fallback: MovingBodyFallback::default(),
            withdraws_movers: false,
            withdraws_ground: false,
            withdrawn_count: 0,
            is_quiet: false,
        }
    }

    /// Adds to the wanted layers, and returns whether more is wanted than before.
    pub fn want_layers(&mut self, layers: u32, only_ground: bool) -> bool {
        let before = (self.wanted_ground, self.wanted_movers);
        self.wanted_ground |= layers;
        self.wanted_movers |= if only_ground { 0 } else { layers };
        before != (self.wanted_ground, self.wanted_movers)
    }

    /// Returns a reader of the changes to the ground. It starts with all the ground that there is.
    pub fn read_ground(&self) -> Reader<GroundChange> {
        let reader = self.ground_changes.reader();
        let all = self.cache.colliders().filter_map(|collider| GroundChange::of(collider, false));
        reader.borrow_mut().extend(all);
        reader
    }

    /// Brings the body's colliders in line with its fields, and returns whether any changed. Only
    /// what differs is touched and announced.
    pub fn write(&mut self, body: &mut CachedBody) -> bool {
        body.owner.fixture = self.unbaked.fixtures.among(&body.owner.lineage);
        let shapes = if body.is_withdrawn { &[][..] } else { &body.shapes };
        if body.is_withdrawn {
            self.cache.incomplete_layers |= body.owner.layers;
        }
        let mut new: SmallVec<[Collider; 1]> =
            Collider::of_body(&body.owner, body.placement, shapes).collect();
        monitors::count(Count::ColliderReads, new.len());
        let (head, tail) = common_ends(&body.keys, &new, |&key, new| self.cache.get(key) == new);
        let has_changed = head + tail < new.len().max(body.keys.len());
        let mut old: SmallVec<[_; 1]> =
            body.keys.drain(head..body.keys.len() - tail).rev().collect();
        if has_changed && self.collider_changes.has_readers() {
            let differing =
                old.iter().map(|&key| self.cache.get(key)).chain(&new[head..new.len() - tail]);
            for collider in differing {
                let bounds = collider.bounds();
                let layers = collider.owner.layers;
                self.collider_changes.publish(GroundChange { bounds, layers, is_new: false });
            }
        }
        let put = |collider: Collider| match old.pop() {
            Some(key) => self.replace(key, collider),
            None => {
                self.publish(GroundChange::of(&collider, true));
                self.cache.insert(collider)
            }
        };
        let keys: SmallVec<[_; 1]> = new.drain(head..new.len() - tail).map(put).collect();
        body.keys.insert_from_slice(head, &keys);
        for key in old {
            self.publish(GroundChange::of(self.cache.get(key), false));
            self.cache.remove(key);
        }
        has_changed
    }

    /// Moves a body's colliders, and returns whether the placement is new.
    pub fn move_to(&mut self, body: &mut CachedBody, placement: Affine3A) -> bool {
        if body.placement == placement {
            return false;
        }
        body.placement = placement;
        self.write(body);
        true
    }

    fn replace(&mut self, key: ColliderKey, new: Collider) -> ColliderKey {
        let old = self.cache.get(key);
        if *old == new {
            return key;
        }
        match new.owner.is_ground.then(|| new.edit_since(old)).flatten() {
            Some(edit) => self.publish(
                GroundChange::of(&new, false)
                    .zip(edit)
                    .map(|(change, edit)| GroundChange { bounds: Some(edit), ..change }),
            ),
            None => {
                let centers = old.bounds().zip(new.bounds()).map(|(a, b)| [a.center(), b.center()]);
                self.publish(GroundChange::of(old, false));
                self.publish(GroundChange::of(
                    &new,
                    centers.is_some_and(|[a, b]| a.distance(b) > TELEPORT_DISTANCE),
                ));
            }
        }
        self.cache.replace(key, new)
    }

    fn publish(&self, change: Option<GroundChange>) {
        if let Some(change) = change
            && !self.is_quiet
        {
            self.ground_changes.publish(change);
        }
    }

    /// Runs `work` without publishing the changes that it makes to the ground.
    pub fn quietly(&mut self, work: impl FnOnce(&mut Self)) {
        self.is_quiet = true;
        work(self);
        self.is_quiet = false;
    }

    /// Advances the fallback by one tick. Returns whether every withdrawn body has to be put back, and judged again.
    pub fn review_fallback(&mut self, moving_bodies: usize) -> bool {
        let is_on = self.fallback.advance(moving_bodies) && !self.collider_changes.has_readers();
        let before = (self.withdraws_movers, self.withdraws_ground);
        self.withdraws_movers = is_on;
        self.withdraws_ground = is_on && !self.ground_changes.has_readers();
        before != (self.withdraws_movers, self.withdraws_ground)
    }

    /// Whether a body that has just moved is to be left out of the collision cache.
    pub fn withdraws(&self, body: &CachedBody) -> bool {
        let is_on =
            if body.owner.is_ground { self.withdraws_ground } else { self.withdraws_movers };
        is_on && !body.shapes.is_empty()
    }

    pub fn set_withdrawn(&mut self, body: &mut CachedBody, is_withdrawn: bool) {
        self.withdrawn_count += usize::from(is_withdrawn);
        self.withdrawn_count -= usize::from(body.is_withdrawn);
        body.is_withdrawn = is_withdrawn;
        if self.withdrawn_count == 0 {
            self.cache.incomplete_layers = 0;
        }
        self.write(body);
    }

    /// Whether a map or a drawn vision cone reads the changes. If none does, the store serves only
    /// sight, which asks the engine about what the collision cache may have missed.
    pub fn has_readers(&self) -> bool {
        self.ground_changes.has_readers() || self.collider_changes.has_readers()
    }

    /// Returns the collision layers on which a body of this kind is copied.
    pub fn wanted_for(&self, owner: &Owner) -> u32 {
        if owner.is_ground { self.wanted_ground } else { self.wanted_movers }
    }

    pub fn erase(&mut self, body: &mut CachedBody) {
        body.shapes.clear();
        self.set_withdrawn(body, false);
    }

    pub fn colliders<'a>(&'a self, body: &'a CachedBody) -> impl Iterator<Item = &'a Collider> {
        body.keys.iter().map(|&key| self.cache.get(key))
    }

    pub fn touches(&self, body: &CachedBody, region: &Aabb) -> bool {
        self.colliders(body).any(|collider| collider.touches(region))
    }
}
