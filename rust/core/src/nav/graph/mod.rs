//! The one interface over navmeshes, side-view maps and air maps. Searches, sound and position queries use it,
//! so none of them knows which kind of map a level has. Lengths are metres.

mod air;
mod flood;
mod ground;
mod passages;
mod profile;
mod search;

pub use air::AirGraph;
pub use flood::Flood;
pub use ground::Graph;
pub use passages::Passages;
pub use profile::{
    Profile, TerrainCosts, costs_for, query_filter_for, terrain_rules_for, with_air_costs,
};
pub use search::GraphSearch;
