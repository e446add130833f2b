//! Stands between the bindings and the engine's `get_proc_address`, to wrap some of the functions that they look up.

use super::lazy_methods::{self, MethodInterface};
use super::notifications;
use godot::sys::{self, GDExtensionInterfaceFunctionPtr as AnyFunction};
use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::Mutex;

type Register = sys::GDExtensionInterfaceClassdbRegisterExtensionClass3;
type GetMethodBind = sys::GDExtensionInterfaceClassdbGetMethodBind;
type Call = sys::GDExtensionInterfaceObjectMethodBindCall;
type Ptrcall = sys::GDExtensionInterfaceObjectMethodBindPtrcall;
type Found = unsafe extern "C" fn();

static ENGINE_LOOKUP: Mutex<sys::GDExtensionInterfaceGetProcAddress> = Mutex::new(None);

/// Returns the `get_proc_address` to hand to the bindings, in place of the engine's own.
pub(super) fn wrap(
    lookup: sys::GDExtensionInterfaceGetProcAddress,
) -> sys::GDExtensionInterfaceGetProcAddress {
    *ENGINE_LOOKUP.lock().unwrap() = lookup;
    Some(look_up)
}

unsafe extern "C" fn look_up(name: *const c_char) -> AnyFunction {
    let lookup = (*ENGINE_LOOKUP.lock().unwrap())?;
    // SAFETY: `name` is a C string, and each function has the type that the engine's header gives for its name.
    unsafe {
        let found = lookup(name)?;
        let methods = || {
            Some(lazy_methods::wrap(MethodInterface {
                get_method_bind: transmute::<Found, GetMethodBind>(lookup(
                    c"classdb_get_method_bind".as_ptr(),
                )?),
                call: transmute::<Found, Call>(lookup(c"object_method_bind_call".as_ptr())?),
                ptrcall: transmute::<Found, Ptrcall>(lookup(
                    c"object_method_bind_ptrcall".as_ptr(),
                )?),
            }))
        };
        Some(match CStr::from_ptr(name).to_bytes() {
            // The bindings register classes by this version when they are built for the 4.3 API.
            b"classdb_register_extension_class3" => transmute::<Register, Found>(
                notifications::wrap(transmute::<Found, Register>(found)),
            ),
            b"classdb_get_method_bind" => {
                transmute::<GetMethodBind, Found>(methods()?.get_method_bind)
            }
            b"object_method_bind_call" => transmute::<Call, Found>(methods()?.call),
            b"object_method_bind_ptrcall" => transmute::<Ptrcall, Found>(methods()?.ptrcall),
            _ => found,
        })
    }
}
