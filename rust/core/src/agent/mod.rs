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
mod explain;
mod facing;
mod flying;
mod goal;
mod home;
mod map_choice;
mod orders;
mod progress;
mod report;
mod state;
mod status_watch;
mod tick;
mod touching;

pub use agents::{Agents, MoverKind};
pub use explain::Wording;
pub use goal::{Destination, GuardOrders};
pub use report::{AgentFault, AgentReport};
pub use state::Agent;

pub(crate) use agents::PendingMove;
pub(crate) use progress::Resumption;

#[cfg(test)]
mod arrival_tests;
#[cfg(test)]
mod body_tests;
#[cfg(test)]
mod facing_tests;
#[cfg(test)]
mod flanker_tests;
#[cfg(test)]
mod flight_tests;
#[cfg(test)]
mod home_tests;
#[cfg(test)]
mod lifecycle_tests;
#[cfg(test)]
mod link_tests;
#[cfg(test)]
pub(crate) mod scene_testing;
#[cfg(test)]
mod status_tests;
#[cfg(test)]
pub(crate) mod testing;
