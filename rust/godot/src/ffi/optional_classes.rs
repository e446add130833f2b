//! Lets the library load into an engine that was built without some of its classes.
//!
//! The bindings look up every method of every class as they start, and give up if one is missing. Their lazy mode
//! would not, but it is not thread-safe. So a method of a class that the engine lacks gets a placeholder. That is never
//! called, because no object of such a class can exist.

use godot::sys;
use std::ptr::NonNull;
use std::sync::OnceLock;

/// The engine's own functions.
pub(super) struct ClassLookups {
    pub get_class_tag: sys::GDExtensionInterfaceClassdbGetClassTag,
    pub get_method_bind: sys::GDExtensionInterfaceClassdbGetMethodBind,
}

static ENGINE: OnceLock<ClassLookups> = OnceLock::new();

/// Returns the `classdb_get_method_bind` to hand to the bindings, in place of the engine's own.
pub(super) fn wrap(engine: ClassLookups) -> sys::GDExtensionInterfaceClassdbGetMethodBind {
    ENGINE.get_or_init(|| engine);
    get_method_bind
}

unsafe extern "C" fn get_method_bind(
    class: sys::GDExtensionConstStringNamePtr,
    method: sys::GDExtensionConstStringNamePtr,
    hash: sys::GDExtensionInt,
) -> sys::GDExtensionMethodBindPtr {
    let engine = ENGINE.get().expect("only `wrap` gives this function out");
    // SAFETY: these are the caller's arguments, for the engine's functions that take them.
    unsafe {
        if (engine.get_class_tag)(class).is_null() {
            return NonNull::dangling().as_ptr();
        }
        (engine.get_method_bind)(class, method, hash)
    }
}
