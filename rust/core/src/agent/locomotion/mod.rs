//! The ways of moving. Each is a `Locomotor`, and works in the `Space` that its agent is in.

pub mod crowd;
pub mod platformer;

mod direct;
mod locomotor;
mod on_mesh;
mod side_on;
mod space;
mod spaces;

pub use direct::DirectLocomotor;
pub use locomotor::{Locomotor, LocomotorInput, Moved};
pub use on_mesh::CrowdLocomotor;
pub use side_on::PlatformerLocomotor;
pub use space::{Asker, ColliderSource, MapId, MapKind, SideMapKey, Space};
pub use spaces::{MapRef, SpaceKey, Spaces};
