//! Reads the colliders of a 2D world as outlines: bodies, tile layers and navigation regions.

mod flat_reader;
mod flat_scene;
mod flat_shapes;
mod footprint;
mod one_way;
mod region;
mod tile_cells;
mod tile_id;
mod tile_layer;
mod tile_parts;

pub use flat_scene::FlatScene;
pub use footprint::{Stature, covers, feet_of, footprint_of, stature_of};
pub use one_way::{OneWay, ShapeHit, one_way_extent};
pub use tile_id::{TileId, tile_data_of};
