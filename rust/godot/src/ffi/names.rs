//! Caches `StringName`s for hot paths, because making one costs a look-up in a locked table.

use godot::prelude::*;

/// Makes a name that may live forever without the engine reporting it as leaked.
pub fn static_name(text: &'static std::ffi::CStr) -> StringName {
    StringName::__cstr_with_static(text, true)
}

macro_rules! cached_name {
    ($text:literal) => {{
        static NAME: std::sync::OnceLock<godot::builtin::StringName> = std::sync::OnceLock::new();
        NAME.get_or_init(|| $crate::ffi::static_name($text))
    }};
}

pub(crate) use cached_name;
