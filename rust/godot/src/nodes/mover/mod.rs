//! What every class that drives a character offers.

mod api;
mod goal;

pub(crate) use api::mover_api;
