//! Goals, arrival, turning and moving the parent, for every node that drives a character.

mod api;
mod bodies;
mod driving;
mod mover;
mod steps;

pub(crate) use api::{mover_api, mover_settings};
pub use bodies::{Bodies, Parent};
pub use driving::{Drives, parent_warning};
pub use mover::{Drive, Goal, Mover, OUT_OF_REACH};
pub use steps::{Stepper, glance_off};
