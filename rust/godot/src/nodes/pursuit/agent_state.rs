//! The members of agents that flank tactics lack: the map, the profile, and moves that the game makes.

use super::pursuit_profile::PursuitProfile;
use crate::bridge::agents::AgentNode;
use crate::class::{EnumValue, Instance, id_of, node_from};
use crate::scene::Dimension;
use godot::classes::Engine;
use godot::prelude::*;
use prowl_core::agent::movement::Locomotion;
use prowl_core::nav::query::Path;

impl<D: Dimension> Instance<AgentNode<D>> {
    pub fn map<M: GodotClass>(&self) -> Option<Gd<M>> {
        node_from(self.with_agent(|agent, _| agent.map_node())?)
    }

    pub fn set_map<M: GodotClass>(&self, map: Option<Gd<M>>) {
        self.with_agent(|agent, spaces| agent.choose_map(map.as_ref().map(id_of), spaces));
    }

    pub fn locomotion<E>(&self) -> EnumValue<E> {
        EnumValue::new(self.get().settings.locomotion as i64)
    }

    pub fn set_locomotion<E>(&self, value: EnumValue<E>) {
        self.get_mut().settings.locomotion =
            [Locomotion::Walk, Locomotion::Fly, Locomotion::Swim][value.0 as usize];
    }

    pub fn profile(&self) -> Option<Gd<PursuitProfile>> {
        Some(self.get().profile.as_ref()?.resource.clone().cast())
    }

    pub fn set_profile(&self, profile: Option<Gd<PursuitProfile>>) {
        let held = profile.map(PursuitProfile::hold::<D>);
        self.get().agent.borrow().profile = held.as_ref().map(|held| held.in_metres.clone());
        // Letting go of the old one can run its script.
        let _old = std::mem::replace(&mut self.get_mut().profile, held);
    }

    /// The path is in metres.
    pub fn find_path(&self, ends: [D::Vector; 2]) -> Option<Path> {
        let ends = ends.map(D::to_metres);
        let is_usable = ends.iter().all(|point| point.length_squared().is_finite());
        if !self.warnings.check(
            "find_path",
            is_usable,
            "finite arguments, and points nearer the origin",
        ) {
            return None;
        }
        self.with_agent(|agent, spaces| agent.find_path(ends, spaces))
    }

    pub fn return_home(&self) {
        let has_home = self.with_agent(|agent, _| agent.return_home());
        self.warnings.check("return_home", has_home, "a home_position");
    }

    pub fn add_impulse(&self, velocity: D::Vector) {
        let velocity = D::to_metres(velocity);
        if self.warnings.check("add_impulse", velocity.length().is_finite(), "a finite velocity") {
            self.with_agent(|agent, spaces| agent.add_impulse(velocity, spaces));
            self.announce_link_exit();
        }
    }

    /// Moves the parent by the game's own velocity.
    pub fn move_by(&self, velocity: D::Vector, delta: f32) {
        let velocity = D::to_metres(velocity);
        let is_usable = velocity.is_finite() && delta.is_finite() && delta >= 0.0;
        let parent_need =
            if D::IS_3D { "a Node3D parent in the tree" } else { "a Node2D parent in the tree" };
        let needs = [
            (is_usable, "a finite velocity and a finite delta of 0 or more"),
            (self.get().body.is_some(), parent_need),
            (!self.get().settings.move_parent, "move_parent to be off"),
        ];
        let is_fit =
            needs.into_iter().all(|(is_met, need)| self.warnings.check("move", is_met, need));
        if !is_fit || delta == 0.0 {
            return;
        }
        let frame_time = if Engine::singleton().is_in_physics_frame() {
            self.as_node().get_physics_process_delta_time()
        } else {
            self.as_node().get_process_delta_time()
        };
        let frame_time = (frame_time as f32).max(1e-6);
        let command = self.with_agent(|agent, spaces| {
            agent.command_for_velocity(velocity, delta, frame_time, spaces)
        });
        if let Some((body, command)) = command {
            body.apply(&command);
        }
    }
}
