//! The colliders that are nodes: found through the tree, followed while they move, and audited in turn.

use super::body_watcher::BodyWatcher;
use super::store::{LocalShape, Mirrored, Store, placement_of};
use super::{AUDIT_PERIOD, Inbox, SharedInbox, region_from};
use crate::engine::{Geometry, Queries, Shapes, ThreeD, id_of, in_editor, node_from};
use godot::classes::{
    CollisionObject3D, CsgShape3D, Engine, GridMap, PhysicsBody3D, PhysicsServer3D, SoftBody3D,
    StaticBody3D,
};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::mirror::{Aabb, Shape, transformed};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// Ticks for which a body is polled after it last moved.
const AWAKE_TICKS: u8 = 30;

/// Ticks after a change within which a CSG shape or a GridMap has rebuilt its bodies.
const REBUILD_TICKS: u8 = 3;

/// Auditing a GridMap reads every cell, so it is not done more often than this.
const BUILDER_AUDIT_TICKS: u64 = 15;

/// The fewest bodies audited in a tick, so that a small level is checked far sooner than promised.
const MIN_AUDITS: usize = 4;

enum Kind {
    Body {
        node: Gd<CollisionObject3D>,
        rid: Rid,
        shape_rids: SmallVec<[Rid; 1]>,
    },
    /// Its points can be anywhere, so every ray on its layers is left to the engine.
    Soft(Gd<SoftBody3D>),
    /// A CSG root or a GridMap. Its bodies are found on the server, within these local bounds.
    Builder {
        bounds: Option<Aabb>,
        revision: u64,
        audited_in_tick: u64,
    },
}

struct Entry {
    node: Gd<Node3D>,
    kind: Kind,
    mirrored: Mirrored,
    watcher: Option<BodyWatcher>,
    awake_for: u8,
    place_in_rota: usize,
}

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

impl Entry {
    /// The editor does not step physics, so there the node is the only truth.
    fn placement(&self) -> Affine3A {
        match self.kind {
            Kind::Body { rid, .. } if !in_editor() => placement_of(rid),
            _ => ThreeD::global_transform(&self.node),
        }
    }

    fn poll(&mut self, store: &mut Store, rebuilt: &mut impl FnMut(Aabb)) {
        let before = self.mirrored.placement;
        self.mirrored.placement = self.placement();
        let moved = before != self.mirrored.placement;
        if let Kind::Builder { bounds, revision, .. } = &mut self.kind {
            let old = bounds.map(|bounds| transformed(&bounds, &before));
            let latest = builder_revision(&self.node);
            if std::mem::replace(revision, latest) != latest {
                *bounds = builder_bounds(&self.node);
            }
            let new = bounds.map(|bounds| transformed(&bounds, &self.mirrored.placement));
            old.filter(|&old| Some(old) != new).into_iter().chain(new).for_each(rebuilt);
            self.awake_for = if moved { REBUILD_TICKS } else { self.awake_for };
        } else if moved {
            self.awake_for = AWAKE_TICKS;
            store.write(&mut self.mirrored);
        }
    }

    /// The quick half of an audit, which covers only what gives no notice.
    fn looks_unchanged(&self, space: Rid, store: &Store) -> bool {
        let Kind::Body { node, rid, shape_rids } = &self.kind else { return false };
        let layers = self.mirrored.owner.layers;
        if !node.is_instance_valid() || node.get_collision_layer() != layers {
            return false;
        }
        let (mut known, mut same) = (shape_rids.iter().zip(&self.mirrored.shapes), true);
        if layers & store.wanted_for(&self.mirrored.owner) != 0 {
            ThreeD::for_each_shape(node, |shape, local| {
                same &= known
                    .next()
                    .is_some_and(|(rid, known)| known.1 == local && *rid == shape.get_rid());
            });
            same &= PhysicsServer3D::singleton().body_get_space(*rid) == space;
        }
        same && known.next().is_none()
    }

    /// Reads everything about it. Returns whether it has to be polled for a while.
    fn read(&mut self, space: Rid, store: &mut Store) -> bool {
        let id = id_of(&self.node);
        let mut shapes = SmallVec::new();
        let layers = match &mut self.kind {
            Kind::Builder { revision, audited_in_tick, .. } => {
                let tick = Engine::singleton().get_physics_frames();
                if tick < *audited_in_tick + BUILDER_AUDIT_TICKS {
                    return false;
                }
                *audited_in_tick = tick;
                return *revision != builder_revision(&self.node);
            }
            Kind::Soft(body) => {
                if ThreeD::space_of(&self.node) == space {
                    let anywhere = || {
                        Arc::new(Shape::Unknown(Aabb::from_half_extents(
                            Vec3::ZERO,
                            Vec3::splat(1e6),
                        )))
                    };
                    shapes.push(
                        self.mirrored
                            .shapes
                            .first()
                            .cloned()
                            .unwrap_or_else(|| (anywhere(), Affine3A::IDENTITY)),
                    );
                }
                body.get_collision_layer()
            }
            Kind::Body { node, rid, shape_rids } => {
                let layers = node.get_collision_layer();
                let earlier = std::mem::take(shape_rids);
                if layers & store.wanted_for(&self.mirrored.owner) != 0
                    && PhysicsServer3D::singleton().body_get_space(*rid) == space
                {
                    ThreeD::for_each_shape(node, |resource, local| {
                        shape_rids.push(resource.get_rid());
                        shapes.extend(
                            store.shapes.of_resource(&resource, id).map(|shape| (shape, local)),
                        );
                    });
                }
                if earlier != *shape_rids {
                    earlier
                        .into_iter()
                        .filter(|rid| !shape_rids.contains(rid))
                        .for_each(|rid| store.shapes.release(rid, id));
                }
                layers
            }
        };
        let placement = self.placement();
        let mirrored = &mut self.mirrored;
        let is_same = |(a, b): (&LocalShape, &LocalShape)| Arc::ptr_eq(&a.0, &b.0) && a.1 == b.1;
        let unchanged = (layers, placement, shapes.len())
            == (mirrored.owner.layers, mirrored.placement, mirrored.shapes.len())
            && shapes.iter().zip(&mirrored.shapes).all(is_same);
        if !unchanged {
            (mirrored.owner.layers, mirrored.placement, mirrored.shapes) =
                (layers, placement, shapes);
            store.write(mirrored);
        }
        // A body that is on its way to its node's place has already given its notice.
        !unchanged
            && !mirrored.shapes.is_empty()
            && !placement.abs_diff_eq(ThreeD::global_transform(&self.node), 1e-4)
    }
}

/// Changes when a CSG shape is rebuilt or switches its collision, or a GridMap's cells change.
fn builder_revision(node: &Gd<Node3D>) -> u64 {
    let parts = match_class! { node.clone(),
        shape @ CsgShape3D => [shape.is_using_collision().to_variant(), shape.get_meshes().back().unwrap_or_default()],
        map @ GridMap => [map.get_mesh_library().to_variant(), map.get("data")],
        _ => return 0,
    };
    u64::from(varray![&parts[0], &parts[1], &node.get("collision_layer")].hash_u32()) + 1
}

/// In the node's own space.
fn builder_bounds(node: &Gd<Node3D>) -> Option<Aabb> {
    match_class! { node.clone(),
        shape @ CsgShape3D => region_from(shape.get_aabb().grow(0.1)),
        map @ GridMap => {
            let cells = map.get_used_cells();
            let corners = cells.iter_shared().map(|cell| ThreeD::to_core(cell.to_vector3() * map.get_cell_size()));
            // An item's shapes may reach beyond its cell.
            let margin = ThreeD::to_core(map.get_cell_size()) * 2.0;
            let bounds = (!cells.is_empty()).then(|| Aabb::from_points(corners))?;
            Some(Aabb::new(bounds.mins - margin, bounds.maxs + margin))
        },
        _ => None,
    }
}
