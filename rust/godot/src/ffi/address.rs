//! Gives the address of an engine object, so that its memory can be prefetched.

use godot::prelude::*;

/// The approximate size in bytes of a `Node2D` or `Node3D` in the engine, which is how much to
/// prefetch.
pub const NODE_BYTES: usize = 1280;

/// Returns an object's address. It is for prefetching only, and nothing may be read through it.
pub fn address_of<T: GodotClass>(object: &Gd<T>) -> *const u8 {
    object.obj_sys().cast_const().cast()
}
