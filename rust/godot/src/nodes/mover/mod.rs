//! What every class that drives a character offers.

mod api;
mod debugging;
mod goal;
mod lifecycle;
mod sprite_api;
mod warnings;

pub(crate) use api::mover_api;
pub(crate) use sprite_api::with_sprite_api;
