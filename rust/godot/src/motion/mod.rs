//! Goals, arrival, turning and moving the parent, for every node that drives a character.

mod api;
mod bodies;
mod mover;
mod steps;

pub(crate) use api::{mover_api, mover_settings};
pub use bodies::{Bodies, Parent};
pub use mover::{Drive, Drives, Goal, Mover, OUT_OF_REACH, parent_warning};
pub use steps::Stepper;
