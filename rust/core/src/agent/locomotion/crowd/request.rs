//! What a crowd is told in each tick, and what it gives back.

use super::agent::CrowdKey;
use super::props::PropFilter;
use crate::agent::movement::{AgentEvent, Gait, Motion, MoveRequest, PlanningSettings, Shove};
use glam::{Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrowdSettings {
    pub planning: PlanningSettings,
    /// An agent with a higher priority gives way less. With `None` it takes no part in avoidance.
    pub avoidance_priority: Option<f32>,
    pub link_handling: LinkHandling,
    /// The agent's speed in metres a second while it has no move request.
    pub speed: f32,
    pub gait: Gait,
    /// Even without a move request, the agent rides platforms and makes room.
    pub has_idle_physics: bool,
    /// Once it has arrived, the agent gets out of the way of a target that walks toward it. An attacker does not.
    pub yields_to_target: bool,
    /// A shove is still carrying the body, so the agent starts no link.
    pub is_shoved: bool,
    pub props: PropFilter,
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
            yields_to_target: false,
            is_shoved: false,
            props: PropFilter::default(),
        }
    }
}

/// What becomes of an agent that is on a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkHandling {
    /// The crowd carries the agent along the link.
    Carry,
    /// The game carries the agent, and calls `Crowd::leave_link`.
    Wait,
    /// The agent leaves the link where it is.
    LetGo,
}

/// One agent in one tick. An agent without an input is paused.
#[derive(Clone, Copy, Debug)]
pub struct CrowdInput {
    pub agent: CrowdKey,
    pub feet: Vec3,
    pub request: Option<MoveRequest>,
    /// The direction that the agent faces, if it has to walk that way.
    pub facing: Option<Vec2>,
    /// The shove on an agent that has no physics body, and that only the mesh keeps out of walls.
    pub shove: Shove,
    pub settings: CrowdSettings,
}

/// The result of one tick. Its indices are those of the inputs.
#[derive(Default)]
pub struct CrowdOutput {
    pub motions: Vec<Motion>,
    /// The events, sorted by input. Each agent's are in the order in which they happened.
    pub events: Vec<(usize, AgentEvent)>,
}
