//! Keeps core's mirror in step with a 2D world, while some node needs it.

mod flat_body;
mod flat_scene;
mod flat_shapes;
mod one_way;
mod region;
mod tile_cells;
mod tile_layer;
mod tile_parts;

pub use flat_scene::FlatScene;
pub use flat_shapes::{Stature, feet_of, stature_of};
pub use flat_shapes::{covers, footprint_of};
pub use one_way::{OneWay, ShapeHit, one_way_extent};
pub use tile_parts::{TileId, tile_data_of};
