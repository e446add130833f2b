//! The colliders that are nodes: found through the tree, followed while they move, and audited in turn.

use super::body_watcher::BodyWatcher;
use super::node_body::{AWAKE_TICKS, Entry, Kind, REBUILD_TICKS};
use super::store::{Mirrored, Store};
use super::{AUDIT_PERIOD, Inbox, SharedInbox};
use crate::engine::{id_of, node_from};
use godot::classes::{CsgShape3D, GridMap, PhysicsBody3D, SoftBody3D, StaticBody3D};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::mirror::Aabb;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The fewest bodies audited in a tick, so that a small level is checked far sooner than promised.
const MIN_AUDITS: usize = 4;

pub struct NodeBodies {
    space: Rid,
    inbox: SharedInbox,
    entries: FxHashMap<NodeId, Entry>,
    awake: Vec<NodeId>,
    rota: Vec<NodeId>,
    next_audit: usize,
}

/// Notes a node that has entered or left the tree. A shape's coming or going changes its parent.
pub fn note(inbox: &mut Inbox, node: &Gd<Node3D>, added: bool) {
    if added { &mut inbox.added } else { &mut inbox.removed }.push(id_of(node));
    if ["CollisionShape3D", "CollisionPolygon3D", "CSGShape3D"]
        .iter()
        .any(|&class| node.is_class(class))
    {
        inbox.added.extend(node.get_parent().map(|parent| id_of(&parent)));
    }
}

impl NodeBodies {
    pub fn new(space: Rid, inbox: SharedInbox) -> Self {
        Self {
            space,
            inbox,
            entries: FxHashMap::default(),
            awake: Vec::new(),
            rota: Vec::new(),
            next_audit: 0,
        }
    }

    /// The RID of a body that is mirrored from its node.
    pub fn rid_of(&self, node: NodeId) -> Option<Rid> {
        match &self.entries.get(&node)?.kind {
            Kind::Body { rid, .. } => Some(*rid),
            Kind::Soft(body) => body.is_instance_valid().then(|| body.get_physics_rid()),
            Kind::Builder { .. } => None,
        }
    }

    /// Takes in a node if it collides, or reads it again if it is known.
    pub fn add(&mut self, id: NodeId, store: &mut Store) {
        if !self.entries.contains_key(&id) {
            let Some(node) = node_from::<Node3D>(id).filter(|node| node.is_inside_tree()) else {
                return;
            };
            let kind = match_class! { node.clone(),
                body @ PhysicsBody3D => Kind::Body { rid: body.get_rid(), node: body.upcast(), shape_rids: SmallVec::new() },
                body @ SoftBody3D => Kind::Soft(body),
                shape @ CsgShape3D => {
                    if let Some(parent) = shape.get_parent().filter(|parent| parent.is_class("CSGShape3D")) {
                        return self.add(id_of(&parent), store);
                    }
                    Kind::Builder { bounds: None, revision: 0, audited_in_tick: 0 }
                },
                _ @ GridMap => Kind::Builder { bounds: None, revision: 0, audited_in_tick: 0 },
                _ => return,
            };
            let mirrored = Mirrored::new(id, node_from::<StaticBody3D>(id).is_some());
            self.entries.insert(
                id,
                Entry {
                    node,
                    kind,
                    mirrored,
                    watcher: None,
                    awake_for: 0,
                    place_in_rota: self.rota.len(),
                },
            );
            self.rota.push(id);
        }
        self.refresh(id, store);
        if matches!(self.entries.get(&id), Some(Entry { kind: Kind::Builder { .. }, .. })) {
            self.wake(id);
        }
    }

    pub fn remove(&mut self, id: NodeId, store: &mut Store) {
        let Some(mut entry) = self.entries.remove(&id) else { return };
        store.erase(&mut entry.mirrored);
        if let Kind::Body { shape_rids, .. } = entry.kind {
            shape_rids.into_iter().for_each(|rid| store.shapes.release(rid, id));
        }
        self.awake.retain(|&other| other != id);
        self.rota.swap_remove(entry.place_in_rota);
        if let Some(moved) =
            self.rota.get(entry.place_in_rota).and_then(|id| self.entries.get_mut(id))
        {
            moved.place_in_rota = entry.place_in_rota;
        }
    }

    /// Polls a body on each tick, until it has been still for a while.
    pub fn wake(&mut self, id: NodeId) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        if entry.awake_for == 0 {
            self.awake.push(id);
            entry.watcher.iter_mut().for_each(|watcher| watcher.set_listening(false));
        }
        entry.awake_for =
            if matches!(entry.kind, Kind::Builder { .. }) { REBUILD_TICKS } else { AWAKE_TICKS };
    }

    pub fn refresh(&mut self, id: NodeId, store: &mut Store) {
        let Some(entry) = self.entries.get_mut(&id).filter(|entry| entry.node.is_instance_valid())
        else {
            return;
        };
        let needs_polling = entry.read(self.space, store);
        let is_mirrored =
            !entry.mirrored.shapes.is_empty() || matches!(entry.kind, Kind::Builder { .. });
        if is_mirrored && entry.watcher.is_none() {
            let mut watcher = BodyWatcher::attach(&entry.node, &self.inbox);
            watcher.set_listening(entry.awake_for == 0);
            entry.watcher = Some(watcher);
        }
        if needs_polling {
            self.wake(id);
        }
    }

    pub fn refresh_all(&mut self, store: &mut Store) {
        (0..self.rota.len()).for_each(|index| self.refresh(self.rota[index], store));
    }

    /// A body with every shape switched off is nowhere in the mirror, so all such are read as well.
    pub fn refresh_within(&mut self, region: &Aabb, store: &mut Store) {
        for index in 0..self.rota.len() {
            let mirrored = &self.entries[&self.rota[index]].mirrored;
            let origin = Vec3::from(mirrored.placement.translation);
            if mirrored.shapes.len() != 1
                || region.contains_local_point(origin)
                || store.touches(mirrored, region)
            {
                self.refresh(self.rota[index], store);
            }
        }
    }

    /// `rebuilt` is told where a CSG shape's or a GridMap's bodies may have changed.
    pub fn tick(&mut self, delta: f64, store: &mut Store, mut rebuilt: impl FnMut(Aabb)) {
        let due = (self.rota.len() as f64 * delta
            / (AUDIT_PERIOD - REBUILD_TICKS as f64 * delta).max(delta))
        .ceil() as usize;
        for _ in 0..due.max(MIN_AUDITS).min(self.rota.len()) {
            self.next_audit = (self.next_audit + 1) % self.rota.len();
            let id = self.rota[self.next_audit];
            if !self.entries[&id].looks_unchanged(self.space, store) {
                self.refresh(id, store);
            }
        }
        self.awake.retain(|id| {
            let Some(entry) =
                self.entries.get_mut(id).filter(|entry| entry.node.is_instance_valid())
            else {
                return false;
            };
            entry.awake_for -= 1;
            entry.poll(store, &mut rebuilt);
            if entry.awake_for == 0 {
                entry.watcher.iter_mut().for_each(|watcher| watcher.set_listening(true));
            }
            entry.awake_for > 0
        });
    }
}
