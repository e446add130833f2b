//! A broad phase for lights and occluders. It caches a bounding sphere for each node of a class, so
//! that distant nodes are seldom read.

use crate::class::{EngineNode, id_of, node_from};
use crate::ffi::Subscription;
use crate::scene::watch_tree;
use godot::classes::Engine;
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap};
use prowl_core::glam::Vec3;
use std::cell::RefCell;
use std::rc::Rc;

/// The nodes whose bounds are measured again for each tick that passes. With no more nodes than
/// this, none is measured and all count as near.
const REFRESHES_PER_TICK: usize = 64;

/// A sphere round all that a node affects. Spheres on different canvases cannot be compared, and
/// always count as overlapping.
#[derive(Clone, Copy)]
pub(super) struct BoundingSphere {
    pub center: Vec3,
    pub radius: f32,
    pub canvas: Rid,
}

pub(super) struct ProximityIndex<T: EngineNode> {
    /// Each node's bounds, or `None` if they are due to be measured.
    spheres: Rc<RefCell<OrderedMap<NodeId, Option<BoundingSphere>>>>,
    measure: fn(&Gd<T>) -> BoundingSphere,
    /// How far a node may move between two measurements and still be found, in world units.
    move_margin: f32,
    /// The index of the node whose bounds expired last.
    next: usize,
    /// The physics tick of the last query.
    tick: u64,
    _subscriptions: [Subscription; 2],
}

impl<T: EngineNode> ProximityIndex<T> {
    pub fn new(
        tree: &Gd<SceneTree>,
        move_margin: f32,
        measure: fn(&Gd<T>) -> BoundingSphere,
    ) -> Self {
        let spheres = Rc::<RefCell<OrderedMap<_, _>>>::default();
        let noted = spheres.clone();
        let _subscriptions = watch_tree(tree, move |node: &Gd<T>, is_added| {
            let spheres = &mut *noted.borrow_mut();
            let id = id_of(node);
            if is_added {
                spheres.insert(id, None);
            } else {
                spheres.swap_remove(&id);
            }
        });
        Self { spheres, measure, move_margin, next: 0, tick: 0, _subscriptions }
    }

    /// Returns the nodes that may reach into a sphere, oldest first.
    pub fn near(&mut self, query: BoundingSphere) -> Vec<Gd<T>> {
        let spheres = &mut *self.spheres.borrow_mut();
        let tick = Engine::singleton().get_physics_frames();
        let in_tree =
            |id| node_from::<T>(id).filter(|node| node.upcast_ref::<Node>().is_inside_tree());
        let count = spheres.len();
        let passed = tick - std::mem::replace(&mut self.tick, tick);
        for _ in 0..(passed as usize).saturating_mul(REFRESHES_PER_TICK).min(count) {
            self.next = (self.next + 1) % count;
            spheres[self.next] = None;
        }
        let mut near = Vec::new();
        for (&id, sphere) in spheres {
            if sphere.is_none() && count > REFRESHES_PER_TICK {
                *sphere = in_tree(id).as_ref().map(self.measure);
            }
            let is_far = |sphere: BoundingSphere| {
                sphere.canvas == query.canvas
                    && sphere.center.distance_squared(query.center)
                        > (1.5 * sphere.radius + query.radius + self.move_margin).powi(2)
            };
            if count <= REFRESHES_PER_TICK || !sphere.is_some_and(is_far) {
                near.push(id);
            }
        }
        near.sort_unstable();
        near.into_iter().filter_map(in_tree).collect()
    }
}
