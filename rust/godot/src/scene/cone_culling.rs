//! Tells the cones of one space whether they are on screen, whether anything near them has moved, and where the walls are.

use super::dimension::Dimension;
use crate::scene::colliders::Colliders;
use crate::scene::{Reader, Views};
use godot::classes::Engine;
use godot::obj::Singleton;
use prowl_core::collision::{Aabb, CollisionCache, GroundChange};
use prowl_core::glam::{Vec3, Vec3Swizzles};
use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

pub struct ConeCulling<D: Dimension> {
    colliders: Rc<D::Colliders>,
    collider_changes: Reader<GroundChange>,
    /// Of this tick and the last, since a body reaches the physics engine a tick after its node.
    recent: RefCell<[Vec<GroundChange>; 2]>,
    views: RefCell<Views>,
    tick: Cell<Option<u64>>,
    is_settled: Cell<bool>,
}

impl<D: Dimension> ConeCulling<D> {
    pub fn new(colliders: Rc<D::Colliders>, views: Views) -> Self {
        Self {
            collider_changes: colliders.collider_changes(),
            colliders,
            recent: RefCell::default(),
            views: views.into(),
            tick: Cell::new(None),
            is_settled: Cell::new(false),
        }
    }

    /// Call it in each tick before asking anything.
    pub fn refresh(&self) {
        let tick = Some(Engine::singleton().get_physics_frames());
        if self.tick.replace(tick) != tick {
            self.recent
                .replace_with(|[last, _]| [self.collider_changes.take(), std::mem::take(last)]);
            self.views.borrow_mut().refresh::<D>();
            self.is_settled.set(self.colliders.is_settled());
        }
    }

    /// With room for a camera that moves before the next tick.
    pub fn is_on_screen(&self, eye: Vec3, range: f32) -> bool {
        self.views.borrow().may_show(eye, 1.25 * range + 2.0 * D::METRE)
    }

    /// The collision cache, if it has all that is on these layers. `extent` is what a cone covers.
    pub fn cache_for(&self, extent: Aabb, mask: u32) -> Option<Ref<'_, CollisionCache>> {
        self.colliders.want_layers(mask, false);
        self.colliders
            .attend_to([Aabb::new(extent.mins / D::METRE, extent.maxs / D::METRE)].into_iter());
        self.is_settled
            .get()
            .then(|| self.colliders.cache())
            .filter(|_| self.colliders.has_wanted_layers())
    }

    pub fn has_changed_near(&self, eye: Vec3, range: f32, mask: u32) -> bool {
        let eye = eye / D::METRE;
        let range = range / D::METRE;
        let is_near = |change: &GroundChange| {
            let gap = change
                .bounds
                .map_or(Vec3::ZERO, |bounds| eye.clamp(bounds.mins, bounds.maxs) - eye);
            change.layers & mask != 0 && gap.xz().length_squared() <= range * range && gap.y <= 0.0
        };
        self.recent.borrow().iter().flatten().any(is_near)
    }
}
