//! Looks up each of the engine's methods at its first call, so that the library loads into an engine that lacks some.
//!
//! The bindings look up every method of every class as they start, and give up if one is missing. An export template
//! without some module lacks many, and so may a later Godot. The bindings' own lazy mode is not thread-safe. So they
//! get a pointer to a `LazyMethod` in place of each method, and their calls come through here.

use godot::builtin::{StringName, Variant};
use godot::sys::{self, GodotFfi};
use std::sync::OnceLock;

/// The engine's own functions.
pub(super) struct MethodInterface {
    pub get_method_bind: sys::GDExtensionInterfaceClassdbGetMethodBind,
    pub call: sys::GDExtensionInterfaceObjectMethodBindCall,
    pub ptrcall: sys::GDExtensionInterfaceObjectMethodBindPtrcall,
}

/// The names are not kept as `StringName`s, because the engine would count those as leaks.
struct LazyMethod {
    class: Box<str>,
    name: Box<str>,
    hash: sys::GDExtensionInt,
    /// The address of the engine's method, or 0 if the engine lacks it.
    bind: OnceLock<usize>,
}

static ENGINE: OnceLock<MethodInterface> = OnceLock::new();

/// Returns the functions to hand to the bindings, in place of the engine's own.
pub(super) fn wrap(engine: MethodInterface) -> MethodInterface {
    ENGINE.get_or_init(|| engine);
    MethodInterface { get_method_bind, call, ptrcall }
}

fn engine() -> &'static MethodInterface {
    ENGINE.get().expect("only `wrap` gives out the functions that call this")
}

impl LazyMethod {
    fn look_up(&self) -> usize {
        let [class, name] = [&*self.class, &*self.name].map(StringName::from);
        // SAFETY: both names outlive the call.
        let bind =
            unsafe { (engine().get_method_bind)(class.string_sys(), name.string_sys(), self.hash) };
        if bind.is_null() {
            godot::global::godot_error!(
                "Prowl needs {class}.{name}, which this build of Godot lacks. Build it with the module or the feature that has {class}."
            );
        }
        bind as usize
    }

    /// The engine's method, if it has that.
    ///
    /// # Safety
    /// `method` has come from `get_method_bind`.
    unsafe fn resolve(
        method: sys::GDExtensionMethodBindPtr,
    ) -> Option<sys::GDExtensionMethodBindPtr> {
        // SAFETY: `get_method_bind` never frees what it returns.
        let method = unsafe { &*method.cast::<Self>() };
        let bind = *method.bind.get_or_init(|| method.look_up());
        (bind != 0).then_some(bind as sys::GDExtensionMethodBindPtr)
    }
}

unsafe extern "C" fn get_method_bind(
    class: sys::GDExtensionConstStringNamePtr,
    name: sys::GDExtensionConstStringNamePtr,
    hash: sys::GDExtensionInt,
) -> sys::GDExtensionMethodBindPtr {
    // SAFETY: the caller passes two live names.
    let [class, name] = [class, name]
        .map(|text| unsafe { StringName::new_from_sys(text.cast()) }.to_string().into());
    Box::into_raw(Box::new(LazyMethod { class, name, hash, bind: OnceLock::new() })).cast()
}

unsafe extern "C" fn call(
    method: sys::GDExtensionMethodBindPtr,
    object: sys::GDExtensionObjectPtr,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionUninitializedVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: these are the caller's arguments for the engine's function, which has to initialise the result.
    unsafe {
        match LazyMethod::resolve(method) {
            Some(bind) => (engine().call)(bind, object, arguments, count, result, error),
            None => result.cast::<Variant>().write(Variant::nil()),
        }
    }
}

/// A method that is missing leaves the result at the default that the caller has put there.
unsafe extern "C" fn ptrcall(
    method: sys::GDExtensionMethodBindPtr,
    object: sys::GDExtensionObjectPtr,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: these are the caller's arguments for the engine's function.
    unsafe {
        if let Some(bind) = LazyMethod::resolve(method) {
            (engine().ptrcall)(bind, object, arguments, result);
        }
    }
}
