//! Keeps core's collision cache in step with a world, in the ways that 2D and 3D share.
//!
//! Signals write to an `Inbox`. In each tick the `BodyTracker` takes those changes, has a `BodyReader`
//! read the bodies that they concern, and writes the result to the `ColliderStore`. The readers, and
//! the colliders that are not body nodes, are in `solids` for 3D and in `outlines` for 2D.

mod body_reader;
mod body_tracker;
mod inbox;
mod store;
mod unbaked;
mod upkeep;

pub(super) use body_reader::{BodyReader, NodeBody};
pub(super) use body_tracker::BodyTracker;
pub(super) use inbox::{Inbox, SceneChanges};
pub(super) use store::{CachedBody, ColliderStore, LocalShape, are_same, owner_for};
pub use unbaked::{Registration, Unbaked};
pub use upkeep::{Colliders, EVERYWHERE, region_from};
