//! Reads the colliders of a 3D world: body nodes, CSG, GridMaps and bodies made on the physics server.

mod body_watcher;
mod grid_items;
mod grid_map;
mod overlaps;
mod server_bodies;
mod server_body;
mod server_search;
mod shape_cache;
mod solid_reader;
mod solid_scene;

pub use solid_scene::SolidScene;
