//! The properties of every mover that name a goal or another node.

use crate::class::{EnumValue, Instance, id_of, node_from};
use crate::scene::Geometry;
use crate::world::movers::{Drives, Goal, TurnMode};
use godot::prelude::*;

type Spatial<B> = <<B as Drives>::Dimension as Geometry>::Spatial;
type Vector<B> = <<B as Drives>::Dimension as Geometry>::Vector;

impl<B: Drives> Instance<B> {
    pub fn target(&self) -> Option<Gd<Spatial<B>>> {
        self.get().mover().target().cloned()
    }

    pub fn target_position(&self) -> Vector<B> {
        match self.get().mover().goal {
            Some(Goal::Position(position)) => position,
            _ => B::Dimension::NOWHERE,
        }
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
        let mut state = self.get_mut();
        let mover = state.mover_mut();
        let point = Some(B::Dimension::to_core(position)).filter(|point| point.is_finite());
        match point {
            _ if point == mover.fixed_position() => {}
            Some(_) => mover.set_position(position),
            None => mover.set_goal(None),
        }
    }

    pub fn turn_mode<E>(&self) -> EnumValue<E> {
        EnumValue::new(self.get().mover().turn_mode as i64)
    }

    pub fn set_turn_mode<E>(&self, mode: EnumValue<E>) {
        let modes = [TurnMode::Rotate, TurnMode::FlipX, TurnMode::None];
        self.get_mut().mover_mut().turn_mode = modes[mode.0 as usize];
    }

    pub fn look_target(&self) -> Option<Gd<Spatial<B>>> {
        node_from(self.get().mover().look_target?)
    }

    pub fn set_look_target(&self, node: Option<Gd<Spatial<B>>>) {
        self.get_mut().mover_mut().look_target = node.as_ref().map(id_of);
    }

    pub fn turn_node(&self) -> Option<Gd<Spatial<B>>> {
        node_from(self.get().mover().turn_node?)
    }

    pub fn set_turn_node(&self, node: Option<Gd<Spatial<B>>>) {
        self.get_mut().mover_mut().turn_node = node.as_ref().map(id_of);
    }
}
