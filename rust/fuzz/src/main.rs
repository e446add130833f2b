//! `scripts/fuzz` builds and runs it, and names the target in `PROWL_FUZZ_TARGET`.
#![no_main]

use prowl_core::nav::side::fuzzing::bake_side_view;
use prowl_core::nav::world::bake_fuzzing::load_and_use;
use prowl_core::nav::world::level_fuzzing::{bake_spatial, bake_top_down};
use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("PROWL_FUZZ_TARGET").as_deref() {
        Ok("saved-bake") => |bytes| _ = load_and_use(bytes),
        Ok("top-down") => bake_top_down,
        Ok("side-view") => bake_side_view,
        Ok("3d") => bake_spatial,
        _ => panic!("PROWL_FUZZ_TARGET names no target. Run scripts/fuzz."),
    });

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
