//! The `target` and `target_position` of every mover.

use crate::class::{Instance, id_of};
use crate::scene::Geometry;
use crate::world::movers::{Drives, Goal};
use godot::prelude::*;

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
}
