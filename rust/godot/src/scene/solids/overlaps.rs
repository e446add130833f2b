//! The overlap queries that find bodies without nodes, and how the physics engines differ in them.

use crate::scene::{Count, Geometry, Overlap, Physics, ThreeD, monitors};
use godot::classes::{BoxShape3D, SphereShape3D};
use godot::prelude::*;
use prowl_core::collision::{Aabb, Collider};

/// Godot Physics lists each shape once, and never more than this many.
const WHOLE_PAGE: usize = 2048;
/// Jolt lists each triangle, at some cost, so a body is left out as soon as it is known.
const SHORT_PAGE: usize = 8;
/// The most shapes that one probe returns.
const PROBE_PAGE: usize = 32;
/// An engine may have dropped a sliver, so a collider counts as gone only after this many misses.
const PROBE_TRIES: usize = 3;
/// Each probe moves on by this many triangles. It is a prime, so that probes spread over any mesh.
const PROBE_STRIDE: usize = 7919;

pub struct OverlapQueries {
    physics: Physics<ThreeD>,
    is_godot_physics: Option<bool>,
    cuboid: Gd<BoxShape3D>,
    ball: Gd<SphereShape3D>,
    /// A counter that varies the triangles that are probed.
    probes: usize,
}

impl OverlapQueries {
    pub fn new(space: Rid) -> Self {
        Self {
            physics: Physics::new(space),
            is_godot_physics: None,
            cuboid: BoxShape3D::new_gd(),
            ball: SphereShape3D::new_gd(),
            probes: 0,
        }
    }

    /// Prepares for queries. Returns false when the engine allows none just now.
    pub fn open(&mut self) -> bool {
        let is_open = self.physics.open();
        self.is_godot_physics = self.is_godot_physics.or_else(|| self.physics.is_godot_physics());
        is_open
    }

    /// Godot Physics prints an error on reading a shape that has no data, and copies a mesh to give
    /// it out. Jolt does neither.
    pub fn is_godot_physics(&self) -> bool {
        self.is_godot_physics == Some(true)
    }

    /// Returns the shapes in a box, but for those of the `skipped` bodies. Only Godot Physics lists them all.
    pub fn in_box(&mut self, region: &Aabb, mask: u32, skipped: &[Rid]) -> Vec<Overlap> {
        let size = ThreeD::to_engine(region.extents());
        if self.cuboid.get_size() != size {
            self.cuboid.set_size(size);
        }
        let page = if self.is_godot_physics() { WHOLE_PAGE } else { SHORT_PAGE };
        let found =
            self.physics.shapes_in(self.cuboid.get_rid(), region.center(), mask, skipped, page);
        monitors::count(Count::ColliderReads, 1 + found.len());
        found
    }

    /// Whether the engine has a body where the collision cache has this collider of it, and with `shape`,
    /// that very shape of it.
    pub fn finds(&mut self, collider: &Collider, shape: Option<i32>) -> bool {
        (0..PROBE_TRIES).any(|_| {
            self.at(collider).iter().any(|found| {
                found.rid.to_u64() == collider.owner.handle
                    && shape.is_none_or(|shape| shape == found.shape)
            })
        })
    }

    /// Returns the shapes at some point of a collider.
    pub fn at(&mut self, collider: &Collider) -> Vec<Overlap> {
        monitors::count(Count::ColliderReads, 1);
        self.probes = self.probes.wrapping_add(PROBE_STRIDE);
        let (center, radius) = collider.probe(self.probes);
        if self.ball.get_radius() != radius {
            self.ball.set_radius(radius);
        }
        self.physics.shapes_in(self.ball.get_rid(), center, collider.owner.layers, &[], PROBE_PAGE)
    }
}
