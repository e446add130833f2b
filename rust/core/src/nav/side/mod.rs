//! The map of a side view: a platformer graph of floors, and the walks, jumps and climbs between them.
//!
//! Lengths here are pixels, because jumps are tuned to the pixel. +Y is down, and a position is the
//! middle of an agent's soles. The map is built in stages, which `upkeep` runs for whatever an edit
//! touches.
//!
//! First `tracing` grows a chunk's colliders by the agent's box, which makes the agent a point. The
//! upward edges of that outline are the floors. Then `trials` lists the ways of leaving a floor.
//! For each, `sweep` follows everywhere that the flight can be steered to, from the whole floor at once, and
//! `takeoff` traces each landing back through the corners that limit it. Last, `linking` keeps the cheapest
//! flight of each kind, and adds walks, ladders, doors and platforms. `route` searches the result.

mod backlog;
mod chunks;
mod diagnosis;
mod edge;
mod endless_floors;
mod features;
mod flight;
mod flood;
mod floor;
mod floor_id;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
mod goal;
mod ground_queries;
mod horizon;
mod inertia;
mod landing;
mod link;
mod linking;
mod local_steps;
mod map;
mod misses;
mod moving_platform;
mod parameters;
mod placed;
mod route;
mod router;
mod saved_floor;
#[cfg(test)]
mod saved_floor_tests;
mod side_world;
mod span;
mod sweep;
mod takeoff;
mod tracing;
mod trials;
mod upkeep;
mod zones;

pub use flood::SideFlood;
pub use floor::{Floor, Spot};
pub use floor_id::FloorId;
pub use goal::{SideGoal, TargetGoals};
pub use link::{SideLink, Traversal};
pub use map::SideMap;
pub use parameters::JumpParameters;
pub use route::QueryFilter;
pub use side_world::{SideMapInput, SideWorld};
pub use span::{Rect, Span, WORLD};
pub use upkeep::{MAX_CHUNKS, SideEvent, SideLevel};

pub(crate) use flight::{Airborne, Flight};
pub(crate) use floor::PlatformStop;
pub(crate) use inertia::RunUp;
pub(crate) use misses::Misses;
pub(crate) use route::{Route, RoutePlanner, SideLeg};

use glam::{Vec2, Vec3, Vec3Swizzles};

/// Pixels in a metre of the collision cache, and of everything else outside this module.
pub(crate) const METRE: f32 = 32.0;

pub fn to_pixels(metres: Vec3) -> Vec2 {
    metres.xz() * METRE
}

pub fn to_metres(pixels: Vec2) -> Vec3 {
    crate::base::on_plane(pixels / METRE)
}
