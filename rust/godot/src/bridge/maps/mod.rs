//! Steps each navmesh and each side view's map with its colliders, and reports and draws what it has baked.

mod air;
mod baked_data;
mod ground;
mod lookup;
mod map;
mod properties;
mod side_map;
mod side_properties;
mod warnings;

pub use lookup::{find_map, missing_map_advice};
pub use map::{MapNode, step_maps};
pub use side_map::{SideMapNode, step_side_maps};
pub use side_properties::SideMapProperties;
