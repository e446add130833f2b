//! `ProwlServer`, and the services that it offers.

mod debug_switch;
pub mod ground_scale;
mod prowl_server;
mod saving;

pub use debug_switch::set_debug_switch;
pub use prowl_server::register_server;
