//! Flank tactics and agents: their goals, and the passes that move their parents.

mod agent;
mod agent_motion;
mod agent_pass;
mod flanker;
mod home;
mod mover;
mod signals;
mod sprite;
mod status;

pub use agent::{AgentNode, BodySize, agent_on, no_map};
pub use agent_pass::{CrowdTick, shift_of};
pub use flanker::{FlankerNode, spread_round};
pub use mover::{Drives, Goal, Mover, parent_warning};
pub use sprite::TurnMode;
