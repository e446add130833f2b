//! Keeps transform notifications from the one class that gets them in every tick and has no use for them.
//!
//! The engine notifies each `MeshInstance3D` of its moves. The bindings lock the instance and make a system call
//! before Prowl sees a notification, and have no hook that comes earlier. So they are handed a function for
//! registering classes that puts a filter before theirs.

use godot::builtin::StringName;
use godot::sys::{self, GodotFfi};
use std::sync::{OnceLock, RwLock};

const FILTERED_CLASS: &str = "FovDisplay";
const TRANSFORM_CHANGED: i32 = 2000;

type Register = sys::GDExtensionInterfaceClassdbRegisterExtensionClass3;

static ENGINE_REGISTER: OnceLock<Register> = OnceLock::new();
static BINDINGS_HANDLER: RwLock<sys::GDExtensionClassNotification2> = RwLock::new(None);

/// Returns the function for registering classes to hand to the bindings, in place of the engine's own.
pub(super) fn wrap(engine_register: Register) -> Register {
    ENGINE_REGISTER.get_or_init(|| engine_register);
    register
}

unsafe extern "C" fn register(
    library: sys::GDExtensionClassLibraryPtr,
    class: sys::GDExtensionConstStringNamePtr,
    parent: sys::GDExtensionConstStringNamePtr,
    info: *const sys::GDExtensionClassCreationInfo3,
) {
    let Some(engine_register) = ENGINE_REGISTER.get() else { return };
    // SAFETY: the bindings pass live names and a live description, which the engine copies.
    unsafe {
        let mut info = *info;
        if StringName::new_from_sys(class.cast()) == FILTERED_CLASS {
            *BINDINGS_HANDLER.write().unwrap() = info.notification_func.replace(notify);
        }
        engine_register(library, class, parent, &info);
    }
}

unsafe extern "C" fn notify(
    instance: sys::GDExtensionClassInstancePtr,
    what: i32,
    is_reversed: sys::GDExtensionBool,
) {
    if what == TRANSFORM_CHANGED {
        return;
    }
    let handler = *BINDINGS_HANDLER.read().unwrap();
    if let Some(handler) = handler {
        // SAFETY: these are the engine's arguments, for the handler that was registered for this class.
        unsafe { handler(instance, what, is_reversed) };
    }
}
