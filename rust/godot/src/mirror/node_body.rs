//! Reads one collider that is a node into the mirror.

use super::body_watcher::BodyWatcher;
use super::region_from;
use super::store::{LocalShape, Mirrored, Store, placement_of};
use crate::engine::{Geometry, Queries, Shapes, ThreeD, id_of, in_editor};
use godot::classes::{CollisionObject3D, CsgShape3D, Engine, GridMap, PhysicsServer3D, SoftBody3D};
use godot::prelude::*;
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::mirror::{Aabb, Shape, transformed};
use smallvec::SmallVec;
use std::sync::Arc;

/// Ticks for which a body is polled after it last moved.
pub const AWAKE_TICKS: u8 = 30;

/// Ticks after a change within which a CSG shape or a GridMap has rebuilt its bodies.
pub const REBUILD_TICKS: u8 = 3;

/// Auditing a GridMap reads every cell, so it is not done more often than this.
const BUILDER_AUDIT_TICKS: u64 = 15;

pub enum Kind {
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

pub struct Entry {
    pub node: Gd<Node3D>,
    pub kind: Kind,
    pub mirrored: Mirrored,
    pub watcher: Option<BodyWatcher>,
    pub awake_for: u8,
    pub place_in_rota: usize,
}

impl Entry {
    /// The editor does not step physics, so there the node is the only truth.
    fn placement(&self) -> Affine3A {
        match self.kind {
            Kind::Body { rid, .. } if !in_editor() => placement_of(rid),
            _ => ThreeD::global_transform(&self.node),
        }
    }

    pub fn poll(&mut self, store: &mut Store, rebuilt: &mut impl FnMut(Aabb)) {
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
    pub fn looks_unchanged(&self, space: Rid, store: &Store) -> bool {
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
    pub fn read(&mut self, space: Rid, store: &mut Store) -> bool {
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
