//! Free space for fliers and swimmers.
//!
//! The world is cut into upright columns, the *tiles*. Each is voxelised in turn, and its free voxels are merged
//! into a few boxes, anywhere in which the middle of a flier may be. The boxes are the nodes of the search, as
//! polygons are on a navmesh. They reach up and down without end, and a tile without colliders is not stored, so
//! open sky costs nothing. A 2D world is one layer of voxels.

mod costs;
mod diagnosis;
mod features;
mod flood;
mod grid;
mod hovering;
mod layers;
mod locate;
mod map;
mod mapper;
mod merging;
mod obstacles;
mod planner;
mod portal;
mod raycast;
mod regions;
mod smoothing;
mod tile;
mod tile_job;
mod upkeep;
mod voxelising;

pub use costs::AirCosts;
pub use flood::AirFlood;
pub use grid::{AirSettings, Medium};
pub use map::{AirMap, AirQuery};
pub use planner::{AirPathRequest, AirPlanner};
pub use raycast::AirHit;
pub use upkeep::{AirInput, AirWorld};

#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
