//! The engine, as the classes need it: one interface to 2D and 3D, queries, ticks and signals.

mod direct;
mod feed;
mod geometry;
mod node_list;
mod per_world;
mod probes;
mod queries;
mod shapes;
mod space;
mod subscription;
pub mod ticker;
mod tree;

pub use direct::filled_cells;
pub use feed::{Feed, Reader};
pub use geometry::{Geometry, ThreeD, TwoD};
pub use node_list::{NodeList, WatchedList, listed_ids};
pub use per_world::{existing, per_world};
pub use probes::Probes;
pub use prowl_core::cache::prefetch;
pub use queries::{Queries, space_3d_of};
pub use shapes::{Shapes, furthest_point, placed_shapes};
pub use space::{Overlap, Space};
pub use subscription::Subscription;
pub use tree::{EngineNode, ancestors, carrier_of, id_of, instance_id, node_from, own_body};

/// 2D or 3D.
pub trait Dimension: Geometry + Queries + Shapes + crate::motion::Bodies {}

impl Dimension for TwoD {}
impl Dimension for ThreeD {}

pub fn in_editor() -> bool {
    godot::init::is_editor_hint()
}

/// A `StringName` for a hot path. Making one costs a locked table look-up.
macro_rules! cached_name {
    ($text:literal) => {{
        static NAME: std::sync::OnceLock<godot::builtin::StringName> = std::sync::OnceLock::new();
        NAME.get_or_init(|| $crate::class::registration::static_name($text))
    }};
}
pub(crate) use cached_name;

/// Covers a node's transform, which the engine keeps at the end of about a kilobyte.
pub fn prefetch_node<T: godot::obj::GodotClass>(node: &godot::obj::Gd<T>) {
    prefetch(node.obj_sys(), 1152);
}
