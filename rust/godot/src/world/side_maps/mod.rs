//! Steps each side view's map with its colliders, and reports and draws what it has baked.

mod drawing;
mod map;

pub use map::{SideGround, SideMapNode, SideMapProperties, side_map_in};
