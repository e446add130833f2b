//! Where a map gets its colliders.

use crate::collision::{Aabb, Collider, ColliderKey, CollisionCache, GroundChange};
use glam::Vec3;
use std::ops::Deref;

/// A world's colliders, as one map follows them.
pub trait Ground {
    /// From now on these layers are kept up, and the next changes announce all the ground that there is.
    fn watch(&mut self, layers: u32);

    fn take_changes(&mut self) -> Vec<GroundChange>;

    /// Whether the changes that have yet to be taken show ground that has moved by this much.
    fn has_moved_by(&self, offset: Vec3) -> bool;

    /// Whether everything that was there at the start has been found and read.
    fn is_settled(&self) -> bool;

    /// Lets the next tick do more toward that.
    fn rush(&mut self) {}

    /// Edits that give no notice matter most in these zones.
    fn attend_to(&mut self, _zones: impl Iterator<Item = Aabb>) {}

    /// Reads now what is still unread in a zone.
    fn complete(&mut self, _zone: &Aabb) {}

    fn cache(&self) -> impl Deref<Target = CollisionCache>;
}

/// Ground that is edited by hand, for a simulation without an engine.
#[derive(Default)]
pub struct ManualGround {
    cache: CollisionCache,
    changes: Vec<GroundChange>,
}

impl ManualGround {
    pub fn add(&mut self, collider: Collider) -> ColliderKey {
        self.changes.extend(GroundChange::of(&collider, true));
        self.cache.insert(collider)
    }

    pub fn remove(&mut self, key: ColliderKey) {
        self.changes.extend(GroundChange::of(self.cache.get(key), false));
        self.cache.remove(key);
    }
}

impl FromIterator<Collider> for ManualGround {
    fn from_iter<I: IntoIterator<Item = Collider>>(colliders: I) -> Self {
        Self { cache: CollisionCache::from_iter(colliders), changes: Vec::new() }
    }
}

impl Ground for ManualGround {
    fn watch(&mut self, _layers: u32) {
        self.changes =
            self.cache.colliders().filter_map(|one| GroundChange::of(one, false)).collect();
    }

    fn take_changes(&mut self) -> Vec<GroundChange> {
        std::mem::take(&mut self.changes)
    }

    fn has_moved_by(&self, offset: Vec3) -> bool {
        GroundChange::shows_move(&self.changes, offset)
    }

    fn is_settled(&self) -> bool {
        true
    }

    fn cache(&self) -> impl Deref<Target = CollisionCache> {
        &self.cache
    }
}
