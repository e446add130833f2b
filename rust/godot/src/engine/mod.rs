//! The engine, as the classes need it: one interface to 2D and 3D, queries, ticks and signals.

mod geometry;
mod per_world;
mod queries;
mod shapes;
mod subscription;
pub mod ticker;
mod tree;

pub use geometry::{Geometry, ThreeD, TwoD};
pub use per_world::{existing, per_world};
pub use queries::{Overlap, Queries, Space, space_3d_of};
pub use shapes::Shapes;
pub use subscription::Subscription;
pub use tree::{
    EngineNode, NodeList, ancestors, carrier_of, id_of, instance_id, listed_ids, node_from,
    own_body,
};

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
