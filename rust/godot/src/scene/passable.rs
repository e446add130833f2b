//! Lets characters pass through a body, with collision exceptions. The body keeps its layers, so that the game's
//! rays and areas still find it.

use super::colliders::Unbaked;
use super::exceptions::Exceptions;
use super::shapes::Outlines;
use super::{Dimension, Physics, QueryBall};
use crate::class::node_from;
use prowl_core::agent::movement::Passers;
use prowl_core::base::NodeId;
use prowl_core::glam::{Affine3A, Vec3};

/// Ticks between two looks for those who have come near.
const LOOK_INTERVAL: u32 = 4;
/// The look reaches this many times the body's longest side from its origin, so that even a runner is found in time.
const REACH: f32 = 2.0;

/// The exceptions end when this is dropped.
pub(super) struct Passable<D: Dimension> {
    body: NodeId,
    /// Only the characters nearby have one, so that a body costs the same in a level of any size.
    pub exceptions: Exceptions<D>,
    ball: QueryBall,
    reach: f32,
    ticks: u32,
}

impl<D: Dimension> Passable<D> {
    pub fn new(body: NodeId) -> Self {
        let outlines = node_from(body).map(|collider| Outlines::of::<D>(&collider));
        let sides = Vec3::AXES.into_iter().filter_map(|axis| outlines.as_ref()?.width(axis));
        let reach = REACH * sides.fold(D::RAY_MARGIN, f32::max);
        Self { body, exceptions: Exceptions::of(body), ball: QueryBall::default(), reach, ticks: 0 }
    }

    pub fn tick(&mut self, passers: Passers, physics: &mut Physics<D>, unbaked: &Unbaked) {
        let is_due = self.ticks.is_multiple_of(LOOK_INTERVAL);
        self.ticks = self.ticks.wrapping_add(1);
        let Some(node) = node_from(self.body).filter(|_| is_due && physics.open()) else { return };
        let mut found = Vec::new();
        let place = Affine3A::from_translation(D::position(&node));
        physics.overlaps(
            self.ball.with_radius::<D>(self.reach),
            &place,
            u32::MAX,
            false,
            &mut found,
        );
        let is_character = |&other: &NodeId| {
            passers.leader == Some(other)
                || passers.all_characters && node_from::<D::Character>(other).is_some()
                || passers.agents && unbaked.characters.among(&[other]).is_some()
        };
        let others = found.into_iter().filter(|&other| other != self.body).filter(is_character);
        self.exceptions.set(&Vec::from_iter(others));
    }
}
