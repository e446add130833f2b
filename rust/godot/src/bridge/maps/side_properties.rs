//! A side view's map's properties and their defaults.

use crate::scene::colliders::Colliders;
use crate::scene::outlines::FlatScene;
use crate::scene::{TwoD, Units};
use godot::classes::Engine;
use godot::prelude::*;
use prowl_core::agent::locomotion::UsualSize;
use prowl_core::glam::Vec2;
use prowl_core::nav::mesh::{AgentSize, TerrainRules};
use prowl_core::nav::side::JumpParameters;

pub struct SideMapProperties {
    pub agent_size: Vector2,
    pub run_speed: f64,
    pub jump_velocity: f64,
    pub gravity: f64,
    pub fall_gravity_scale: f64,
    pub ground_acceleration: f64,
    pub air_acceleration: f64,
    pub air_jumps: i64,
    pub max_step: f64,
    pub hazard_mask: u32,
    pub cost_layer: StringName,
    pub max_fall_speed: f64,
    pub max_slope: f64,
    pub max_fall_height: f64,
    pub drop_through: bool,
    pub collision_mask: u32,
    pub show_debug: bool,
}

impl Default for SideMapProperties {
    fn default() -> Self {
        let parameters = JumpParameters::default();
        Self {
            agent_size: Vector2::new(parameters.size.x, parameters.size.y),
            run_speed: parameters.run_speed.into(),
            jump_velocity: parameters.jump_velocity.into(),
            gravity: parameters.gravity.into(),
            fall_gravity_scale: parameters.fall_gravity_scale.into(),
            ground_acceleration: parameters.ground_acceleration.into(),
            air_acceleration: parameters.air_acceleration.into(),
            air_jumps: parameters.air_jumps.into(),
            max_step: parameters.max_step.into(),
            hazard_mask: parameters.hazard_mask,
            cost_layer: StringName::default(),
            max_fall_speed: parameters.max_fall_speed.into(),
            max_slope: parameters.max_slope.into(),
            max_fall_height: parameters.max_fall_height.into(),
            drop_through: parameters.drops_through,
            collision_mask: parameters.mask,
            show_debug: false,
        }
    }
}

impl SideMapProperties {
    /// The least and the most pixels along each side of an agent.
    pub const SIZES: [f32; 2] = [2.0, 1024.0];

    /// Has all that the map is made from read.
    pub fn ask_for_colliders(&self, colliders: &FlatScene) {
        colliders.want_layers(self.collision_mask | self.hazard_mask, true);
        colliders.want_areas(self.hazard_mask);
        colliders.want_markings(false, &self.cost_layer);
    }

    pub fn usual_size(&self) -> UsualSize {
        let pixels = self.parameters().size;
        let size = AgentSize::new(TwoD::in_metres(pixels.x / 2.0), TwoD::in_metres(pixels.y));
        UsualSize { size, is_guess: pixels == JumpParameters::default().size }
    }

    /// The parameters for an agent of another size, with the same legs.
    pub fn parameters_for(&self, size: AgentSize) -> JumpParameters {
        let [least, most] = Self::SIZES.map(Vec2::splat);
        let mask = self.collision_mask & !size.ignored_layers;
        let terrain_rules = size.terrain_rules;
        let size = TwoD::in_units(Vec2::new(2.0 * size.radius, size.height)).clamp(least, most);
        JumpParameters { size, mask, terrain_rules, ..self.parameters() }
    }

    pub fn parameters(&self) -> JumpParameters {
        let [least, most] = Self::SIZES.map(Vec2::splat);
        JumpParameters {
            size: Vec2::from(self.agent_size.to_array()).clamp(least, most),
            run_speed: self.run_speed as f32,
            jump_velocity: self.jump_velocity.abs() as f32,
            fall_gravity_scale: self.fall_gravity_scale as f32,
            ground_acceleration: self.ground_acceleration as f32,
            air_acceleration: self.air_acceleration as f32,
            air_jumps: self.air_jumps as u8,
            max_step: self.max_step as f32,
            hazard_mask: self.hazard_mask,
            paint: (!self.cost_layer.is_empty()).then(|| self.cost_layer.hash_u32()),
            terrain_rules: TerrainRules::default(),
            gravity: self.gravity as f32,
            max_fall_speed: self.max_fall_speed as f32,
            max_slope: self.max_slope as f32,
            max_fall_height: self.max_fall_height as f32,
            drops_through: self.drop_through,
            mask: self.collision_mask,
            tick: (Engine::singleton().get_physics_ticks_per_second() as f32).recip(),
        }
    }
}
