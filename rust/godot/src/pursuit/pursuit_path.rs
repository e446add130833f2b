use crate::class::{EnumValue, class_enum};
use crate::engine::{Geometry, ThreeD};
use godot::prelude::*;
use prowl_core::pursuit::{self, Path};

/// A path on a `PursuitMap`, pulled taut.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct PursuitPath {
    /// Its ends and corners, in global space. Empty if there is no mesh to start from.
    #[var(no_set)]
    points: PackedVector3Array,
    /// A `LinkKind` for each segment, so one fewer than `points`.
    #[var(no_set)]
    link_kinds: PackedInt32Array,
    /// Metres, along the segments.
    #[var(no_set)]
    length: f64,
    /// Metres, with travel, entry and link costs.
    #[var(no_set)]
    cost: f64,
    /// How many nodes the search expanded. A straight line needs none.
    #[var(no_set)]
    visited_nodes: i64,
    status: pursuit::Status,
}

class_enum!(PursuitPath.Status {
    /// It leads to the goal.
    COMPLETE = pursuit::Status::Complete,
    /// The search ran out of nodes or of baked tiles, and it leads part of the way.
    PARTIAL = pursuit::Status::Partial,
    /// There is no way, and it leads to the nearest point that can be reached.
    UNREACHABLE = pursuit::Status::Unreachable,
});

class_enum!(PursuitPath.LinkKind {
    /// An ordinary segment.
    WALK = pursuit::LinkKind::Walk,
    /// A jump over a gap.
    JUMP = pursuit::LinkKind::Jump,
    /// A drop from a rim.
    DROP = pursuit::LinkKind::Drop,
    /// A climb onto a ledge.
    CLIMB = pursuit::LinkKind::Climb,
    /// A ladder, up or down.
    LADDER = pursuit::LinkKind::Ladder,
    /// A ladder that lies flat enough to walk.
    BRIDGE = pursuit::LinkKind::Bridge,
});

#[godot_api]
impl PursuitPath {
    #[func]
    fn get_status(&self) -> EnumValue<Status> {
        EnumValue::new(self.status as i64)
    }

    pub(super) fn from_path(path: &Path) -> Gd<Self> {
        Gd::from_object(Self {
            points: path.points.iter().map(|&point| ThreeD::to_engine(point)).collect(),
            link_kinds: path.link_kinds.iter().map(|&kind| kind as i32).collect(),
            length: path.length.into(),
            cost: path.cost.into(),
            visited_nodes: path.visited_nodes as i64,
            status: path.status,
        })
    }
}
