//! Defines `Colliders`, through which maps and senses use the collision cache of a 2D or 3D world.

use super::body_reader::BodyReader;
use super::body_tracker::BodyTracker;
use super::unbaked::Unbaked;
use crate::scene::{Geometry, Reader, ResourceWatch};
use godot::prelude::*;
use prowl_core::collision::{Aabb, CollisionCache, GroundChange};
use prowl_core::glam::Vec3;
use std::cell::{Ref, RefCell};
use std::rc::Rc;

/// The region that holds every collider.
pub const EVERYWHERE: Aabb = Aabb { mins: Vec3::MIN, maxs: Vec3::MAX };

/// Turns the engine's box or rectangle into a region in metres. Returns `None` if it is not finite.
pub fn region_from<D: Geometry>(bounds: D::Bounds) -> Option<Aabb> {
    let [corner, size] = D::bounds_to_core(bounds).map(|part| part / D::METRE);
    (corner + size).is_finite().then(|| Aabb::from_points([corner, corner + size]))
}

/// The copy of one world's colliders. All its lengths are metres.
pub trait Colliders: 'static {
    type BodyReader: BodyReader;

    /// Starts a copy of the world that `space` belongs to. The copy fills on the next tick.
    fn new(space: Rid, tree: &Gd<SceneTree>, unbaked: Rc<Unbaked>) -> Self;

    fn tracker(&self) -> &RefCell<BodyTracker<Self::BodyReader>>;

    fn tick(&self, delta: f64);

    fn cache(&self) -> Ref<'_, CollisionCache> {
        Ref::map(self.tracker().borrow(), |tracker| &tracker.store.cache)
    }

    /// Asks for the bodies on some layers. A body is copied only once one of its layers is wanted.
    fn want_layers(&self, layers: u32, only_ground: bool);

    /// Whether the copy has the bodies that have been asked for.
    fn has_wanted_layers(&self) -> bool {
        true
    }

    /// Counts the rays that sight has cast, which decide whether moving bodies are worth following.
    fn note_rays(&self, rays: usize) {
        self.tracker().borrow_mut().store.fallback.note_rays(rays);
    }

    /// Asks for painted navigation and for the tiles' custom data, which only 2D has.
    fn want_markings(&self, _floors: bool, _paint: &StringName) {}

    /// Whether there are tiles, and none has custom data of this name.
    fn lacks_paint(&self, _name: &StringName) -> bool {
        false
    }

    /// Returns a reader of the changes to the ground. It starts with all the ground that there is.
    fn ground_changes(&self) -> Reader<GroundChange> {
        self.tracker().borrow().store.read_ground()
    }

    /// Returns a reader of the places where any collider comes, goes or moves from now on.
    fn collider_changes(&self) -> Reader<GroundChange> {
        self.tracker().borrow().store.collider_changes.reader()
    }

    /// Whether everything that was there at the start has been found and read.
    fn is_settled(&self) -> bool;

    /// Gives the next tick a larger budget for the first search of the world.
    fn rush(&self) {}

    /// Reads everything in a region again on the next tick.
    fn invalidate(&self, region: Aabb) {
        self.tracker().borrow().inbox.borrow_mut().invalidated.push(region);
        ResourceWatch::audit_all_soon();
    }

    /// Whether the next tick is going to read a region, or everything, again.
    fn is_invalidated(&self) -> bool {
        self.is_outdated() || !self.tracker().borrow().inbox.borrow().invalidated.is_empty()
    }

    /// Whether the copy was made with settings that have changed since.
    fn is_outdated(&self) -> bool {
        false
    }

    /// Makes sure that an edit in these regions is found within the audit period, even if it gives
    /// no notice and the level is large. Call it in every tick in which the regions matter.
    fn attend_to(&self, _regions: impl Iterator<Item = Aabb>) {}

    /// Reads at once whatever is still unread in a region.
    fn complete(&self, _region: &Aabb) {}

    /// Polls at once the bodies whose moves the round-robin check would find only later.
    fn find_moves(&self) {
        if !Self::BodyReader::HAS_WATCHERS {
            self.tracker().borrow_mut().poll_all();
        }
    }
}
