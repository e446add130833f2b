//! Values that the whole library shares. The engine calls in from many places, with no context to pass.

/// Declares a function that gives the one value of a type. The value is the main thread's, and so is
/// for nodes that are in the tree.
///
/// It is leaked, because a thread-local with a destructor would keep the library from being unloaded.
macro_rules! global {
    ($(#[$attribute:meta])* $visibility:vis fn $name:ident() -> $type:ty) => {
        $(#[$attribute])*
        $visibility fn $name() -> &'static $type {
            thread_local!(static VALUE: std::cell::OnceCell<&'static $type> = const { std::cell::OnceCell::new() });
            VALUE.with(|value| *value.get_or_init(|| Box::leak(Box::default())))
        }
    };
}
pub(crate) use global;
