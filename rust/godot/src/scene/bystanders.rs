//! Finds the characters and the moving rigid bodies near a door, so that it is not shut on one.

use super::dimension::Dimension;
use super::physics::Physics;
use super::query_ball::QueryBall;
use super::shapes::Outlines;
use crate::class::{ancestors, id_of, node_from};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::traffic::RoundObstacle;

/// Returns who is within `reach` of `center`, apart from the door's own bodies. All lengths are metres.
pub fn bystanders_near<D: Dimension>(
    door: NodeId,
    center: Vec3,
    reach: f32,
    ball: &mut QueryBall,
    physics: &mut Physics<D>,
) -> Vec<RoundObstacle> {
    let shape = ball.with_radius::<D>(D::in_units(reach));
    let mut found = Vec::new();
    if physics.open() {
        let place = Affine3A::from_translation(D::in_units(center));
        physics.overlaps(shape, &place, u32::MAX, false, &mut found);
    }
    let is_leaf = |body: &Gd<Node>| ancestors(body).any(|above| id_of(&above) == door);
    let bodies = found.into_iter().filter_map(node_from::<Node>);
    let others = bodies.filter(|body| is_bystander::<D>(body) && !is_leaf(body));
    others.filter_map(|body| measure::<D>(id_of(&body))).collect()
}

/// A rigid body at rest is taken for a prop, which would otherwise hold a door open for good.
fn is_bystander<D: Dimension>(body: &Gd<Node>) -> bool {
    let id = id_of(body);
    let has = |property: &str| body.get(property).booleanize();
    node_from::<D::Character>(id).is_some()
        || node_from::<D::Rigid>(id).is_some() && !has("sleeping") && !has("freeze")
}

/// The middle of a body's underside, and half its narrower side. In a side view that is half its width.
fn measure<D: Dimension>(body: NodeId) -> Option<RoundObstacle> {
    let outlines = Outlines::of::<D>(&node_from(body)?);
    let reach = |axis: Vec3| outlines.reach(axis);
    let low = -Vec3::new(reach(Vec3::NEG_X)?, 0.0, reach(Vec3::NEG_Z)?);
    let high = Vec3::new(reach(Vec3::X)?, 0.0, reach(Vec3::Z)?);
    let depth = if D::IS_3D { reach(Vec3::NEG_Y)? } else { 0.0 };
    let feet = D::position(&node_from(body)?) + low.midpoint(high).with_y(-depth);
    let size = high - low;
    Some(RoundObstacle { feet: D::in_metres(feet), radius: D::in_metres(size.x.min(size.z) / 2.0) })
}
