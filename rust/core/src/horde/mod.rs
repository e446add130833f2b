//! Hordes: chasers that share one field, and have neither a node nor a path of their own.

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
pub use spacing::RoundObstacle;
pub use tick::{Horde, HordeEvents, HordeScene, HordeSettings, MAX_TARGETS};

#[cfg(test)]
mod tests;
