//! Steps each map with its colliders, and reports and draws what it has baked.

mod baked_data;
mod drawing;
mod ground;
mod map;
mod positions;
mod properties;

pub use map::MapNode;
