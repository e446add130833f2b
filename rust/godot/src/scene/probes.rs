//! Runs the 3D physics queries that climbing needs: capsule tests and sweeps, and rays that hit
//! areas.

use super::geometry::{Geometry, ThreeD};
use super::monitors;
use super::monitors::Count;
use super::physics::Physics;
use super::queries::Queries;
use super::tree_revision::tree_revision;
use crate::class::{id_of, node_from};
use godot::classes::{
    CapsuleShape3D, PhysicsBody3D, PhysicsRayQueryParameters3D, PhysicsShapeQueryParameters3D,
};
use godot::prelude::*;
use prowl_core::base::{Capsule, Clearance, Filter, NodeId, RayCaster, RayHit};
use prowl_core::glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

/// The most capsule shapes that are cached. The cache is emptied when it reaches this number.
const MAX_KEPT_CAPSULES: usize = 512;

pub struct Probes {
    pub physics: Physics<ThreeD>,
    area_query: Gd<PhysicsRayQueryParameters3D>,
    capsule_query: Gd<PhysicsShapeQueryParameters3D>,
    /// The cached capsule shapes, by their radius and height in whole centimetres.
    capsules: FxHashMap<[u32; 2], (Rid, Gd<CapsuleShape3D>)>,
    /// The bodies at and under each ignored node. The lists are valid until the tree's revision
    /// changes.
    bodies_under: FxHashMap<NodeId, Vec<Rid>>,
    tree_revision: u64,
    /// The bodies that `capsule_query` excludes now, kept to avoid sending the same list again.
    excluded: Vec<Rid>,
}

impl Probes {
    pub fn new(space: Rid) -> Self {
        let mut area_query = PhysicsRayQueryParameters3D::new_gd();
        area_query.set_collide_with_bodies(false);
        area_query.set_collide_with_areas(true);
        area_query.set_hit_from_inside(true);
        Self {
            physics: Physics::new(space),
            area_query,
            capsule_query: PhysicsShapeQueryParameters3D::new_gd(),
            capsules: FxHashMap::default(),
            bodies_under: FxHashMap::default(),
            tree_revision: 0,
            excluded: Vec::new(),
        }
    }

    /// Returns the ray's hit on the first area for which `is_wanted` is true. If the ray starts
    /// inside that area, the hit is at `from` and has no normal.
    pub fn cast_at_areas(
        &mut self,
        from: Vec3,
        to: Vec3,
        mask: u32,
        is_wanted: impl Fn(NodeId) -> bool,
    ) -> Option<RayHit> {
        let mut passed = Array::new();
        ThreeD::aim(&mut self.area_query, from, to, mask);
        loop {
            self.area_query.set_exclude(&passed);
            monitors::count(Count::EngineRays, 1);
            let mut result = self.physics.state()?.intersect_ray(&self.area_query);
            let hit = self.physics.read_hit(&mut result)?;
            if is_wanted(hit.collider) {
                return Some(hit);
            }
            passed.push(result.at("rid").to::<Rid>());
        }
    }

    /// Sets up `capsule_query` for a test or a sweep.
    fn place(&mut self, capsule: Capsule, motion: Vec3, filter: Filter) {
        if self.capsules.len() >= MAX_KEPT_CAPSULES {
            self.capsules.clear();
        }
        let size = [capsule.radius, capsule.height.max(2.0 * capsule.radius)]
            .map(|length| ((length * 100.0).round() as u32).max(1));
        let (shape, _) = self.capsules.entry(size).or_insert_with(|| {
            let mut shape = CapsuleShape3D::new_gd();
            shape.set_radius(size[0] as f32 / 100.0);
            shape.set_height(size[1].max(2 * size[0]) as f32 / 100.0);
            ThreeD::await_shape(shape.get_rid());
            (shape.get_rid(), shape)
        });
        let [low, high] = capsule.spine();
        ThreeD::place(
            &mut self.capsule_query,
            *shape,
            &Affine3A::from_translation(low.midpoint(high)),
            filter.mask,
            false,
        );
        self.capsule_query.set_motion(ThreeD::to_engine(motion));
        self.exclude(filter.ignored);
    }

    /// Excludes the ignored nodes and their descendants from `capsule_query`. A sweep does not say
    /// what it hit, so they cannot be filtered out afterwards.
    fn exclude(&mut self, ignored: &[NodeId]) {
        if std::mem::replace(&mut self.tree_revision, tree_revision()) != self.tree_revision {
            self.bodies_under.clear();
        }
        for &id in ignored {
            self.bodies_under.entry(id).or_insert_with(|| {
                let below = node_from::<Node>(id).map(|node| {
                    node.find_children_ex("*").type_("PhysicsBody3D").owned(false).done()
                });
                let ids =
                    below.iter().flat_map(Array::iter_shared).map(|node| id_of(&node)).chain([id]);
                ids.filter_map(node_from::<PhysicsBody3D>).map(|body| body.get_rid()).collect()
            });
        }
        let wanted = || ignored.iter().flat_map(|id| &self.bodies_under[id]);
        if wanted().ne(&self.excluded) {
            self.excluded = wanted().copied().collect();
            self.capsule_query.set_exclude(&Array::from(&self.excluded[..]));
        }
    }
}

impl RayCaster for Probes {
    fn cast(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<RayHit> {
        self.physics.cast(from, to, filter)
    }
}

impl Clearance for Probes {
    fn fits(&mut self, capsule: Capsule, filter: Filter) -> bool {
        self.place(capsule, Vec3::ZERO, filter);
        self.physics.state().is_some_and(|state| {
            state.intersect_shape_ex(&self.capsule_query).max_results(1).done().is_empty()
        })
    }

    fn sweep(&mut self, capsule: Capsule, motion: Vec3, filter: Filter) -> Option<f32> {
        self.place(capsule, motion, filter);
        self.physics.state()?.cast_motion(&self.capsule_query).get(0).filter(|&share| share < 1.0)
    }
}
