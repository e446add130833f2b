//! Lets core's ledge search, which works in metres with Y up, probe a 2D side view.

use super::geometry::{Geometry, TwoD};
use super::physics::Physics;
use super::queries::Queries;
use crate::class::node_from;
use godot::classes::{CapsuleShape2D, CollisionObject2D, PhysicsShapeQueryParameters2D};
use godot::prelude::*;
use prowl_core::base::{Capsule, Clearance, Filter, RayCaster, RayHit};
use prowl_core::glam::{Affine3A, Vec3};

/// Converts core's form of a 2D point, (x, 0, y) in pixels, to metres with Y up.
pub fn to_upright(point: Vec3) -> Vec3 {
    Vec3::new(point.x, -point.z, 0.0) / TwoD::METRE
}

/// Converts a point in metres with Y up to core's form of a 2D point, (x, 0, y) in pixels.
pub fn from_upright(point: Vec3) -> Vec3 {
    Vec3::new(point.x, 0.0, -point.y) * TwoD::METRE
}

/// The engine's query object and capsule shape, which are reused from one probe to the next.
pub struct CapsuleQuery(Gd<PhysicsShapeQueryParameters2D>, Gd<CapsuleShape2D>);

impl Default for CapsuleQuery {
    fn default() -> Self {
        Self(PhysicsShapeQueryParameters2D::new_gd(), CapsuleShape2D::new_gd())
    }
}

pub struct SideProbes<'a> {
    pub physics: &'a mut Physics<TwoD>,
    pub query: &'a mut CapsuleQuery,
    /// Each ray that has been cast, for debug drawing: its start and its end or hit in core's form
    /// of a 2D point, and whether it hit.
    pub rays: Vec<([Vec3; 2], bool)>,
}

impl SideProbes<'_> {
    /// Sets up the capsule query for a test or a sweep.
    fn place(&mut self, capsule: Capsule, motion: Vec3, filter: Filter) {
        let CapsuleQuery(query, shape) = &mut *self.query;
        let [low, high] = capsule.spine();
        shape.set_radius(capsule.radius * TwoD::METRE);
        shape.set_height(capsule.height.max(2.0 * capsule.radius) * TwoD::METRE);
        TwoD::await_shape(shape.get_rid());
        let placement = Affine3A::from_translation(from_upright(low.midpoint(high)));
        TwoD::place(query, shape.get_rid(), &placement, filter.mask, false);
        query.set_motion(TwoD::to_engine(from_upright(motion)));
        let bodies = filter.ignored.iter().filter_map(|&id| node_from::<CollisionObject2D>(id));
        query.set_exclude(&bodies.map(|body| body.get_rid()).collect());
    }
}

impl RayCaster for SideProbes<'_> {
    fn cast(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<RayHit> {
        let hit = self.physics.cast(from_upright(from), from_upright(to), filter);
        self.rays.push((
            [from_upright(from), hit.map_or(from_upright(to), |hit| hit.position)],
            hit.is_some(),
        ));
        hit.map(|hit| RayHit {
            position: to_upright(hit.position),
            normal: to_upright(hit.normal) * TwoD::METRE,
            ..hit
        })
    }
}

impl Clearance for SideProbes<'_> {
    fn fits(&mut self, capsule: Capsule, filter: Filter) -> bool {
        self.place(capsule, Vec3::ZERO, filter);
        self.physics.state().is_some_and(|state| {
            state.intersect_shape_ex(&self.query.0).max_results(1).done().is_empty()
        })
    }

    fn sweep(&mut self, capsule: Capsule, motion: Vec3, filter: Filter) -> Option<f32> {
        self.place(capsule, motion, filter);
        self.physics.state()?.cast_motion(&self.query.0).get(0).filter(|&share| share < 1.0)
    }
}
