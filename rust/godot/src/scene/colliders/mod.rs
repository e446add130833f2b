//! Keeps core's mirror in step with a 3D world, while some node needs it.

mod body_watcher;
mod fixtures;
mod grid_items;
mod grid_map;
mod node_bodies;
mod node_body;
mod overlaps;
mod scene_cache;
mod server_bodies;
mod server_body;
mod server_search;
mod shape_cache;
mod shape_data;
mod store;
mod upkeep;
mod world_boundary;

pub use fixtures::{Fixture, Fixtures};
pub use scene_cache::{SceneCache, region_from};
pub use shape_data::read_shape;
pub(super) use store::{CachedBody, LocalShape, Store, are_same, owner_for};
pub use upkeep::Colliders;
