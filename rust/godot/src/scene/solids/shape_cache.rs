//! Reads shapes from the physics server, each once however many bodies share it.

use crate::scene::ResourceWatch;
use crate::scene::colliders::{ColliderStore, Inbox};
use crate::scene::shape_data;
use crate::scene::shape_data::read_shape;
use crate::scene::world_boundary::sign_of_distance;
use godot::classes::{ConcavePolygonShape3D, Engine, PhysicsServer3D};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::collision::Shape;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

pub type SolidStore = ColliderStore<ShapeCache>;

struct CachedShape {
    /// The converted shape, or `None` for a shape that blocks nothing.
    shape: Option<Arc<Shape>>,
    source: ShapeOrigin,
}

enum ShapeOrigin {
    /// A resource, which is watched for changes, and the bodies that have read it.
    Resource { users: BTreeSet<NodeId>, _watch: ResourceWatch },
    /// A bare RID: its data, which has to be compared, and the tick in which that was last done.
    Server { data: Variant, compared_in: u64 },
}

pub struct ShapeCache {
    cached: FxHashMap<Rid, CachedShape>,
    inbox: Inbox,
    /// The number of cached shapes at which the unused ones are next dropped.
    prune_at: usize,
}

impl ShapeCache {
    pub(super) fn new(inbox: Inbox) -> Self {
        Self { cached: FxHashMap::default(), inbox, prune_at: 0 }
    }

    /// Returns a resource's shape, reading it if it is not cached, and records `user` as a body
    /// that has it.
    pub fn of_resource(&mut self, resource: &Gd<Resource>, user: NodeId) -> Option<Arc<Shape>> {
        let rid = resource.get_rid();
        if !matches!(
            self.cached.get(&rid),
            Some(CachedShape { source: ShapeOrigin::Resource { .. }, .. })
        ) {
            let inbox = self.inbox.clone();
            let _watch =
                ResourceWatch::new(resource, move || inbox.borrow_mut().edited_shapes.push(rid));
            // A mesh is read from the resource, which shares its faces. Godot Physics would copy
            // them.
            let shape = match resource.clone().try_cast::<ConcavePolygonShape3D>() {
                Ok(mesh) => {
                    shape_data::mesh(mesh.get_faces(), mesh.is_backface_collision_enabled())
                }
                Err(_) => read_shape(rid, &PhysicsServer3D::singleton().shape_get_data(rid)),
            };
            // Outside a tick the engine may allow no query to place a world boundary, so it is read
            // again in the next tick.
            if shape.is_none()
                && resource.is_class("WorldBoundaryShape3D")
                && sign_of_distance().is_none()
            {
                self.inbox.borrow_mut().edited_shapes.push(rid);
            }
            self.insert(
                rid,
                CachedShape {
                    shape,
                    source: ShapeOrigin::Resource { users: BTreeSet::default(), _watch },
                },
            );
        }
        let cached = self.cached.get_mut(&rid)?;
        if let ShapeOrigin::Resource { users, .. } = &mut cached.source {
            users.insert(user);
        }
        cached.shape.clone()
    }

    pub fn knows(&self, rid: Rid) -> bool {
        self.cached.contains_key(&rid)
    }

    /// Reads a shape from the server. A shape that was compared recently is trusted, unless
    /// `is_suspect` is set.
    pub fn of_rid(&mut self, rid: Rid, is_suspect: bool) -> Option<Arc<Shape>> {
        /// The ticks for which a shape is trusted after a comparison.
        const TRUSTED_TICKS: u64 = 15;
        let tick = Engine::singleton().get_physics_frames();
        let latest = || PhysicsServer3D::singleton().shape_get_data(rid);
        let data = match self.cached.get_mut(&rid).map(|cached| &mut cached.source) {
            None => Some(latest()),
            Some(ShapeOrigin::Server { data, compared_in })
                if tick - *compared_in > if is_suspect { 0 } else { TRUSTED_TICKS } =>
            {
                *compared_in = tick;
                Some(latest()).filter(|latest| !shape_data::is_same(data, latest))
            }
            Some(_) => None,
        };
        if let Some(data) = data {
            let shape = read_shape(rid, &data);
            self.insert(
                rid,
                CachedShape { shape, source: ShapeOrigin::Server { data, compared_in: tick } },
            );
        }
        self.cached.get(&rid)?.shape.clone()
    }

    /// Frees the server's shapes that no body has any more.
    fn prune(&mut self) {
        let is_held = |shape: &Arc<Shape>| Arc::strong_count(shape) > 1;
        self.cached.retain(|_, cached| {
            matches!(cached.source, ShapeOrigin::Resource { .. })
                || cached.shape.as_ref().is_some_and(is_held)
        });
        self.prune_at = 2 * self.cached.len() + 16;
    }

    /// Drops a shape that has changed, and returns the bodies that had it.
    pub fn forget(&mut self, rid: Rid) -> BTreeSet<NodeId> {
        match self.cached.remove(&rid) {
            Some(CachedShape { source: ShapeOrigin::Resource { users, .. }, .. }) => users,
            _ => BTreeSet::default(),
        }
    }

    /// Notes that a body no longer has a shape, and drops the shape if no other has.
    pub fn release(&mut self, rid: Rid, user: NodeId) {
        if let Some(CachedShape { source: ShapeOrigin::Resource { users, .. }, .. }) =
            self.cached.get_mut(&rid)
        {
            users.remove(&user);
            if users.is_empty() {
                self.cached.remove(&rid);
            }
        }
    }

    fn insert(&mut self, rid: Rid, cached: CachedShape) {
        if self.cached.len() >= self.prune_at {
            self.prune();
        }
        self.cached.insert(rid, cached);
    }
}
