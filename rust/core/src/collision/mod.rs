//! A copy of a world's colliders that any thread can read, and the probes that find ledges.

mod ball_sweep;
mod cache;
mod collider;
mod digest;
mod flat;
mod height_map;
mod hull;
mod ledge;
mod ledge_top;
mod mesh;
mod overlap;
mod pieces;
mod section;
mod shape;
mod surface;
pub mod upkeep;

pub use ball_sweep::BallHit;
pub use cache::{
    Buffer, ColliderKey, CollisionCache, GroundChange, GroundOccluders, Occlusion, common_ends,
};
pub use collider::{Collider, Owner, transformed};
pub use flat::{Cover, Flat, Paint};
pub use height_map::HeightMap;
pub use hull::Hull;
pub use ledge::{Ledge, LedgeRules, Rejection};
pub use ledge_top::{Probe, flattest_run, mean_normal, slope_of};
pub use mesh::Mesh;
pub use pieces::{Piece, Separation};
pub use section::FacingEdge;
pub use shape::Shape;

pub type Aabb = parry3d::bounding_volume::Aabb;
pub use parry3d::bounding_volume::BoundingVolume;

#[cfg(test)]
mod ball_sweep_tests;
#[cfg(test)]
mod cache_tests;
#[cfg(test)]
mod flat_tests;
#[cfg(test)]
mod ledge_tests;
#[cfg(test)]
mod solid_tests;
#[cfg(test)]
mod tests;
