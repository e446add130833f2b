//! Goals, arrival, turning and moving the parent, for every node that drives a character.

mod api;
mod bodies;
mod mover;

pub(crate) use api::mover_api;
pub use bodies::Bodies;
pub use mover::{Drives, Mover, parent_warning};
