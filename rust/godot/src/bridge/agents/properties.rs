//! The properties of agents and flank tactics. Each class shows only those that apply to it.

use crate::class::rules::exact;
use crate::scene::Dimension;
use prowl_core::agent::movement::{
    AgentSettings, Gait, Locomotion, PlanningSettings, TurnMode, TurnSettings,
};
use prowl_core::base::NodeId;
use prowl_core::nav::mesh::AgentSize;

/// Lengths are in the world's units, and angles in degrees.
pub struct AgentProperties {
    pub enabled: bool,
    pub locomotion: Locomotion,
    pub hover_height: f64,
    pub max_bank: f64,
    pub move_speed: f64,
    pub stop_distance: f64,
    pub radius: f64,
    pub height: f64,
    pub acceleration: f64,
    pub move_parent: bool,
    pub apply_gravity: bool,
    pub always_slide: bool,
    pub auto_traverse_links: bool,
    pub idle_physics: bool,

    pub auto_rotate: bool,
    pub face_target: bool,
    pub use_model_front: bool,
    pub rotation_lerp: f64,
    pub max_turn_speed: f64,
    pub look_target: Option<NodeId>,
    pub turn_node: Option<NodeId>,
    pub turn_mode: TurnMode,
    pub facing_directions: i64,

    pub wall_margin: f64,
    pub target_snap_distance: f64,
    pub stuck_time: f64,
    pub max_search_nodes: i64,
    pub max_explore_distance: f64,
    pub avoidance_enabled: bool,
    pub avoidance_priority: f64,

    pub flank_strength: f64,
    /// 1 is right and -1 is left.
    pub flank_sign: f64,

    pub show_debug: bool,
    pub log_debug: bool,
}

impl AgentProperties {
    /// The defaults of an agent that walks on a navmesh.
    pub(super) fn new<D: Dimension>() -> Self {
        let core = AgentSettings::default();
        Self {
            enabled: true,
            locomotion: Locomotion::Walk,
            hover_height: 0.0,
            max_bank: 0.0,
            move_speed: if D::IS_3D { core.speed.into() } else { 150.0 },
            stop_distance: D::default_from_metres(core.stop_distance),
            radius: 0.0,
            height: 0.0,
            acceleration: 0.0,
            move_parent: true,
            apply_gravity: D::IS_3D,
            always_slide: false,
            auto_traverse_links: true,
            idle_physics: false,
            auto_rotate: true,
            face_target: false,
            use_model_front: false,
            rotation_lerp: exact(core.turning.rate),
            max_turn_speed: 0.0,
            look_target: None,
            turn_node: None,
            turn_mode: TurnMode::Rotate,
            facing_directions: 0,
            wall_margin: 0.0,
            target_snap_distance: D::default_from_metres(core.planning.snap_distance),
            stuck_time: core.planning.stuck_time.into(),
            max_search_nodes: core.planning.max_nodes as i64,
            max_explore_distance: D::default_from_metres(core.planning.max_explore_distance),
            avoidance_enabled: true,
            avoidance_priority: 1.0,
            flank_strength: 0.0,
            flank_sign: 1.0,
            show_debug: false,
            log_debug: false,
        }
    }

    /// A flank tactic's sideways over forward motion, positive to its right.
    pub fn lean(&self) -> f64 {
        self.flank_strength * self.flank_sign
    }

    pub fn set_lean(&mut self, lean: f64) {
        self.flank_strength = lean.abs();
        self.flank_sign = lean.signum();
    }

    pub fn for_core<D: Dimension>(&self) -> AgentSettings {
        AgentSettings {
            is_enabled: self.enabled,
            locomotion: self.locomotion,
            hover_height: D::setting_in_metres(self.hover_height),
            max_bank: self.max_bank.to_radians() as f32,
            speed: D::setting_in_metres(self.move_speed),
            stop_distance: D::setting_in_metres(self.stop_distance),
            lean: self.lean() as f32,
            size: AgentSize::new(
                D::setting_in_metres(self.radius),
                D::setting_in_metres(self.height),
            ),
            gait: Gait {
                acceleration: D::setting_in_metres(self.acceleration),
                max_turn_speed: self.max_turn_speed.to_radians() as f32,
            },
            turning: TurnSettings {
                faces_motion: self.auto_rotate,
                faces_goal: self.face_target,
                look_target: self.look_target,
                turn_node: self.turn_node,
                mode: self.turn_mode,
                rate: self.rotation_lerp as f32,
                directions: self.facing_directions as u8,
                is_front_reversed: self.use_model_front,
            },
            planning: PlanningSettings {
                snap_distance: D::setting_in_metres(self.target_snap_distance),
                max_nodes: self.max_search_nodes as usize,
                stuck_time: self.stuck_time as f32,
                max_explore_distance: D::setting_in_metres(self.max_explore_distance),
                wall_margin: D::setting_in_metres(self.wall_margin),
            },
            moves_body: self.move_parent,
            has_gravity: self.apply_gravity,
            always_slides: self.always_slide,
            crosses_links: self.auto_traverse_links,
            has_idle_physics: self.idle_physics,
            avoidance_priority: self.avoidance_enabled.then_some(self.avoidance_priority as f32),
        }
    }
}
