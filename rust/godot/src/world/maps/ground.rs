//! A space's colliders, as one map follows them.

use crate::scene::Reader;
use crate::scene::colliders::Colliders;
use crate::world::WorldDimension;
use prowl_core::collision::{Aabb, CollisionCache, GroundChange};
use prowl_core::glam::Vec3;
use prowl_core::nav::mesh::BakeSettings;
use prowl_core::nav::world::Ground;
use std::ops::Deref;
use std::rc::Rc;

pub(super) struct SceneGround<D: WorldDimension> {
    pub colliders: Rc<D::Colliders>,
    changes: Reader<GroundChange>,
}

impl<D: WorldDimension> SceneGround<D> {
    pub fn new(colliders: Rc<D::Colliders>) -> Self {
        Self { colliders, changes: Reader::default() }
    }

    /// Colliders that are to be read again count as changed.
    pub fn has_changes_on(&self, settings: &BakeSettings) -> bool {
        self.colliders.is_invalidated()
            || self.changes.borrow().iter().any(|change| settings.heeds(change.layers))
    }
}

impl<D: WorldDimension> Ground for SceneGround<D> {
    fn watch(&mut self, layers: u32) {
        self.colliders.want_layers(layers, true);
        self.changes = self.colliders.ground_changes();
    }

    fn take_changes(&mut self) -> Vec<GroundChange> {
        self.changes.take()
    }

    fn has_moved_by(&self, offset: Vec3) -> bool {
        self.colliders.find_moves();
        GroundChange::shows_move(&self.changes.borrow(), offset)
    }

    fn is_settled(&self) -> bool {
        self.colliders.is_settled()
    }

    fn rush(&mut self) {
        self.colliders.rush();
    }

    fn attend_to(&mut self, zones: impl Iterator<Item = Aabb>) {
        self.colliders.attend_to(zones);
    }

    fn complete(&mut self, zone: &Aabb) {
        self.colliders.complete(zone);
    }

    fn cache(&self) -> impl Deref<Target = CollisionCache> {
        self.colliders.cache()
    }
}
