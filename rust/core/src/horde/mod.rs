//! Hordes: chasers that share a flow field, and have neither a node nor a path of their own.
//!
//! The hordes of one world are stepped together. Each step copies all their members into one grid, and computes
//! every member's next state from that copy alone. That is why threads cannot change the result. A member decides on
//! its way only every few ticks, and coasts in between. Links, throws and whatever else is rare run on the main thread.
//! A thrown member is a ball that `collision/ball_sweep.rs` sweeps through the colliders.

mod blasts;
mod census;
mod condition;
mod flight;
mod footing;
mod grid;
mod links;
mod member;
mod queries;
mod roster;
mod snapshot;
mod spacing;
mod state;
mod striding;
mod threads;
mod tick;

pub use condition::Condition;
pub use member::{MemberId, Pose};
pub use roster::MAX_MEMBERS;
pub(crate) use snapshot::MemberSnapshot;
pub use state::{Horde, HordeSettings};
pub use tick::{HordeEvents, HordeScene, HordeTick, MAX_TARGETS, tick_hordes};

#[cfg(test)]
mod crowding_tests;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
