//! What a crowd is told in each tick, and what it gives back.

use super::agent::CrowdKey;
use crate::agent::movement::{AgentEvent, Gait, Motion, MoveRequest, PlanningSettings, Shove};
use glam::{Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrowdSettings {
    pub planning: PlanningSettings,
    /// The higher gives way less. `None` takes no part in avoidance.
    pub avoidance_priority: Option<f32>,
    pub link_handling: LinkHandling,
    /// Metres a second, while the agent has no move request.
    pub speed: f32,
    pub gait: Gait,
    /// Without a move request it still rides platforms and makes room.
    pub has_idle_physics: bool,
}

impl Default for CrowdSettings {
    fn default() -> Self {
        Self {
            planning: PlanningSettings::default(),
            avoidance_priority: Some(1.0),
            link_handling: LinkHandling::Carry,
            speed: 3.5,
            gait: Gait::default(),
            has_idle_physics: false,
        }
    }
}

/// What becomes of an agent that is on a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkHandling {
    Carry,
    /// The game carries it, and calls `Crowd::leave_link`.
    Wait,
    LetGo,
}

/// One agent in one tick. An agent without an input is paused.
#[derive(Clone, Copy, Debug)]
pub struct CrowdInput {
    pub agent: CrowdKey,
    pub feet: Vec3,
    pub request: Option<MoveRequest>,
    /// Its front, if it has to walk the way that it faces.
    pub facing: Option<Vec2>,
    /// For an agent that only the mesh keeps out of walls.
    pub shove: Shove,
    pub settings: CrowdSettings,
}

/// Its numbers are those of the inputs.
#[derive(Default)]
pub struct CrowdOutput {
    pub motions: Vec<Motion>,
    /// By input, and for each in the order that they happened.
    pub events: Vec<(usize, AgentEvent)>,
}
