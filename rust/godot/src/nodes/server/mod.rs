//! `ProwlServer`, and the services that it offers.

mod debug_switch;
pub mod ground_scale;
mod prowl_server;
mod saving;

pub use prowl_server::register_server;
