//! What every class that drives a character offers.

mod api;
mod goal;
mod sprite_api;

pub(crate) use api::mover_api;
pub(crate) use sprite_api::with_sprite_api;
