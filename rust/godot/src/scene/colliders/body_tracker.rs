//! Tracks the body nodes of one 2D or 3D world.
//!
//! The tree's signals tell which bodies there are. A body that moves is *awake*, and is polled in every
//! tick. A body that is *asleep* is woken by its watcher, or by a round-robin check if it has none. A second
//! round-robin *audits* all bodies, for the edits of which Godot gives no notice.

use super::body_reader::{BodyReader, NodeBody};
use super::inbox::{Inbox, SceneChanges};
use super::store::ColliderStore;
use crate::class::{id_of, node_from};
use crate::ffi::Subscription;
use crate::scene::{Geometry, Queries, watch_tree};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet, RoundRobin};
use prowl_core::collision::Aabb;
use smallvec::SmallVec;

/// The ticks after its last move at which a watched body falls asleep.
const AWAKE_TICKS: u8 = 30;
/// Each withdrawn body is polled once in this many ticks, to see whether it has stopped.
const WITHDRAWN_POLL_TICKS: usize = 60;
/// The fewest watchers in one batch. Batches are limited, because making a watcher takes as long as
/// reading its body.
const MIN_NEW_WATCHERS: usize = 32;
/// A batch grows by one watcher for every this many bodies that lack one.
const BODIES_PER_NEW_WATCHER: usize = 128;

type NodeOf<R> = Gd<<<R as BodyReader>::Dimension as Geometry>::Spatial>;

struct TrackedBody<R: BodyReader> {
    body: NodeBody<R>,
    /// The ticks until the body falls asleep. It is 0 while the body sleeps.
    awake_ticks: u8,
    /// Whether the body's moves are detected, by a watcher, by polling or by the round-robin check.
    is_followed: bool,
}

impl<R: BodyReader> TrackedBody<R> {
    /// Moves the body's colliders to where the body is, and returns whether that is a new place.
    fn poll(&mut self, reader: &mut R, store: &mut ColliderStore<R::Shapes>) -> bool {
        let placement = R::placement(&self.body);
        let has_moved = store.move_to(&mut self.body.cached, placement);
        if has_moved {
            reader.follow_move(&self.body, store);
        }
        has_moved
    }
}

pub struct BodyTracker<R: BodyReader> {
    pub reader: R,
    pub store: ColliderStore<R::Shapes>,
    pub inbox: Inbox,
    space: Rid,
    /// Every body of this world, in the order of the audits.
    bodies: RoundRobin<NodeId, TrackedBody<R>>,
    awake: OrderedSet<NodeId>,
    /// The moving bodies that the fallback leaves out of the collision cache. They are not in `awake`.
    withdrawn: RoundRobin<NodeId>,
    /// The bodies that have no watcher to report their moves.
    unwatched: RoundRobin<NodeId>,
    /// The bodies of other worlds, which a viewport can bring into this one without notice. They
    /// have their own round-robin, so that they do not delay finding an edit in this world.
    foreign: RoundRobin<NodeId>,
    _subscriptions: [Subscription; 2],
}

impl<R: BodyReader> BodyTracker<R> {
    pub fn new(
        space: Rid,
        tree: &Gd<SceneTree>,
        inbox: Inbox,
        reader: R,
        store: ColliderStore<R::Shapes>,
    ) -> Self {
        let noted = inbox.clone();
        let _subscriptions = watch_tree(tree, move |node: &NodeOf<R>, is_added| {
            R::note_node(&mut noted.borrow_mut(), node, is_added);
        });
        Self {
            reader,
            store,
            inbox,
            space,
            bodies: RoundRobin::default(),
            awake: OrderedSet::default(),
            withdrawn: RoundRobin::default(),
            unwatched: RoundRobin::default(),
            foreign: RoundRobin::default(),
            _subscriptions,
        }
    }

    pub fn contains(&self, id: NodeId) -> bool {
        self.bodies.contains(id)
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> {
        self.bodies.keys()
    }

    /// Empties the inbox. Nodes that have joined or left a fixture or a character count as removed and added.
    pub fn take_changes(&self) -> SceneChanges {
        let mut changes = self.inbox.take();
        for node in self.store.unbaked.take_changes() {
            changes.replace(node);
        }
        changes
    }

    /// Adds, removes, reads and wakes the bodies that `changes` names.
    pub fn apply(&mut self, changes: &SceneChanges) {
        changes.removed.iter().for_each(|&id| self.remove(id));
        changes.to_read.iter().for_each(|&id| self.add(id));
        if !changes.invalidated.is_empty() {
            self.read_within(&changes.invalidated);
        }
        changes.moved.iter().for_each(|&id| self.wake(id));
    }

    /// Looks for changes that gave no notice, and follows the bodies that move. Call it after
    /// `apply`.
    pub fn tick(&mut self, delta: f64) {
        self.check_for_moves(R::MOVE_CHECKS_PER_TICK);
        self.audit_foreign(delta);
        self.audit(delta);
        self.review_withdrawn();
        self.poll_awake();
    }

    pub fn read_all(&mut self) {
        for id in Vec::from_iter(self.ids()) {
            self.read(id);
        }
    }

    /// Moves every body's colliders to where the body is now, and wakes none.
    pub fn poll_all(&mut self) {
        self.bodies.for_each_mut(|tracked| {
            if tracked.body.node.is_instance_valid() {
                tracked.poll(&mut self.reader, &mut self.store);
            }
        });
    }

    /// Returns the next few bodies that need a watcher. Call `set_watched` for each.
    pub fn take_unwatched(&mut self) -> Vec<NodeId> {
        let share = MIN_NEW_WATCHERS + self.unwatched.len() / BODIES_PER_NEW_WATCHER;
        let taken = Vec::from_iter(self.unwatched.keys().take(share));
        for &id in &taken {
            self.unwatched.remove(id);
        }
        taken
    }

    /// Lets `attach` give a body its watcher, and catches up on any move that came before.
    pub fn set_watched(&mut self, id: NodeId, attach: impl FnOnce(&mut R::BodySource)) {
        let Some(TrackedBody { body, awake_ticks, .. }) = self.bodies.get_mut(id) else { return };
        if !body.node.is_instance_valid() {
            return;
        }
        attach(&mut body.source);
        R::set_listening(body, *awake_ticks == 0);
        if body.node.upcast_ref::<Node>().is_inside_tree() && R::has_moved(body) {
            self.wake(id);
        }
    }

    fn node_in_tree(id: NodeId) -> Option<NodeOf<R>> {
        node_from(id).filter(|node: &NodeOf<R>| node.upcast_ref::<Node>().is_inside_tree())
    }

    /// Starts to track a node if it collides, or reads it again if it is known.
    fn add(&mut self, id: NodeId) {
        let known = if self.contains(id) { Some(id) } else { self.admit(id) };
        let Some(id) = known else { return };
        self.read(id);
        if self.bodies.get(id).is_some_and(|tracked| R::is_rebuilt_late(&tracked.body)) {
            self.wake(id);
        }
    }

    /// Starts to track the body that a node belongs to, and returns its id. Returns `None` if there
    /// is no such body in this world.
    fn admit(&mut self, id: NodeId) -> Option<NodeId> {
        let body = self.reader.body_of(Self::node_in_tree(id)?, &self.store)?;
        let id = id_of(&body.node);
        if !self.contains(id) && R::Dimension::space_of(&body.node) != self.space {
            self.foreign.insert(id, ());
            return None;
        }
        self.bodies.insert(id, TrackedBody { body, awake_ticks: 0, is_followed: false });
        Some(id)
    }

    fn remove(&mut self, id: NodeId) {
        self.foreign.remove(id);
        let Some(TrackedBody { mut body, .. }) = self.bodies.remove(id) else { return };
        self.awake.swap_remove(&id);
        self.withdrawn.remove(id);
        self.unwatched.remove(id);
        self.store.erase(&mut body.cached);
        self.reader.release(body, &mut self.store);
    }

    fn read(&mut self, id: NodeId) {
        let Some(tracked) = self.bodies.get_mut(id) else { return };
        if !tracked.body.node.is_instance_valid() {
            return;
        }
        let needs_polling = self.reader.read(&mut tracked.body, &mut self.store);
        if !tracked.is_followed && self.reader.needs_following(&tracked.body) {
            tracked.is_followed = true;
            self.unwatched.insert(id, ());
        }
        if needs_polling {
            self.wake(id);
        }
    }

    /// Reads again the bodies that are in any of `regions`, or that an edit may have brought there.
    fn read_within(&mut self, regions: &[Aabb]) {
        self.check_for_moves(usize::MAX);
        let is_concerned = |tracked: &TrackedBody<R>| {
            let cached = &tracked.body.cached;
            let origin = cached.placement.translation.into();
            let meets = |region: &Aabb| {
                region.contains_local_point(origin) || self.store.touches(cached, region)
            };
            // The collision cache does not know where a disabled shape is. So every body is read
            // that may have one, which is any body without exactly one cached shape.
            cached.shapes.len() != 1 || regions.iter().any(meets)
        };
        let concerned = self.bodies.iter().filter(|(_, tracked)| is_concerned(tracked));
        for id in Vec::from_iter(concerned.map(|(id, _)| id)) {
            self.read(id);
        }
    }

    fn wake(&mut self, id: NodeId) {
        let Some(tracked) = self.bodies.get_mut(id) else { return };
        if tracked.awake_ticks == 0 {
            self.awake.insert(id);
            R::set_listening(&mut tracked.body, false);
            if !R::HAS_WATCHERS {
                self.unwatched.remove(id);
            }
        }
        tracked.awake_ticks = AWAKE_TICKS;
    }

    /// Checks up to `count` of the bodies without a watcher, and wakes those that have moved.
    fn check_for_moves(&mut self, count: usize) {
        let mut moved = Vec::new();
        self.unwatched.take_turns(count, |id, ()| {
            if self.bodies.get(id).is_some_and(|tracked| R::has_moved(&tracked.body)) {
                moved.push(id);
            }
        });
        moved.into_iter().for_each(|id| self.wake(id));
    }

    fn audit(&mut self, delta: f64) {
        let mut suspects = SmallVec::<[NodeId; 32]>::new();
        self.bodies.take_turns(R::audits_per_tick(self.bodies.len(), delta), |id, tracked| {
            if !self.reader.looks_unchanged(&tracked.body, &self.store) {
                suspects.push(id);
            }
        });
        suspects.into_iter().for_each(|id| self.read(id));
    }

    fn audit_foreign(&mut self, delta: f64) {
        let count = self.foreign.len();
        for _ in 0..R::audits_per_tick(count, delta).min(count) {
            let Some(id) = self.foreign.next_turn() else { break };
            let node = Self::node_in_tree(id);
            if node.is_none_or(|node| R::Dimension::space_of(&node) == self.space) {
                self.foreign.remove(id);
                self.add(id);
            }
        }
    }

    /// Puts withdrawn bodies back into the collision cache once they stop, or once the fallback changes.
    fn review_withdrawn(&mut self) {
        let count = self.withdrawn.len();
        let restores_all = self.store.review_fallback(self.awake.len() + count);
        let turns = if restores_all {
            count
        } else if R::HAS_WATCHERS {
            count.div_ceil(WITHDRAWN_POLL_TICKS)
        } else {
            // A body that cannot sleep costs a poll in every tick even after it has stopped.
            0
        };
        for _ in 0..turns {
            let Some(id) = self.withdrawn.next_turn() else { break };
            let Some(tracked) = self.bodies.get_mut(id) else { continue };
            let has_moved = tracked.body.node.is_instance_valid()
                && tracked.poll(&mut self.reader, &mut self.store);
            if restores_all || !has_moved {
                self.store.set_withdrawn(&mut tracked.body.cached, false);
                self.withdrawn.remove(id);
                self.awake.insert(id);
            }
        }
    }

    fn poll_awake(&mut self) {
        let Self { reader, store, bodies, awake, withdrawn, .. } = self;
        let mut rebuilt = Vec::new();
        awake.retain(|&id| {
            let Some(tracked) = bodies.get_mut(id) else { return false };
            if !tracked.body.node.is_instance_valid() {
                return false;
            }
            if tracked.poll(reader, store) {
                tracked.awake_ticks = AWAKE_TICKS;
                if R::can_withdraw(&tracked.body) && store.withdraws(&tracked.body.cached) {
                    store.set_withdrawn(&mut tracked.body.cached, true);
                    withdrawn.insert(id, ());
                    return false;
                }
            } else if R::HAS_WATCHERS {
                tracked.awake_ticks -= 1;
            }
            if R::is_rebuilt_late(&tracked.body) && !reader.looks_unchanged(&tracked.body, store) {
                rebuilt.push(id);
            }
            if tracked.awake_ticks == 0 {
                R::set_listening(&mut tracked.body, true);
            }
            tracked.awake_ticks > 0
        });
        rebuilt.into_iter().for_each(|id| self.read(id));
    }
}
