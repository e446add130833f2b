//! Reads the colliders of a 2D world as outlines: bodies, tile layers and navigation regions.

mod flat_reader;
mod flat_scene;
mod flat_shapes;
mod footprint;
mod region;
mod tile_cells;
mod tile_layer;
mod tile_parts;

pub use flat_scene::FlatScene;
pub use footprint::{covers, feet_of, middle_of, stature_of};
