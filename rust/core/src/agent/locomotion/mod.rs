//! The ways of moving. Each is a `Locomotor`, and works in the `Space` that its agent is in.

pub mod crowd;
pub mod flight;
pub mod platformer;

mod air_maps;
mod direct;
mod in_air;
mod locomotor;
mod map_listing;
mod mesh_sizes;
mod on_mesh;
mod side_on;
mod space;
mod spaces;

pub use direct::DirectLocomotor;
pub use in_air::FlightLocomotor;
pub use locomotor::{Locomotor, LocomotorInput, Moved};
pub use map_listing::{MapId, MapKind, MapListing, MapUser, SideMapKey};
pub use mesh_sizes::{MAX_MESHES, MeshLease, UsualSize};
pub use on_mesh::CrowdLocomotor;
pub use side_on::PlatformerLocomotor;
pub use space::{Asker, ColliderSource, Space};
pub use spaces::{MapRef, SpaceKey, Spaces};
