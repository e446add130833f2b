//! The engine's 2D and 3D scenes behind one interface: physics, collider upkeep, bodies and drawing.

mod bodies;
mod carrier;
pub mod colliders;
pub mod drawing;
mod feed;
mod geometry;
mod lights;
pub mod monitors;
mod physics;
mod probes;
mod queries;
mod shapes;
mod steps;
mod tree_revision;

pub use bodies::{Motion, Parent, turn_node};
pub use carrier::{carrier_of, own_body};
pub use feed::{Feed, Reader};
pub use geometry::{Geometry, ThreeD, TwoD};
pub use lights::Lights;
pub use monitors::Count;
pub use physics::{Overlap, Physics};
pub use probes::Probes;
pub use queries::{Queries, space_3d_of};
pub use shapes::{Shapes, furthest_point, placed_shapes};
pub use steps::{Footwork, Stepper};
pub use tree_revision::{note_tree_change, tree_revision};

use bodies::Bodies;

/// 2D or 3D.
pub trait Dimension: Geometry + Queries + Shapes + Bodies {}

impl Dimension for TwoD {}
impl Dimension for ThreeD {}
