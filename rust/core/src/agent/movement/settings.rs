//! What a game sets on one agent. Lengths are metres.

use super::gait::Gait;
use crate::base::NodeId;
use crate::nav::mesh::AgentSize;
use crate::nav::query::Planner;
use glam::Vec3;

/// What an agent moves through.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Locomotion {
    #[default]
    Walk,
    Fly,
    Swim,
}

/// How a 2D character shows the way that it faces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TurnMode {
    #[default]
    Rotate,
    FlipX,
    None,
}

#[derive(Clone, Copy, Debug)]
pub struct TurnSettings {
    /// The agent turns to the way that it moves.
    pub faces_motion: bool,
    /// The agent turns to its goal instead.
    pub faces_goal: bool,
    /// A node that the agent faces, which overrides both.
    pub look_target: Option<NodeId>,
    /// A node that is turned in place of the body.
    pub turn_node: Option<NodeId>,
    pub mode: TurnMode,
    /// The share of the remaining turn that is made in 1/60 s.
    pub rate: f32,
    /// How many ways a sprite can face. At 0 the game is not told of them.
    pub directions: u8,
    /// The model's front is opposite to the engine's forward.
    pub is_front_reversed: bool,
}

impl Default for TurnSettings {
    fn default() -> Self {
        Self {
            faces_motion: true,
            faces_goal: false,
            look_target: None,
            turn_node: None,
            mode: TurnMode::Rotate,
            rate: 0.2,
            directions: 0,
            is_front_reversed: false,
        }
    }
}

/// How an agent plans its paths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlanningSettings {
    /// How far below or beside the goal its ground may be.
    pub snap_distance: f32,
    /// The most nodes that one search expands.
    pub max_nodes: usize,
    /// Seconds without progress before the agent plans again.
    pub stuck_time: f32,
    /// How far the agent explores unbaked ground without getting nearer, before it gives up.
    pub max_explore_distance: f32,
    /// Extra room that the agent keeps from walls, where there is some.
    pub wall_margin: f32,
}

impl Default for PlanningSettings {
    fn default() -> Self {
        Self {
            snap_distance: Planner::SNAP_DISTANCE,
            max_nodes: 500,
            stuck_time: 2.0,
            max_explore_distance: 2000.0,
            wall_margin: 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct AgentSettings {
    pub is_enabled: bool,
    pub locomotion: Locomotion,
    /// The height over the ground that a flier keeps where there is room. 0 takes the shortest way.
    pub hover_height: f32,
    /// Radians by which a 3D flier leans into a turn.
    pub max_bank: f32,
    /// Metres a second. In a side view, 0 is the map's running speed.
    pub speed: f32,
    /// How near counts as arrived. At 0 or less the agent never arrives.
    pub stop_distance: f32,
    /// A flank tactic's sideways over forward motion, positive to its right.
    pub lean: f32,
    /// The size that the agent plans for. A length of 0 is its body's.
    pub size: AgentSize,
    pub gait: Gait,
    pub turning: TurnSettings,
    pub planning: PlanningSettings,
    /// If off, the game moves the body itself.
    pub moves_body: bool,
    pub has_gravity: bool,
    /// A 3D character is slid in every tick, and is never placed.
    pub always_slides: bool,
    /// If off, the game takes the body across each link.
    pub crosses_links: bool,
    /// Without a goal the body still falls, rides platforms and makes room.
    pub has_idle_physics: bool,
    /// Of two agents, the one with the higher priority gives way less. `None` takes no part in avoidance.
    pub avoidance_priority: Option<f32>,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            is_enabled: true,
            locomotion: Locomotion::Walk,
            hover_height: 0.0,
            max_bank: 0.0,
            speed: 3.5,
            stop_distance: 1.0,
            lean: 0.0,
            size: AgentSize::default(),
            gait: Gait::default(),
            turning: TurnSettings::default(),
            planning: PlanningSettings::default(),
            moves_body: true,
            has_gravity: true,
            always_slides: false,
            crosses_links: true,
            has_idle_physics: false,
            avoidance_priority: Some(1.0),
        }
    }
}

impl AgentSettings {
    /// Whether the agent itself takes its body across links.
    pub fn carries_across_links(&self) -> bool {
        self.crosses_links && self.moves_body
    }
}

/// What a guard has its agent do, besides going somewhere.
#[derive(Clone, Copy, Debug, Default)]
pub struct Posture {
    /// A guard has the agent.
    pub is_guarded: bool,
    /// That guard has been knocked out.
    pub is_down: bool,
    /// The guard is looking about, so it turns slowly and takes no way that it cannot come back by.
    pub is_wary: bool,
    /// The point that the guard has the agent face.
    pub glance: Option<Vec3>,
    /// A unit direction in which the body does not walk, whatever its path and its avoidance say.
    pub barred_direction: Option<Vec3>,
    /// The body of the guard's leader, which passes through the agent's so that it is never held up.
    pub leader: Option<NodeId>,
}

impl Posture {
    /// A velocity without its part in the barred direction.
    pub fn allowed_part_of(&self, velocity: Vec3) -> Vec3 {
        let barred = self.barred_direction.unwrap_or_default();
        velocity - barred * velocity.dot(barred).max(0.0)
    }
}

impl TurnMode {
    /// The modes in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Rotate, Self::FlipX, Self::None];
}
