//! Prowl's Godot classes. A tick reads the scene into plain data, steps `prowl_core`, applies the
//! motions and then emits the signals.
//!
//! Each module uses only those before it: `ffi`, `class`, `scene`, `bridge`, `nodes`, `editor`.

#![deny(unsafe_code)]
#![warn(clippy::iter_over_hash_type)]

mod bridge;
mod class;
mod editor;
#[allow(unsafe_code)]
mod ffi;
mod nodes;
mod scene;

fn start() {
    nodes::register();
}

fn stop() {
    nodes::server::set_debug_switch(false);
    bridge::stop_ticking();
    prowl_core::base::join_all();
}
