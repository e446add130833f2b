//! Turns the colliders round one tile into polygons and links. It runs on any thread.

mod convex;
mod erosion;
mod flat;
mod jumps;
mod ladder;
mod meshing;
mod narrows;
mod offset;
mod plain;
mod recipe;
mod solids;
mod soup;
mod tile_job;
mod volumes;
mod voxels;

pub use ladder::Ladder;
pub(in crate::nav) use tile_job::TileJob;
pub use volumes::{Cuboid, Volume};

#[cfg(test)]
mod flat_tests;
#[cfg(test)]
mod ground_tests;
#[cfg(test)]
mod jump_tests;
#[cfg(test)]
mod ladder_tests;
#[cfg(test)]
mod recipe_tests;
#[cfg(test)]
mod tests;
pub(in crate::nav) use jumps::has_room_on;
pub(crate) use offset::take_lines;
