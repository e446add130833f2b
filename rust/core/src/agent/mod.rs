//! Whatever moves a character: a pursuit agent, a platformer agent or a flank tactic. Lengths are metres.
//!
//! An `Agent` has the goal, the arrival, the status, the facing and the home. Only the way of getting
//! there differs, and that is its `Locomotor`, which takes one move request and gives one motion.
//! `movement` has the types that pass between the two.

pub mod locomotion;
pub mod movement;

mod agents;
mod body_control;
mod driving;
mod facing;
mod goal;
mod home;
mod orders;
mod progress;
mod report;
mod state;
mod status_watch;
mod tick;

pub use agents::{Agents, MoverKind};
pub use goal::{Destination, GuardOrders};
pub use report::{AgentFault, AgentReport};
pub use state::Agent;

pub(crate) use progress::Resumption;

#[cfg(test)]
pub(crate) mod scene_testing;
#[cfg(test)]
pub(crate) mod testing;
