//! Prowl's Godot classes. A tick reads the scene into plain data, steps `prowl_core`, applies the
//! motions and then emits the signals.
//!
//! Each module uses only those before it: `ffi`, `class`, `scene`, `world`, `nodes`, `editor`.

#![deny(unsafe_code)]
#![warn(clippy::iter_over_hash_type)]

mod class;
mod editor;
#[allow(unsafe_code)]
mod ffi;
mod nodes;
mod scene;
mod world;

fn start() {
    nodes::register();
}

fn stop() {
    world::world().shut_down();
    prowl_core::base::join_all();
}
