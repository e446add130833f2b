//! The tick that takes a parent toward its goal.

use super::bodies::Parent;
use super::mover::{Drive, Goal, Mover, OUT_OF_REACH};
use crate::class::{Behaviour, Instance};
use crate::engine::{Dimension, Geometry, cached_name, id_of};
use godot::prelude::*;
use prowl_core::glam::{Affine3A, Vec3};

/// A behaviour that has a [`Mover`].
pub trait Drives: Behaviour {
    type Dimension: Dimension;

    fn mover(&self) -> &Mover<Self::Dimension>;
    fn mover_mut(&mut self) -> &mut Mover<Self::Dimension>;
}

type Spatial<B> = <<B as Drives>::Dimension as Geometry>::Spatial;
type Vector<B> = <<B as Drives>::Dimension as Geometry>::Vector;

impl<B: Drives> Instance<B> {
    pub fn target(&self) -> Option<Gd<Spatial<B>>> {
        self.get().mover().target().cloned()
    }

    pub fn target_position(&self) -> Vector<B> {
        B::Dimension::or_nowhere(self.get().mover().fixed_position())
    }

    /// The same target again changes nothing, and null clears only a target.
    pub fn set_target(&self, target: Option<Gd<Spatial<B>>>) {
        let mut state = self.get_mut();
        let mover = state.mover_mut();
        if target.as_ref().map(id_of) != mover.target().map(id_of) {
            mover.set_goal(target.map(|node| Goal::Node(node, None)));
        }
    }

    /// The same position again changes nothing, and an infinite one clears only a position.
    pub fn set_target_position(&self, position: Vector<B>) {
        let position = B::Dimension::to_core(position);
        let mut state = self.get_mut();
        let mover = state.mover_mut();
        let position = position.is_finite().then_some(position);
        if position != mover.fixed_position() {
            mover.set_goal(position.map(Goal::Position));
        }
    }

    /// Moves and turns the parent, whose global transform is `transform`, unless `move_parent` is
    /// off. Returns where it is afterwards.
    pub fn drive(&self, parent: &Parent<B::Dimension>, transform: Affine3A, drive: Drive) -> Vec3 {
        let mut state = self.get_mut();
        let mover = state.mover_mut();
        mover.desired_velocity = drive.velocity.with_y(0.0);
        if !mover.move_parent {
            return transform.translation.into();
        }
        mover.driving = true;
        let (motion, turning) = (mover.motion(&transform, drive), mover.is_turning());
        // Moving a node can run its script.
        drop(state);
        parent.apply(transform, &motion, turning)
    }

    /// Puts the parent at `position` whatever is in the way, and turns it toward `heading`.
    pub fn carry(
        &self,
        parent: &Parent<B::Dimension>,
        transform: Affine3A,
        position: Vec3,
        heading: Vec3,
        delta: f32,
    ) {
        let drive = Drive {
            velocity: heading,
            goal: position + heading,
            face_goal: false,
            hover: true,
            delta,
        };
        let turn = self.get().mover().motion(&transform, drive).turn;
        self.get_mut().mover_mut().desired_velocity =
            (position - Vec3::from(transform.translation)) / delta;
        parent.place(transform, position, turn);
    }

    pub fn warn_of_no_parent(&self) {
        if self.get().mover().enabled && self.get().mover().has_goal() {
            let cause = || {
                format!(
                    "cannot be reached. {}",
                    parent_warning::<B::Dimension>(self.as_node()).unwrap_or_default()
                )
            };
            self.warnings.once("target", "no parent", cause);
        }
    }

    /// Notes whether the parent is at the goal, which is `gap` away. True on arriving.
    pub fn check_arrival(&self, parent: &Parent<B::Dimension>, gap: Vec3) -> bool {
        let mut state = self.get_mut();
        let mover = state.mover_mut();
        let body = if mover.arrival.is_reached() || !parent.is_body() || gap == OUT_OF_REACH {
            None
        } else {
            mover.target_body()
        };
        let touching = body.is_some_and(|body| parent.touches(body, gap, mover.move_parent));
        mover.goal.is_some() && mover.arrival.update(gap, mover.stop_distance as f32, touching)
    }

    pub fn emit_target_reached(&self) {
        self.emit(cached_name!(c"target_reached"), &[]);
    }
}

/// Why a mover cannot move its parent, if it cannot.
pub fn parent_warning<D: Dimension>(node: &Node) -> Option<String> {
    Parent::<D>::of(node).is_none().then(|| {
        format!("Its parent is not a Node{0}, so there is nothing to move. Make it a child of the character, such as a CharacterBody{0}.", D::SUFFIX)
    })
}
