//! Makes a callable that any thread may call, in builds with and without the bindings' support for
//! threads.

use godot::prelude::*;

pub fn callable_for_any_thread(
    name: &'static str,
    function: impl FnMut(&[&Variant]) + Send + Sync + 'static,
) -> Callable {
    // A web build has only one thread, and its bindings lack `from_sync_fn`.
    #[cfg(target_family = "wasm")]
    return Callable::from_fn(name, function);
    #[cfg(not(target_family = "wasm"))]
    Callable::from_sync_fn(name, function)
}
