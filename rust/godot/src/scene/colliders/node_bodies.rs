//! The colliders that are nodes: found through the tree, followed while they move, and audited in turn.

use super::body_watcher::BodyWatcher;
use super::grid_map::{Budget, Grid};
use super::node_body::{AWAKE_TICKS, Entry, Kind};
use super::scene_cache::Inbox;
use super::store::{CachedBody, Store, owner_for};
use crate::class::{id_of, node_from};
use crate::scene::{Geometry, Queries, ThreeD};
use godot::classes::{CsgShape3D, GridMap, PhysicsBody3D, SoftBody3D};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet};
use prowl_core::collision::Aabb;
use prowl_core::collision::upkeep::AUDIT_PERIOD;
use prowl_core::glam::Vec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::VecDeque;

/// The fewest bodies audited in a tick, so that a small level is checked far sooner than promised.
const MIN_AUDITS: usize = 4;
/// The fewest watchers that are made at a time.
const MIN_WATCHERS: usize = 32;

pub struct NodeBodies {
    space: Rid,
    entries: FxHashMap<NodeId, Entry>,
    grids: Vec<NodeId>,
    /// The bodies that are to be given a watcher.
    unwatched: Vec<NodeId>,
    /// The bodies that have shapes which were added through the server, and have been read or have moved.
    hosts: Vec<NodeId>,
    awake: Vec<NodeId>,
    /// Awake too, but polled only in turn, to see whether they have stopped.
    withdrawn: VecDeque<NodeId>,
    audits: Vec<NodeId>,
    next_audit: usize,
    /// The colliders of other worlds, which a viewport can bring into this one without notice. They
    /// take their turns apart, so that they do not change when an edit here is found.
    strangers: OrderedSet<NodeId>,
    next_stranger: usize,
}

/// Notes a node that has entered or left the tree. A shape's coming or going changes its parent.
pub(super) fn note_node(inbox: &mut Inbox, node: &Gd<Node3D>, added: bool) {
    if added { &mut inbox.added } else { &mut inbox.removed }.push(id_of(node));
    if ["CollisionShape3D", "CollisionPolygon3D", "CSGShape3D"]
        .iter()
        .any(|&class| node.is_class(class))
    {
        inbox.added.extend(node.get_parent().map(|parent| id_of(&parent)));
    }
}

/// How many of `count` bodies are audited in one tick.
fn audits_due(count: usize, delta: f64) -> usize {
    let due = (count as f64 * delta / (AUDIT_PERIOD - delta).max(delta)).ceil() as usize;
    due.max(MIN_AUDITS).min(count)
}

impl NodeBodies {
    pub fn new(space: Rid) -> Self {
        Self {
            space,
            entries: FxHashMap::default(),
            grids: Vec::new(),
            unwatched: Vec::new(),
            hosts: Vec::new(),
            awake: Vec::new(),
            withdrawn: VecDeque::new(),
            audits: Vec::new(),
            next_audit: 0,
            strangers: OrderedSet::default(),
            next_stranger: 0,
        }
    }

    /// Whether a body that a query has returned is read from its node.
    pub fn claims(&mut self, node: NodeId, body: Rid, store: &mut Store) -> bool {
        match self.entries.get_mut(&node).map(|entry| &mut entry.kind) {
            Some(Kind::Grid(grid)) => {
                grid.note_octant(body, store);
                true
            }
            // It may have entered the tree in this tick.
            _ => node_from::<Node3D>(node).is_some_and(|node| {
                match_class! { node,
                    node @ PhysicsBody3D => node.get_rid() == body,
                    _ @ SoftBody3D => true,
                    _ @ CsgShape3D => true,
                    _ @ GridMap => true,
                    _ => false,
                }
            }),
        }
    }

    /// Takes in a node if it collides, or reads it again if it is known.
    pub fn add(&mut self, id: NodeId, store: &mut Store) {
        if !self.entries.contains_key(&id) {
            let Some(node) = node_from::<Node3D>(id).filter(|node| node.is_inside_tree()) else {
                return;
            };
            let ground = || owner_for(id, Rid::Invalid, true);
            let (owner, kind) = match_class! { node.clone(),
                body @ PhysicsBody3D => {
                    let (rid, shape_rids) = (body.get_rid(), SmallVec::new());
                    let owner = owner_for(id, rid, body.is_class("StaticBody3D"));
                    (owner, Kind::Body { rid, node: body.upcast(), shape_rids, shape_count: 0, is_host: false })
                },
                body @ SoftBody3D => (owner_for(id, body.get_physics_rid(), false), Kind::Soft(body)),
                node @ CsgShape3D => {
                    if let Some(parent) = node.get_parent().filter(|parent| parent.is_class("CSGShape3D")) {
                        return self.add(id_of(&parent), store);
                    }
                    (ground(), Kind::Csg { node, mesh: None })
                },
                node @ GridMap => (ground(), Kind::Grid(Box::new(Grid::new(node, ground())))),
                _ => return,
            };
            if ThreeD::space_of(&node) != self.space {
                self.strangers.insert(id);
                return;
            }
            self.grids.extend(matches!(kind, Kind::Grid(_)).then_some(id));
            let (cached, place_in_audits) = (CachedBody::of(owner), self.audits.len());
            let entry = Entry { node, kind, cached, watcher: None, awake_for: 0, place_in_audits };
            self.entries.insert(id, entry);
            self.audits.push(id);
        }
        self.refresh(id, store);
        // It is rebuilt at the end of a frame.
        if matches!(self.entries.get(&id), Some(Entry { kind: Kind::Csg { .. }, .. })) {
            self.wake(id);
        }
    }

    pub fn remove(&mut self, id: NodeId, store: &mut Store) {
        self.strangers.swap_remove(&id);
        let Some(entry) = self.entries.remove(&id) else { return };
        if entry.cached.is_withdrawn {
            self.withdrawn.retain(|&other| other != id);
        } else if entry.awake_for > 0 {
            self.awake.retain(|&other| other != id);
        }
        if matches!(entry.kind, Kind::Grid(_)) {
            self.grids.retain(|&other| other != id);
        }
        self.audits.swap_remove(entry.place_in_audits);
        if let Some(moved) =
            self.audits.get(entry.place_in_audits).and_then(|id| self.entries.get_mut(id))
        {
            moved.place_in_audits = entry.place_in_audits;
        }
        entry.erase(store);
    }

    /// Polls a body on each tick, until it has been still for a while.
    pub fn wake(&mut self, id: NodeId) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        if entry.awake_for == 0 {
            self.awake.push(id);
            entry.watcher.iter_mut().for_each(|watcher| watcher.set_listening(false));
        }
        entry.awake_for = AWAKE_TICKS;
    }

    pub fn refresh(&mut self, id: NodeId, store: &mut Store) {
        let is_there =
            |entry: &&mut Entry| entry.node.is_instance_valid() && entry.node.is_inside_tree();
        let Some(entry) = self.entries.get_mut(&id).filter(is_there) else { return };
        let was_host = entry.is_host();
        let needs_polling = entry.read(self.space, store);
        self.unwatched.extend((entry.is_mirrored() && entry.watcher.is_none()).then_some(id));
        self.hosts.extend((was_host || entry.is_host()).then_some(id));
        if needs_polling {
            self.wake(id);
        }
    }

    pub fn refresh_all(&mut self, store: &mut Store) {
        (0..self.audits.len()).for_each(|index| self.refresh(self.audits[index], store));
    }

    pub fn take_hosts(&mut self) -> Vec<NodeId> {
        std::mem::take(&mut self.hosts)
    }

    /// A share of them, since a watcher takes as long to make as its body does to read.
    pub fn take_unwatched(&mut self) -> Vec<NodeId> {
        self.unwatched.sort_unstable();
        self.unwatched.dedup();
        let share = MIN_WATCHERS + self.unwatched.len() / 128;
        let mut taken = self.unwatched.split_off(self.unwatched.len().saturating_sub(share));
        taken.retain(|id| self.entries.get(id).is_some_and(|entry| entry.watcher.is_none()));
        taken
    }

    pub fn set_watcher(&mut self, id: NodeId, mut watcher: BodyWatcher) {
        if let Some(entry) =
            self.entries.get_mut(&id).filter(|entry| entry.node.is_instance_valid())
        {
            watcher.set_listening(entry.awake_for == 0);
            entry.watcher = Some(watcher);
            if entry.node.is_inside_tree() {
                self.wake_if_moved(id);
            }
        }
    }

    /// For a body in the tree that nothing has been watching.
    fn wake_if_moved(&mut self, id: NodeId) {
        let has_moved = |entry: &Entry| {
            !entry.cached.placement.abs_diff_eq(ThreeD::global_transform(&entry.node), 1e-4)
        };
        if self.entries.get(&id).is_some_and(has_moved) {
            self.wake(id);
        }
    }

    pub fn for_each_grid(&mut self, mut visit: impl FnMut(&mut Grid)) {
        for id in &self.grids {
            if let Some(Entry { node, kind: Kind::Grid(grid), .. }) = self.entries.get_mut(id)
                && node.is_instance_valid()
            {
                visit(grid);
            }
        }
    }

    /// Whether every GridMap has been read once.
    pub fn is_settled(&self) -> bool {
        let is_unread =
            |id| matches!(&self.entries[id].kind, Kind::Grid(grid) if !grid.is_settled());
        !self.grids.iter().any(is_unread)
    }

    /// A body with every shape switched off is nowhere in the collision cache, so all such are read as well.
    pub fn refresh_within(&mut self, region: &Aabb, store: &mut Store) {
        for index in 0..self.audits.len() {
            let cached = &self.entries[&self.audits[index]].cached;
            let origin = Vec3::from(cached.placement.translation);
            if cached.shapes.len() != 1
                || region.contains_local_point(origin)
                || store.touches(cached, region)
            {
                self.refresh(self.audits[index], store);
            }
        }
        self.for_each_grid(|grid| grid.invalidate(region, store));
    }

    fn audit_strangers(&mut self, delta: f64, store: &mut Store) {
        for _ in 0..audits_due(self.strangers.len(), delta) {
            self.next_stranger = (self.next_stranger + 1) % self.strangers.len();
            let id = self.strangers[self.next_stranger];
            let node = node_from::<Node3D>(id).filter(|node| node.is_inside_tree());
            if node.is_none_or(|node| ThreeD::space_of(&node) == self.space) {
                self.strangers.swap_remove(&id);
                self.add(id, store);
            }
        }
    }

    fn review_withdrawn(&mut self, store: &mut Store) {
        let (count, turns) = (self.withdrawn.len(), usize::from(AWAKE_TICKS) * 2);
        let is_over = store.review_fallback(self.awake.len() + count);
        for _ in 0..if is_over { count } else { count.div_ceil(turns) } {
            let Some(id) = self.withdrawn.pop_front() else { break };
            let Some(entry) =
                self.entries.get_mut(&id).filter(|entry| entry.node.is_instance_valid())
            else {
                continue;
            };
            if entry.poll(store) && !is_over {
                self.withdrawn.push_back(id);
            } else {
                store.set_withdrawn(&mut entry.cached, false);
                self.awake.push(id);
            }
        }
    }

    pub fn tick(&mut self, delta: f64, store: &mut Store) {
        (0..self.unwatched.len()).for_each(|index| self.wake_if_moved(self.unwatched[index]));
        self.audit_strangers(delta, store);
        for _ in 0..audits_due(self.audits.len(), delta) {
            self.next_audit = (self.next_audit + 1) % self.audits.len();
            let id = self.audits[self.next_audit];
            if !self.entries[&id].looks_unchanged(self.space, store) {
                self.refresh(id, store);
            }
        }
        self.review_withdrawn(store);
        let mut rebuilt = Vec::new();
        self.awake.retain(|&id| {
            let Some(entry) =
                self.entries.get_mut(&id).filter(|entry| entry.node.is_instance_valid())
            else {
                return false;
            };
            entry.awake_for -= 1;
            let has_moved = entry.poll(store);
            self.hosts.extend((has_moved && entry.is_host()).then_some(id));
            if has_moved
                && matches!(entry.kind, Kind::Body { is_host: false, .. })
                && store.withdraws(&entry.cached)
            {
                store.set_withdrawn(&mut entry.cached, true);
                self.withdrawn.push_back(id);
                return false;
            }
            if matches!(entry.kind, Kind::Csg { .. }) && !entry.looks_unchanged(self.space, store) {
                rebuilt.push(id);
            }
            if entry.awake_for == 0 {
                entry.watcher.iter_mut().for_each(|watcher| watcher.set_listening(true));
            }
            entry.awake_for > 0
        });
        rebuilt.into_iter().for_each(|id| self.refresh(id, store));

        // They take turns at being first to the budget.
        let (mut budget, turn) = (Budget::TICK, self.grids.len().min(1));
        self.grids.rotate_left(turn);
        self.for_each_grid(|grid| grid.tick(delta, &mut budget, store));
    }
}
