//! Reads the colliders of a 3D world: body nodes, CSG, GridMaps and bodies made on the physics server.

mod body_watcher;
mod grid_items;
mod grid_map;
mod overlaps;
mod server_bodies;
mod server_body;
mod server_search;
mod shape_cache;
mod shape_data;
mod solid_reader;
mod solid_scene;
mod world_boundary;

pub use shape_data::read_shape;
pub use solid_scene::SolidScene;
