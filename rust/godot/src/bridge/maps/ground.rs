//! A space's colliders, as one map follows them.

use crate::bridge::Space;
use crate::scene::colliders::Colliders;
use crate::scene::{Dimension, Reader};
use prowl_core::agent::locomotion::MapId;
use prowl_core::base::NodeId;
use prowl_core::collision::{Aabb, CollisionCache, GroundChange};
use prowl_core::glam::Vec3;
use prowl_core::nav::mesh::AgentSize;
use prowl_core::nav::world::Ground;
use std::ops::Deref;
use std::rc::{Rc, Weak};

/// The colliders as each of a map's extra meshes follows them.
pub(super) struct ExtraGrounds<D: Dimension>(Vec<(MapId, SceneGround<D>)>);

impl<D: Dimension> Default for ExtraGrounds<D> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<D: Dimension> ExtraGrounds<D> {
    /// Lets time pass for a map's extra meshes, and returns each that is kept with its size and its ground.
    pub fn review(
        &mut self,
        space: &Space<D>,
        map: NodeId,
        mask: u32,
        delta: f32,
    ) -> impl Iterator<Item = (MapId, AgentSize, &mut SceneGround<D>)> + use<'_, D> {
        let extras = space.core().review_extra_meshes(map, delta);
        self.0.retain(|(mesh, _)| extras.iter().any(|(kept, _)| kept == mesh));
        // A new mesh comes last in both lists.
        for &(mesh, _) in &extras[self.0.len()..] {
            let mut ground = SceneGround::new(space);
            ground.watch(mask);
            self.0.push((mesh, ground));
        }
        extras.into_iter().zip(&mut self.0).map(|((mesh, size), (_, ground))| (mesh, size, ground))
    }
}

pub(super) struct SceneGround<D: Dimension> {
    pub colliders: Rc<D::Colliders>,
    changes: Reader<GroundChange>,
}

impl<D: Dimension> SceneGround<D> {
    /// Starts to follow a space's colliders, and has its agents read them too.
    pub fn new(space: &Space<D>) -> Self {
        let colliders = space.colliders();
        space.core().follow_colliders(Rc::downgrade(&colliders) as Weak<_>);
        Self { colliders, changes: Reader::default() }
    }

    /// Whether a collider on `is_relevant` layers has changed. Those that are to be read again count too.
    pub fn has_changes_on(&self, is_relevant: impl Fn(u32) -> bool) -> bool {
        self.colliders.is_invalidated()
            || self.changes.borrow().iter().any(|change| is_relevant(change.layers))
    }
}

impl<D: Dimension> Ground for SceneGround<D> {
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
