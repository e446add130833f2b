//! Pursuit from the side: floors, the ways between them, and who follows those. Lengths here are
//! pixels, +Y is down, and a position is the middle of an agent's soles.

mod chunks;
mod climbing;
mod crossing;
mod edge;
mod fittings;
mod flight;
mod flood;
mod flying;
mod follower;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
mod goal;
mod horizon;
mod linking;
mod map;
mod misses;
mod motion;
mod moving_platform;
mod parameters;
mod passages;
mod route;
mod span;
mod sweep;
mod tracing;
mod traffic;
mod upkeep;
mod waiting;
mod walking;

pub use flood::SideFlood;
pub use follower::Follower;
pub use goal::{Goal, TargetGoals};
pub use map::{Floor, FloorId, Link, SideMap, Spot, WORLD, Way};
pub use motion::{Body, Buttons, SideMotion, SideMoveRequest, Situation};
pub use parameters::JumpParameters;
pub use passages::Passages;
pub use route::QueryFilter;
pub use span::{Rect, Span};
pub use upkeep::{Level, MAX_CHUNKS, SideEvent};

use glam::{Vec2, Vec3, Vec3Swizzles};

/// Pixels in a metre of the collision cache, and of everything else outside this module.
pub const METRE: f32 = 32.0;

pub fn to_pixels(metres: Vec3) -> Vec2 {
    metres.xz() * METRE
}

pub fn to_metres(pixels: Vec2) -> Vec3 {
    crate::base::on_plane(pixels / METRE)
}

#[cfg(test)]
mod tests;
