//! What the copy of a world's colliders offers, in 2D and in 3D.

use super::fixtures::Fixtures;
use crate::scene::Reader;
use godot::prelude::*;
use prowl_core::collision::{Aabb, CollisionCache, GroundChange};
use std::cell::Ref;
use std::rc::Rc;

/// Its lengths are metres.
pub trait Colliders: 'static {
    /// Of the world that `space` belongs to. It fills on the next tick.
    fn new(space: Rid, tree: &Gd<SceneTree>, fixtures: Rc<Fixtures>) -> Self;

    fn tick(&self, delta: f64);

    fn cache(&self) -> Ref<'_, CollisionCache>;

    /// Bodies are mirrored only once somebody has asked for one of their layers.
    fn want_layers(&self, layers: u32, only_ground: bool);

    /// Whether it has the bodies that have been asked for.
    fn has_wanted_layers(&self) -> bool {
        true
    }

    /// Tells it how much use moving bodies are to sight.
    fn note_rays(&self, rays: usize);

    /// Asks for painted navigation and for the tiles' custom data, which only 2D has.
    fn want_markings(&self, _floors: bool, _paint: &StringName) {}

    /// Whether there are tiles, and none has custom data of this name.
    fn lacks_paint(&self, _name: &StringName) -> bool {
        false
    }

    /// It starts with all the ground that there is.
    fn ground_changes(&self) -> Reader<GroundChange>;

    /// Where any collider comes, goes or moves from now on.
    fn collider_changes(&self) -> Reader<GroundChange>;

    /// Whether everything that was there at the start has been found and read.
    fn is_settled(&self) -> bool;

    /// Lets the next tick do more toward being settled.
    fn rush(&self) {}

    /// Reads everything in a region again on the next tick.
    fn invalidate(&self, region: Aabb);

    /// Whether it has been asked to read something again, and has yet to.
    fn is_invalidated(&self) -> bool;

    /// Has edits that give no notice found within the audit period in these regions, however large
    /// the level is. Call it in every tick in which they matter.
    fn attend_to(&self, _regions: impl Iterator<Item = Aabb>) {}

    /// Reads now what is still unread in a region.
    fn complete(&self, _region: &Aabb) {}

    /// Looks now for moves that would otherwise be found in turn.
    fn find_moves(&self) {}
}
