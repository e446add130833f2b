//! The maps of one world: what each bakes and when, when it is ready, and who may search it.

mod backlog;
#[cfg(any(test, feature = "fuzzing"))]
pub mod bake_fuzzing;
mod bake_pool;
mod baking;
mod bubble;
mod diagnosis;
mod docking;
mod door;
mod endless_floor;
mod features;
mod gap_search;
mod ground;
mod itinerary;
mod landmark_upkeep;
#[cfg(any(test, feature = "fuzzing"))]
pub mod level_fuzzing;
mod nav_map;
mod nav_world;
mod platform_mesh;
mod prop;
mod search_budget;
mod streaming;
mod tile_queue;
mod transit;
mod zoning;

pub use bake_pool::BakeTiming;
pub(in crate::nav) use bake_pool::{BakeJob, BakePool};
pub use door::Door;
pub use features::{Feature, Features};
pub use ground::{Ground, ManualGround};
pub use itinerary::{ItineraryLeg, Place};
pub use nav_map::{CoverSettings, MapEvent, MapInput, MapSettings, NavMap, origin_shift};
pub use nav_world::{MapKey, NavWorld, WalkResult};
pub use platform_mesh::{MAX_PLATFORM_TILES, Platform, PlatformNavmesh};
pub use prop::{Prop, PropKind, PropPart};
pub(in crate::nav) use search_budget::SearchBudget;
pub use streaming::MAX_TILES;
pub use transit::Transit;

#[cfg(test)]
mod bubble_tests;
#[cfg(test)]
mod landmark_tests;
#[cfg(test)]
mod level_edit_tests;
#[cfg(test)]
pub(crate) mod map_testing;
#[cfg(test)]
mod saved_bake_tests;
#[cfg(test)]
mod scheduling_tests;
#[cfg(test)]
mod size_tests;
#[cfg(test)]
mod streaming_tests;
