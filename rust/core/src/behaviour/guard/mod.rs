//! A guard's mind: it turns what is sensed into a mode, and the mode into somewhere to go and look.
//! Lengths are metres.

mod combat;
mod explain;
mod flight;
mod mind;
mod patrol;
mod reactions;
mod saving;
mod scene;
mod searching;
mod shooting;
mod stalling;

pub use crate::base::saved_state::Mode;
pub use mind::{GuardEvent, Mind, Remark, Role, SAME_GOAL, Stride, Temper, Turn};
pub use scene::{GuardScene, Progress, RouteOrder, Senses, Waypoint};

#[cfg(test)]
mod tests;
