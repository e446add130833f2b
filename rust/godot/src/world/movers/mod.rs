//! Flank tactics and agents: their goals, and the passes that move their parents.

mod agent;
mod agent_motion;
mod agent_pass;
mod drive;
mod flanker;
mod home;
mod mover;
mod platformer;
mod platformer_pass;
mod signals;
mod sprite;
mod status;

pub use agent::{AgentNode, BodySize, agent_on, no_map};
pub use agent_pass::{CrowdTick, shift_of};
pub use flanker::{FlankerNode, grounded_warning, spread_round};
pub use mover::{Drives, Goal, GuardOrders, Mover, parent_warning};
pub use platformer::NO_SIDE_MAP;
pub use sprite::TurnMode;
