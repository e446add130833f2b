//! Agents: each one's corridor, steering, avoidance, links and turns, advanced together in passes.

mod agent;
mod agents;
mod arrival;
mod avoidance;
mod boarding;
mod claim;
mod compass;
mod corridor;
mod crossing;
mod crowding;
mod doorways;
mod gait;
mod goal_clock;
mod lookahead;
mod margin;
mod mesh_route;
mod monitor;
mod motions;
mod obstacles;
mod parting;
mod passes;
mod recovery;
mod request;
mod riders;
mod rides;
mod right_of_way;
mod spiral;
mod stairs;
mod steering;
mod turns;
mod walker;
mod walls;

pub use agent::{AgentKey, AgentStatus};
pub use agents::Crowd;
pub use arrival::{ARRIVAL_HEIGHT, Arrival, Gap, is_within, turn_toward};
pub use compass::Compass;
pub use corridor::RepathReason;
pub use crossing::LinkProgress;
pub use gait::{Gait, Shove};
pub use goal_clock::GoalClock;
pub use obstacles::ObstacleInput;
pub use parting::parting_direction;
pub use request::{
    AgentEvent, AgentInput, AgentMotion, AgentSettings, CrowdOutput, FixtureEvent, LinkHandling,
    MoveRequest, Walk,
};
pub use spiral::Spiral;
pub use stairs::{BodyShape, Stairs};

#[cfg(test)]
mod avoidance_tests;
#[cfg(test)]
mod motion_tests;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
