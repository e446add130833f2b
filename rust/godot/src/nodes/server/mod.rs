//! `ProwlServer`, and the services that it offers.

mod debug_switch;
mod prowl_server;
mod saving;

pub use prowl_server::register_server;
