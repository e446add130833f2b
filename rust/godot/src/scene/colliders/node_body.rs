//! Reads one collider that is a node into the collision cache.

use super::body_watcher::BodyWatcher;
use super::grid_map::Grid;
use super::server_body::own_shapes;
use super::shape_data;
use super::store::{CachedBody, LocalShape, Store, are_same, placement_of};
use crate::class::{id_of, in_editor};
use crate::scene::{Count, Geometry, Queries, Shapes, ThreeD, monitors};
use godot::classes::{
    CollisionObject3D, ConcavePolygonShape3D, CsgShape3D, Mesh, PhysicsServer3D, SoftBody3D,
};
use godot::prelude::*;
use prowl_core::collision::Shape;
use prowl_core::glam::Affine3A;
use smallvec::SmallVec;
use std::sync::Arc;

/// Ticks for which a body is polled after it last moved.
pub const AWAKE_TICKS: u8 = 30;

pub enum Kind {
    Body {
        node: Gd<CollisionObject3D>,
        rid: Rid,
        shape_rids: SmallVec<[Rid; 1]>,
        /// On the server, disabled ones included.
        shape_count: i32,
        /// Some of those were added through the server, and are read from there.
        is_host: bool,
    },
    /// Its points can be anywhere, so every ray on its layers is left to the engine.
    Soft(Gd<SoftBody3D>),
    /// A root. It makes a new mesh each time that it is rebuilt.
    Csg {
        node: Gd<CsgShape3D>,
        mesh: Option<InstanceId>,
    },
    Grid(Box<Grid>),
}

pub struct Entry {
    pub node: Gd<Node3D>,
    pub kind: Kind,
    pub cached: CachedBody,
    pub watcher: Option<BodyWatcher>,
    pub awake_for: u8,
    pub place_in_audits: usize,
}

/// The mesh of a CSG shape that collides on these layers.
fn colliding_mesh(node: &Gd<CsgShape3D>, layers: u32) -> Option<Gd<Mesh>> {
    let collides = node.is_using_collision() && node.get_collision_layer() & layers != 0;
    collides.then(|| node.get_meshes().back()?.try_to().ok())?
}

fn csg_shape(node: &mut Gd<CsgShape3D>, mesh: &Gd<Mesh>) -> Option<Arc<Shape>> {
    // From Godot 4.4 on. It spares reading the mesh back from the graphics card.
    const BAKE: &str = "bake_collision_shape";
    let faces = if node.has_method(BAKE) {
        node.call(BAKE, &[]).try_to::<Gd<ConcavePolygonShape3D>>().ok()?.get_faces()
    } else {
        mesh.get_faces()
    };
    shape_data::mesh(faces, false)
}

impl Entry {
    /// The editor does not step physics, so there the node is the only truth.
    fn placement(&self) -> Affine3A {
        match self.kind {
            Kind::Body { rid, .. } if !in_editor() => placement_of(rid),
            _ => ThreeD::global_transform(&self.node),
        }
    }

    pub fn is_host(&self) -> bool {
        matches!(self.kind, Kind::Body { is_host: true, .. })
    }

    /// Whether its moves matter.
    pub fn is_mirrored(&self) -> bool {
        match &self.kind {
            Kind::Grid(grid) => grid.is_wanted(),
            _ => !self.cached.shapes.is_empty() || self.is_host(),
        }
    }

    /// Returns whether it has moved.
    pub fn poll(&mut self, store: &mut Store) -> bool {
        let placement = self.placement();
        let moved = std::mem::replace(&mut self.cached.placement, placement) != placement;
        if moved {
            self.awake_for = AWAKE_TICKS;
            store.write(&mut self.cached);
            if let Kind::Grid(grid) = &mut self.kind {
                grid.place(placement, store);
            }
        }
        moved
    }

    /// The quick half of an audit, which covers only what gives no notice.
    pub fn looks_unchanged(&self, space: Rid, store: &Store) -> bool {
        monitors::count(Count::ColliderReads, 1);
        let layers = self.cached.owner.layers;
        match &self.kind {
            _ if !self.node.is_instance_valid() => true,
            Kind::Soft(_) => false,
            Kind::Grid(grid) => grid.looks_unchanged(store),
            Kind::Csg { node, mesh } => {
                node.get_collision_layer() == layers
                    && colliding_mesh(node, store.wanted_ground).map(|mesh| mesh.instance_id())
                        == *mesh
            }
            Kind::Body { node, .. } if node.get_collision_layer() != layers => false,
            Kind::Body { node, rid, shape_rids, shape_count, .. } => {
                let (mut known, mut same) = (shape_rids.iter().zip(&self.cached.shapes), true);
                if layers & store.wanted_for(&self.cached.owner) != 0 {
                    ThreeD::for_each_shape(node, |shape, local| {
                        same &= known.next().is_some_and(|(rid, known)| {
                            known.1 == local && *rid == shape.get_rid()
                        });
                    });
                    let server = PhysicsServer3D::singleton();
                    same &= server.body_get_space(*rid) == space
                        && server.body_get_shape_count(*rid) == *shape_count;
                }
                same && known.next().is_none()
            }
        }
    }

    /// Reads everything about it. Returns whether it has to be polled for a while.
    pub fn read(&mut self, space: Rid, store: &mut Store) -> bool {
        let (id, placement) = (id_of(&self.node), self.placement());
        let is_present = || ThreeD::space_of(&self.node) == space;
        let kept = self.cached.shapes.first().cloned();
        let mut shapes = SmallVec::<[LocalShape; 1]>::new();
        let layers = match &mut self.kind {
            Kind::Grid(grid) => {
                grid.read(placement, is_present(), store);
                0
            }
            Kind::Csg { node, mesh } => {
                let latest = colliding_mesh(node, store.wanted_ground);
                let latest_id = latest.as_ref().map(Gd::instance_id);
                let is_same = std::mem::replace(mesh, latest_id) == latest_id;
                shapes.extend(latest.filter(|_| is_present()).and_then(|latest| {
                    kept.filter(|_| is_same)
                        .or_else(|| Some((csg_shape(node, &latest)?, Affine3A::IDENTITY)))
                }));
                node.get_collision_layer()
            }
            Kind::Soft(body) => {
                let anywhere = || (shape_data::anywhere(), Affine3A::IDENTITY);
                shapes.extend(is_present().then(|| kept.unwrap_or_else(anywhere)));
                body.get_collision_layer()
            }
            Kind::Body { node, rid, shape_rids, shape_count, is_host } => {
                let (layers, server) = (node.get_collision_layer(), PhysicsServer3D::singleton());
                let earlier = std::mem::take(shape_rids);
                *is_host = false;
                if layers & store.wanted_for(&self.cached.owner) != 0
                    && server.body_get_space(*rid) == space
                {
                    ThreeD::for_each_shape(node, |resource, local| {
                        shape_rids.push(resource.get_rid());
                        shapes.extend(
                            store.shapes.of_resource(&resource, id).map(|shape| (shape, local)),
                        );
                    });
                    *shape_count = server.body_get_shape_count(*rid);
                    let exceeds = |own: usize| *shape_count as usize > own;
                    *is_host = exceeds(shape_rids.len()) && exceeds(own_shapes(node).len());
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
        let cached = &mut self.cached;
        let unchanged = (layers, placement) == (cached.owner.layers, cached.placement)
            && are_same(&shapes, &cached.shapes);
        if !unchanged {
            (cached.owner.layers, cached.placement, cached.shapes) = (layers, placement, shapes);
            store.write(cached);
        }
        // A body that is on its way to its node's place has already given its notice.
        !unchanged
            && self.is_mirrored()
            && !placement.abs_diff_eq(ThreeD::global_transform(&self.node), 1e-4)
    }

    pub fn erase(mut self, store: &mut Store) {
        store.erase(&mut self.cached);
        match self.kind {
            Kind::Body { shape_rids, .. } => {
                let id = self.cached.owner.id();
                shape_rids.into_iter().for_each(|rid| store.shapes.release(rid, id));
            }
            Kind::Grid(mut grid) => grid.erase(store),
            Kind::Soft(_) | Kind::Csg { .. } => {}
        }
    }
}
