//! Reads shapes from the physics server, each once however many bodies share it.

use super::SharedInbox;
use crate::engine::{Geometry, Subscription, ThreeD};
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::ShapeType;
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::mirror::{Aabb, HeightMap, Hull, Mesh, Shape};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

struct Cached {
    /// `None` for a shape that blocks nothing.
    shape: Option<Arc<Shape>>,
    source: Source,
}

enum Source {
    /// A resource, which announces its changes, and the bodies that have read it.
    Resource { users: FxHashSet<NodeId>, _subscription: Subscription },
    /// A bare RID: the hash of its data, which has to be compared, and when that was last done.
    Server { hash: u32, compared_in: u64 },
}

pub struct ShapeCache {
    cached: FxHashMap<Rid, Cached>,
    inbox: SharedInbox,
    prune_at: usize,
}

impl ShapeCache {
    pub fn new(inbox: SharedInbox) -> Self {
        Self { cached: FxHashMap::default(), inbox, prune_at: 0 }
    }

    pub fn of_resource(&mut self, resource: &Gd<Resource>, user: NodeId) -> Option<Arc<Shape>> {
        let rid = resource.get_rid();
        if !matches!(self.cached.get(&rid), Some(Cached { source: Source::Resource { .. }, .. })) {
            let inbox = self.inbox.clone();
            let _subscription = Subscription::new(resource, "changed", move |_| {
                inbox.borrow_mut().changed_shapes.push(rid)
            });
            let shape = read(rid, &PhysicsServer3D::singleton().shape_get_data(rid));
            self.insert(
                rid,
                Cached {
                    shape,
                    source: Source::Resource { users: FxHashSet::default(), _subscription },
                },
            );
        }
        let cached = self.cached.get_mut(&rid)?;
        if let Source::Resource { users, .. } = &mut cached.source {
            users.insert(user);
        }
        cached.shape.clone()
    }

    /// The shape's data is compared once for each value of `round`.
    pub fn of_rid(&mut self, rid: Rid, round: u64) -> Option<Arc<Shape>> {
        let current = || PhysicsServer3D::singleton().shape_get_data(rid);
        let is_fresh = self.cached.get_mut(&rid).is_some_and(|cached| match &mut cached.source {
            Source::Resource { .. } => true,
            Source::Server { hash, compared_in } => {
                std::mem::replace(compared_in, round) == round || *hash == current().hash_u32()
            }
        });
        if !is_fresh {
            let data = current();
            self.insert(
                rid,
                Cached {
                    shape: read(rid, &data),
                    source: Source::Server { hash: data.hash_u32(), compared_in: round },
                },
            );
        }
        self.cached.get(&rid)?.shape.clone()
    }

    /// Drops a shape that has changed, and returns the bodies that had it.
    pub fn forget(&mut self, rid: Rid) -> FxHashSet<NodeId> {
        match self.cached.remove(&rid) {
            Some(Cached { source: Source::Resource { users, .. }, .. }) => users,
            _ => FxHashSet::default(),
        }
    }

    /// A body no longer has this shape.
    pub fn release(&mut self, rid: Rid, user: NodeId) {
        if let Some(Cached { source: Source::Resource { users, .. }, .. }) =
            self.cached.get_mut(&rid)
        {
            users.remove(&user);
            if users.is_empty() {
                self.cached.remove(&rid);
            }
        }
    }

    fn insert(&mut self, rid: Rid, cached: Cached) {
        if self.cached.len() >= self.prune_at {
            let is_held = |shape: &Arc<Shape>| Arc::strong_count(shape) > 1;
            self.cached.retain(|_, cached| {
                matches!(cached.source, Source::Resource { .. })
                    || cached.shape.as_ref().is_some_and(is_held)
            });
            self.prune_at = 2 * self.cached.len() + 16;
        }
        self.cached.insert(rid, cached);
    }
}

pub fn read(rid: Rid, data: &Variant) -> Option<Arc<Shape>> {
    let fields = data.try_to::<VarDictionary>().unwrap_or_default();
    let number = |key: &str| fields.get(key)?.try_to_relaxed::<f32>().ok();
    let points = |packed: &Variant| -> Option<Vec<Vec3>> {
        let packed = packed.try_to::<PackedVector3Array>().ok()?;
        Some(packed.as_slice().iter().map(|&point| ThreeD::to_core(point)).collect())
    };
    let shape = match PhysicsServer3D::singleton().shape_get_type(rid) {
        ShapeType::BOX => Shape::Box { half_size: ThreeD::to_core(data.try_to().ok()?) },
        ShapeType::SPHERE => Shape::Sphere { radius: data.try_to_relaxed().ok()? },
        ShapeType::CAPSULE => {
            Shape::Capsule { radius: number("radius")?, height: number("height")? }
        }
        ShapeType::CYLINDER => {
            Shape::Cylinder { radius: number("radius")?, height: number("height")? }
        }
        ShapeType::CONVEX_POLYGON => {
            let points = points(data).filter(|points| !points.is_empty())?;
            Hull::new(&points)
                .map_or_else(|| Shape::Unknown(Aabb::from_points(points)), Shape::Hull)
        }
        ShapeType::CONCAVE_POLYGON => {
            let two_sided = fields.get("backface_collision").is_some_and(|flag| flag.booleanize());
            // Godot's fronts are clockwise.
            let corners = points(&fields.get("faces")?)?;
            Shape::Mesh(Mesh::new(
                corners.as_chunks().0.iter().map(|&[a, b, c]| [a, c, b]),
                two_sided,
            )?)
        }
        ShapeType::HEIGHTMAP => {
            let heights = fields.get("heights")?.try_to::<PackedFloat32Array>().ok()?;
            Shape::HeightMap(HeightMap::new(number("width")? as usize, heights.to_vec())?)
        }
        ShapeType::WORLD_BOUNDARY => {
            let plane = data.try_to::<Plane>().ok()?;
            Shape::Boundary { normal: ThreeD::to_core(plane.normal), distance: plane.d }
        }
        ShapeType::SEPARATION_RAY => return None,
        _ => Shape::Unknown(Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(1e6))),
    };
    Some(Arc::new(shape))
}
