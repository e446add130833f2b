//! Keeps transform notifications from the one class that gets them in every tick and has no use for them.
//!
//! The engine notifies each `MeshInstance3D` of its moves. The bindings lock the instance and make a system call
//! before Prowl sees a notification, and have no hook that comes earlier. So they are handed a `get_proc_address`
//! whose function for registering classes puts a filter before theirs.

use godot::builtin::StringName;
use godot::sys::{self, GodotFfi};
use std::ffi::{CStr, c_char};
use std::sync::{Mutex, RwLock};

const FILTERED_CLASS: &str = "FovDisplay";
const TRANSFORM_CHANGED: i32 = 2000;
/// The function by which the bindings register classes, when they are built for the 4.3 API.
const REGISTER: &CStr = c"classdb_register_extension_class3";

type Register = Option<sys::GDExtensionInterfaceClassdbRegisterExtensionClass3>;

static ENGINE_LOOKUP: Mutex<sys::GDExtensionInterfaceGetProcAddress> = Mutex::new(None);
static ENGINE_REGISTER: Mutex<Register> = Mutex::new(None);
static BINDINGS_HANDLER: RwLock<sys::GDExtensionClassNotification2> = RwLock::new(None);

/// Returns the `get_proc_address` to hand to the bindings, in place of the engine's own.
pub(super) fn with_filter(
    lookup: sys::GDExtensionInterfaceGetProcAddress,
) -> sys::GDExtensionInterfaceGetProcAddress {
    *ENGINE_LOOKUP.lock().unwrap() = lookup;
    Some(look_up)
}

unsafe extern "C" fn look_up(name: *const c_char) -> sys::GDExtensionInterfaceFunctionPtr {
    let lookup = (*ENGINE_LOOKUP.lock().unwrap())?;
    // SAFETY: `name` is a C string, and the function of that name has the type `Register`.
    unsafe {
        let found = lookup(name);
        if CStr::from_ptr(name) != REGISTER {
            return found;
        }
        *ENGINE_REGISTER.lock().unwrap() =
            std::mem::transmute::<sys::GDExtensionInterfaceFunctionPtr, Register>(found);
        std::mem::transmute::<Register, sys::GDExtensionInterfaceFunctionPtr>(Some(register))
    }
}

unsafe extern "C" fn register(
    library: sys::GDExtensionClassLibraryPtr,
    class: sys::GDExtensionConstStringNamePtr,
    parent: sys::GDExtensionConstStringNamePtr,
    info: *const sys::GDExtensionClassCreationInfo3,
) {
    let Some(engine_register) = *ENGINE_REGISTER.lock().unwrap() else { return };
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
