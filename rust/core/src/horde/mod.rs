//! Hordes: chasers that share one flow field, and have neither a node nor a path of their own.
//!
//! Each step sorts the members by a grid that wraps round, and computes every member's next state from that
//! copy alone. That is why threads cannot change the result. Links, throws and whatever else is rare run on
//! the main thread. A thrown member is a ball that `collision/ball_sweep.rs` sweeps through the colliders.

mod blasts;
mod flight;
mod grid;
mod links;
mod member;
mod queries;
mod roster;
mod snapshot;
mod spacing;
mod striding;
mod threads;
mod tick;

pub use member::{MemberId, Pose};
pub use roster::MAX_MEMBERS;
pub(crate) use snapshot::MemberSnapshot;
pub use tick::{Horde, HordeEvents, HordeScene, HordeSettings, MAX_TARGETS};

#[cfg(test)]
mod tests;
