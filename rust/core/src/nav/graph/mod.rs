//! The one interface over navmeshes and side-view maps. Searches, sound and position queries use it,
//! so none of them knows which kind of map a level has. Lengths are metres.

mod flood;
mod ground;
mod passages;
mod profile;
mod search;

pub use flood::Flood;
pub use ground::Graph;
pub use passages::Passages;
pub use profile::{Profile, TerrainCosts, costs_for, query_filter_for};
pub use search::GraphSearch;
