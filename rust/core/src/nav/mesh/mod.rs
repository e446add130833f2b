//! The navigation mesh, which has two levels. Polygons and the portals between them exist for baked
//! tiles. Regions, the connected pieces of one terrain in a tile, outlive their tile and answer the far
//! questions.

mod agent_size;
mod bake_problem;
mod baked_tile;
mod coverage;
mod landmark_table;
mod link;
mod link_table;
mod navmesh;
mod nearest;
mod outline;
mod patches;
mod polygon;
mod regions;
mod saved_bake;
mod saved_tile;
mod settings;
mod stamping;
mod stitching;
mod terrain;
mod tile_key;
mod zone;
mod zone_table;

pub use agent_size::{AgentSize, TerrainRules};
pub use bake_problem::BakeProblem;
pub(in crate::nav) use baked_tile::{Across, BakedPolygon, BakedTile};
pub(in crate::nav) use coverage::Horizon;
pub(in crate::nav) use landmark_table::{Distances, LANDMARKS, LandmarkTable, PortalCopy};
pub use link::{Link, LinkFlags, LinkId, LinkKind, LinkSource, PlacedLink};
pub(in crate::nav) use navmesh::NavMesh;
pub(in crate::nav) use nearest::{gap_to, misfit};
pub use outline::Outline;
pub(in crate::nav) use patches::Patches;
pub(crate) use polygon::NONE;
pub(in crate::nav) use polygon::{Exit, MIN_OVERLAP, Polygon, Portal};
pub use polygon::{Location, PolygonRef};
pub(in crate::nav) use regions::{BorderSpan, Region, RegionLink, RegionRef, square_of};
pub(in crate::nav) use saved_bake::save_meshes;
#[cfg(any(test, feature = "fuzzing"))]
pub(in crate::nav) use saved_bake::seal;
pub use saved_bake::{BakeFault, SavedBake, SavedEntry};
pub use settings::{BakeSettings, FloorSource, Plane};
pub use terrain::Terrain;
pub(in crate::nav) use terrain::ZoneTerrains;
pub use tile_key::{TileKey, TileRange};
pub(in crate::nav) use zone::Zone;
pub use zone::{DoorAccess, ZoneId, ZoneRole};

#[cfg(test)]
mod link_tests;
#[cfg(test)]
mod settings_tests;
#[cfg(test)]
mod stitching_tests;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod zone_tests;
