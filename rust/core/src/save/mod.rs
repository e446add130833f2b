//! The saved state: its format, its migrations, and how each part of the simulation is stored.
//!
//! No other module of core knows of this one. Each file here gives the types that it stores a `save`
//! and a `load` method, which convert to and from the records in `format`.

mod agent;
mod alert;
mod blackboard;
mod dangers;
mod format;
mod guard;
mod horde;
mod interruptions;
mod links;
mod migrations;
mod number;
mod packed_cells;
mod perception;
mod squad;
mod text;

pub use format::{Detector, Door, Guard, HidingSpot, Horde, Mover, Save, Saved, Target};
pub use number::{Number, point, vector};
pub use text::{LoadError, MAX_BYTES};

use crate::base::NodeId;

/// Turns nodes into the paths of a saved state, and back.
pub trait NodePaths {
    fn path_of(&self, node: NodeId) -> Option<String>;
    fn node_at(&self, path: &str) -> Option<NodeId>;
}
