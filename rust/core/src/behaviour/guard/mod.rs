//! A guard's mind, as a finite state machine. Lengths are metres.
//!
//! Each tick has two halves. In `Mind::perceive` the guard turns what it senses into a `Stimulus`,
//! which may change its mode (`reactions`). In `Mind::act` the current mode (`modes`) says where the
//! body is to go and look (`commands`). A game's script may do the second half in the mind's place.
//!
//! Three things interrupt a mode without ending it: `evasion`, `suppression` and `stall`. A `detour` bends its way.

mod commands;
mod detour;
mod evasion;
mod explain;
mod leash;
mod mind;
pub(crate) mod modes;
mod reactions;
mod route;
mod settings;
mod shared;
mod stall;
mod stimulus;
mod suppression;
mod sweep;
mod teammates;
mod tick;
mod tuning;
mod way;

pub use commands::{MoveCommand, MoveResult, SAME_GOAL};
pub use mind::Mind;
pub use modes::Mode;
pub use route::{RouteOrder, Waypoint};
pub use settings::{GuardSettings, Role};
pub use stimulus::Cause;
pub use teammates::Teammate;
pub use tick::{Find, GuardEvent, GuardScene, GuardTick, HidingSpot, Leader, Remark, Senses};

pub(crate) use commands::Commands;
pub(crate) use detour::Detour;
pub(crate) use evasion::Evasion;
pub(crate) use route::RouteProgress;
pub(crate) use shared::{RandomState, SharedState, ThinkClock};
pub(crate) use stall::StallRecovery;
pub(crate) use stimulus::Stimulus;
pub(crate) use suppression::Suppression;
pub(crate) use way::Way;

#[cfg(test)]
mod level_tests;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
