//! The engine's 2D and 3D scenes behind one interface: physics, collider upkeep, bodies and drawing.

mod bodies;
mod carrier;
mod census;
pub mod colliders;
pub mod drawing;
mod feed;
mod fingerprint;
mod geometry;
mod lights;
pub mod monitors;
pub mod outlines;
mod physics;
mod probes;
mod queries;
mod resource_watch;
mod shapes;
pub mod side_probes;
mod sliding;
mod solids;
mod steps;
mod tree_revision;
mod views;

pub use bodies::{Bodies, Motion, Parent, flip_node, is_out_of_physics, turn_node};
pub use carrier::{carrier_of, own_body};
pub use census::{Census, watch_tree};
pub use feed::{Feed, Reader};
pub use geometry::{Geometry, ThreeD, TwoD};
pub use lights::{Lights, ShadowSource, Subject};
pub use monitors::Count;
pub use physics::{Overlap, Physics};
pub use probes::Probes;
pub use queries::Queries;
pub use resource_watch::ResourceWatch;
pub use shapes::{Shapes, furthest_point, placed_shapes, reach_along, turned_shapes};
pub use sliding::note_tick;
pub use steps::{Footwork, Stepper};
pub use tree_revision::{note_tree_change, tree_revision};
pub use views::Views;

use colliders::Colliders;
use lights::{CanvasLights, SpatialLights};
use outlines::FlatScene;
use solids::SolidScene;
use steps::Steps;

/// 2D or 3D.
pub trait Dimension: Geometry + Queries + Shapes + Steps {
    type Colliders: Colliders;
    type Lights: Lights<Self>;
}

impl Dimension for TwoD {
    type Colliders = FlatScene;
    type Lights = CanvasLights;
}

impl Dimension for ThreeD {
    type Colliders = SolidScene;
    type Lights = SpatialLights;
}
