//! Runs the overlap queries that find bodies without nodes, and hides how the physics engines
//! differ in them.
//!
//! A *probe* is a query with a small sphere at a point of a cached collider, which tests that it
//! still exists.

use crate::scene::{Count, Geometry, Overlap, Physics, ThreeD, monitors};
use godot::classes::{BoxShape3D, SphereShape3D};
use godot::prelude::*;
use prowl_core::collision::{Aabb, Collider};

/// The results in one page of a box query on Godot Physics, which lists each shape once and never
/// more than this many.
const WHOLE_PAGE: usize = 2048;
/// The results in one page of a box query on Jolt, which lists each triangle at some cost. A short
/// page lets the next one exclude the bodies that are already known.
const SHORT_PAGE: usize = 8;
/// The results in one page of a probe.
const PROBE_PAGE: usize = 32;
/// The probes that have to miss before a collider counts as gone. One can miss where the engine has
/// dropped a sliver triangle.
const PROBE_TRIES: usize = 3;
/// The triangles by which each probe moves on. The number is a prime, so that probes spread over
/// any mesh.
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

    /// Whether the engine is Godot Physics. Unlike Jolt, it prints an error on reading a shape that
    /// has no data, and copies a mesh to return it.
    pub fn is_godot_physics(&self) -> bool {
        self.is_godot_physics == Some(true)
    }

    /// Returns the shapes in a box, except those of the `skipped` bodies. Only Godot Physics lists
    /// every shape of a body.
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

    /// Whether the engine still has a collider's body where the collision cache has that collider.
    /// If `shape` is given, the body's shape of that index has to be there.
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
