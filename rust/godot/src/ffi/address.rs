//! Where the engine keeps an object.

use godot::prelude::*;

/// About the size of a `Node2D` or `Node3D` in the engine.
pub const NODE_BYTES: usize = 1280;

/// For prefetching only: nothing may be read through it.
pub fn address_of<T: GodotClass>(object: &Gd<T>) -> *const u8 {
    object.obj_sys().cast_const().cast()
}
