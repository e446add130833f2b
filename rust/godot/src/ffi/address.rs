//! Where the engine keeps an object.

use godot::prelude::*;

/// For prefetching only: nothing may be read through it.
pub fn address_of<T: GodotClass>(object: &Gd<T>) -> *const u8 {
    object.obj_sys().cast_const().cast()
}
