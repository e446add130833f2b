//! The maps of one world: what each bakes and when, when it is ready, and who may search it.

mod backlog;
mod bake_pool;
mod baking;
mod bubble;
mod features;
mod ground;
mod nav_map;
mod nav_world;
mod search_budget;
mod streaming;
mod tile_queue;

pub use bake_pool::BakeTiming;
pub use features::{Feature, Features};
pub use ground::{Ground, ManualGround};
pub use nav_map::{MapEvent, MapInput, MapSettings, NavMap};
pub use nav_world::{MapKey, NavWorld, Walk};
pub use streaming::MAX_TILES;

#[cfg(test)]
mod streaming_tests;
