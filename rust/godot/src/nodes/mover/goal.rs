//! The properties of every mover that name a place or another node.

use crate::bridge::agents::AgentNode;
use crate::class::{EnumValue, Instance, id_of, node_from};
use crate::scene::Dimension;
use godot::prelude::*;
use prowl_core::agent::Agent;
use prowl_core::agent::movement::TurnMode;
use prowl_core::glam::Vec3;

/// The indices in `AgentNode::given_places`.
const TARGET_POSITION: usize = 0;
const HOME: usize = 1;

impl<D: Dimension> Instance<AgentNode<D>> {
    /// Reads a place from core. One that is as the game gave it is not rounded by the way through metres.
    fn read_place(&self, index: usize, read: impl FnOnce(&Agent) -> Option<Vec3>) -> D::Vector {
        let state = &mut *self.get_mut();
        state.follow_ground_scale();
        let place = read(&state.agent.borrow());
        let given = state.given_places[index];
        if place == Some(D::to_metres(given)) { given } else { D::place_or_nowhere(place) }
    }

    /// Gives core a place. An infinite one stands for none.
    fn write_place(
        &self,
        index: usize,
        given: D::Vector,
        write: impl FnOnce(&mut Agent, Option<Vec3>),
    ) {
        let state = &mut *self.get_mut();
        state.follow_ground_scale();
        state.given_places[index] = given;
        write(
            &mut state.agent.borrow(),
            Some(D::to_metres(given)).filter(|place| place.is_finite()),
        );
    }

    pub fn target(&self) -> Option<Gd<D::Spatial>> {
        node_from(self.get().agent.borrow().target()?)
    }

    pub fn set_target(&self, target: Option<Gd<D::Spatial>>) {
        self.get().agent.borrow().set_target(target.as_ref().map(id_of));
    }

    pub fn target_position(&self) -> D::Vector {
        self.read_place(TARGET_POSITION, Agent::target_position)
    }

    pub fn set_target_position(&self, position: D::Vector) {
        self.write_place(TARGET_POSITION, position, Agent::set_target_position);
    }

    pub fn home_position(&self) -> D::Vector {
        self.read_place(HOME, Agent::home)
    }

    pub fn set_home_position(&self, position: D::Vector) {
        self.write_place(HOME, position, Agent::set_home);
    }

    pub fn turn_mode<E>(&self) -> EnumValue<E> {
        EnumValue::new(self.get().settings.turn_mode as i64)
    }

    pub fn set_turn_mode<E>(&self, mode: EnumValue<E>) {
        self.get_mut().settings.turn_mode = TurnMode::ALL[mode.0 as usize];
    }

    pub fn look_target(&self) -> Option<Gd<D::Spatial>> {
        node_from(self.get().settings.look_target?)
    }

    pub fn set_look_target(&self, node: Option<Gd<D::Spatial>>) {
        self.get_mut().settings.look_target = node.as_ref().map(id_of);
    }

    pub fn turn_node(&self) -> Option<Gd<D::Spatial>> {
        node_from(self.get().settings.turn_node?)
    }

    pub fn set_turn_node(&self, node: Option<Gd<D::Spatial>>) {
        self.get_mut().settings.turn_node = node.as_ref().map(id_of);
    }
}
