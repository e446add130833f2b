//! `scripts/fuzz` builds and runs it.
#![no_main]

use prowl_core::nav::world::bake_fuzzing::load_and_use;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    load_and_use(bytes);
});
