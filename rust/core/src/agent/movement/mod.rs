//! The vocabulary that agents and their locomotors share: requests, motions, bodies and settings.

mod arrival;
mod body;
mod compass;
mod contact;
mod gait;
mod goal_clock;
mod link_progress;
mod motion;
mod pace;
mod parting;
mod placement;
mod request;
mod settings;
mod spiral;
mod stairs;
mod status;

pub use arrival::{ARRIVAL_HEIGHT, Arrival, Gap, is_within, turn_toward};
pub use body::{
    Body, BodyCommand, BodyKind, BodyMovement, BodySize, ObstacleKind, Passers, Scene, StairClimb,
    TouchProbe, Turn,
};
pub use compass::Compass;
pub use contact::Contact;
pub use gait::{Gait, Shove};
pub use goal_clock::GoalClock;
pub use link_progress::LinkProgress;
pub use motion::{Motion, Run, Walk};
pub use pace::Pace;
pub use parting::parting_direction;
pub use placement::{FloorFollower, Placement, is_short_stride};
pub use request::{MoveRequest, RequestId};
pub use settings::{AgentSettings, Locomotion, PlanningSettings, Posture, TurnMode, TurnSettings};
pub use spiral::Spiral;
pub use stairs::{BodyShape, Stairs};
pub use status::{AgentEvent, AgentStatus, Failure, RepathReason};

#[cfg(test)]
mod motion_tests;
