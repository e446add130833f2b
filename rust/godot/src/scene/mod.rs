//! Puts the engine's 2D and 3D scenes behind one interface: physics, collider upkeep, bodies and drawing.
//!
//! The subfolders are in the order `colliders`, `outlines`, `solids`, `lights`, `drawing`, and each may
//! import only from those before it. The single files lie below them all, except `dimension`, which
//! joins them, and `agent_body`, `agent_scene`, `bystanders`, `cone_culling` and `detector_children`, which build on that.

mod agent_body;
mod agent_scene;
mod anchor;
mod bodies;
mod bystanders;
mod carrier;
mod census;
pub mod colliders;
mod cone_culling;
mod detector_children;
mod dimension;
pub mod drawing;
mod exceptions;
mod feed;
mod fingerprint;
mod geometry;
mod horde_instances;
mod lights;
pub mod monitors;
mod one_way;
pub mod outlines;
mod passable;
mod physics;
mod placing;
mod probes;
mod props;
mod queries;
mod query_ball;
mod resource_watch;
mod shape_data;
mod shapes;
pub mod side_probes;
mod sliding;
mod solids;
mod steps;
mod tile_id;
mod tree_revision;
mod units;
mod views;
mod wording;
mod world_boundary;

pub use agent_body::AgentBody;
pub use agent_scene::{EngineScene, node_in_tree};
pub use anchor::{Anchor, has_guard};
pub use bodies::{is_out_of_physics, parent_warning};
pub use bystanders::bystanders_near;
pub use carrier::{carrier_of, own_body};
pub use census::{Census, watch_tree};
pub use cone_culling::ConeCulling;
pub use detector_children::DetectorChildren;
pub use dimension::Dimension;
pub use feed::{Feed, Reader};
pub use geometry::{Geometry, ThreeD, TwoD};
pub use horde_instances::{HordeInstances, InstanceLayout};
pub use lights::{Lights, ShadowSource, Subject};
pub use monitors::Count;
pub use physics::{Overlap, Physics};
pub use probes::Probes;
pub use props::PropBodies;
pub use queries::Queries;
pub use query_ball::QueryBall;
pub use resource_watch::ResourceWatch;
pub use shapes::{Shapes, furthest_point, placed_shapes, turned_shapes};
pub use sliding::note_tick;
pub use tree_revision::{note_tree_change, tree_revision};
pub use units::Units;
pub use views::Views;
pub use wording::SceneWording;
