//! `StringName`s for hot paths. Making one costs a locked table look-up.

use godot::prelude::*;

/// A name that the engine does not count as leaked when it is never dropped.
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
