//! Shows Prowl's tick time, memory and work counts among the debugger's monitors.

use crate::ffi::bytes_held;
use godot::classes::{Engine, Performance};
use godot::prelude::*;
use std::cell::Cell;
use std::time::Duration;

/// A kind of work that is counted in each tick.
#[derive(Clone, Copy)]
pub enum Count {
    Detectors,
    EngineRays,
    CacheRays,
    Searches,
    /// The bodies and cells that were read, the overlap queries, and the colliders that were
    /// copied.
    ColliderReads,
}

/// The monitor's name for each `Count`, in the same order.
const COUNT_NAMES: [&str; 5] = [
    "Prowl/detectors",
    "Prowl/engine_rays",
    "Prowl/mirror_rays",
    "Prowl/searches",
    "Prowl/collider_reads",
];
/// The monitor of the last tick's duration, in milliseconds.
const TIME_NAME: &str = "Prowl/tick_ms";
/// The monitor of the memory that Rust has allocated, in KiB.
const MEMORY_NAME: &str = "Prowl/memory_kib";

thread_local! {
    static COUNTS: [Cell<usize>; COUNT_NAMES.len()] = const { [const { Cell::new(0) }; COUNT_NAMES.len()] };
    static TICK_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Adds `amount` to a count of the current tick.
pub fn count(what: Count, amount: usize) {
    COUNTS.with(|counts| counts[what as usize].set(counts[what as usize].get() + amount));
}

/// Resets the counts, runs `tick`, and records how long it took.
pub fn measure_tick(tick: impl FnOnce()) {
    COUNTS.with(|counts| counts.iter().for_each(|count| count.set(0)));
    let start = std::time::Instant::now();
    tick();
    TICK_TIME.set(start.elapsed());
}

/// Registers the monitors with the engine.
pub fn add() {
    let add = |name: &'static str, read: Box<dyn Fn() -> f64>| {
        Performance::singleton()
            .add_custom_monitor(name, &Callable::from_fn(name, move |_| read()));
    };
    add(TIME_NAME, Box::new(|| TICK_TIME.get().as_secs_f64() * 1e3));
    add(MEMORY_NAME, Box::new(|| bytes_held() as f64 / 1024.0));
    for (index, name) in COUNT_NAMES.into_iter().enumerate() {
        add(name, Box::new(move || COUNTS.with(|counts| counts[index].get() as f64)));
    }
}

/// Unregisters the monitors. They call into this library, so they have to go before it is unloaded.
pub fn remove() {
    if Engine::singleton().has_singleton("Performance") {
        let mut performance = Performance::singleton();
        for name in COUNT_NAMES.into_iter().chain([TIME_NAME, MEMORY_NAME]) {
            if performance.has_custom_monitor(name) {
                performance.remove_custom_monitor(name);
            }
        }
    }
}
