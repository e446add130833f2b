//! Remembers roughly where the nodes of a class reach, so that those far away are seldom read.

use crate::class::{EngineNode, id_of, node_from};
use crate::ffi::Subscription;
use crate::scene::watch_tree;
use godot::classes::Engine;
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap};
use prowl_core::glam::Vec3;
use std::cell::RefCell;
use std::rc::Rc;

/// So many are measured again for each tick that passes. Up to that many are all taken to be near.
const SHARE: usize = 64;

/// A ball on a canvas. Those on different canvases can meet anywhere.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub center: Vec3,
    pub radius: f32,
    pub canvas: Rid,
}

pub(super) struct Survey<T: EngineNode> {
    reaches: Rc<RefCell<OrderedMap<NodeId, Option<Reach>>>>,
    measure: fn(&Gd<T>) -> Reach,
    /// How far one may come between two measurements.
    slack: f32,
    next: usize,
    tick: u64,
    _subscriptions: [Subscription; 2],
}

impl<T: EngineNode> Survey<T> {
    pub fn new(tree: &Gd<SceneTree>, slack: f32, measure: fn(&Gd<T>) -> Reach) -> Self {
        let reaches = Rc::<RefCell<OrderedMap<_, _>>>::default();
        let noted = reaches.clone();
        let _subscriptions = watch_tree(tree, move |node: &Gd<T>, is_added| {
            let (reaches, id) = (&mut *noted.borrow_mut(), id_of(node));
            _ = if is_added { reaches.insert(id, None) } else { reaches.swap_remove(&id) };
        });
        Self { reaches, measure, slack, next: 0, tick: 0, _subscriptions }
    }

    /// Those that may reach into a ball, oldest first.
    pub fn near(&mut self, ball: Reach) -> Vec<Gd<T>> {
        let (reaches, tick) =
            (&mut *self.reaches.borrow_mut(), Engine::singleton().get_physics_frames());
        let in_tree =
            |id| node_from::<T>(id).filter(|node| node.upcast_ref::<Node>().is_inside_tree());
        let (count, passed) = (reaches.len(), tick - std::mem::replace(&mut self.tick, tick));
        for _ in 0..(passed as usize).saturating_mul(SHARE).min(count) {
            self.next = (self.next + 1) % count;
            reaches[self.next] = None;
        }
        let mut near = Vec::new();
        for (&id, reach) in reaches {
            if reach.is_none() && count > SHARE {
                *reach = in_tree(id).as_ref().map(self.measure);
            }
            let is_far = |reach: Reach| {
                reach.canvas == ball.canvas
                    && reach.center.distance_squared(ball.center)
                        > (1.5 * reach.radius + ball.radius + self.slack).powi(2)
            };
            near.extend((count <= SHARE || !reach.is_some_and(is_far)).then_some(id));
        }
        near.sort_unstable();
        near.into_iter().filter_map(in_tree).collect()
    }
}
