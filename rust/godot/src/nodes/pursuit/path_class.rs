//! Declares `PursuitPath` and its 2D twin.

macro_rules! path_class {
    ($(#[doc = $help:literal])+ $class:ident, $dimension:ident, $points:ident) => {
        use $crate::class::{EnumValue, class_enum};
        use $crate::scene::{Geometry, Units};
        use godot::prelude::*;
        use prowl_core::nav::mesh::LinkKind as Kind;
        use prowl_core::nav::query::{Path, PathStatus};

        $(#[doc = $help])+
        #[derive(GodotClass)]
        #[class(init, base = RefCounted)]
        pub struct $class {
            /// Its ends and corners, in global space. Empty if there is no mesh to start from.
            #[var(no_set)]
            points: $points,
            /// A `LinkKind` for each segment, so one fewer than `points`.
            #[var(no_set)]
            link_kinds: PackedInt32Array,
            /// The path's length, measured along its segments.
            #[var(no_set)]
            length: f64,
            /// Its length with travel, entry and link costs.
            #[var(no_set)]
            cost: f64,
            /// How many nodes the search expanded. A straight line needs none.
            #[var(no_set)]
            visited_nodes: i64,
            status: PathStatus,
        }

        class_enum!($class.Status {
            /// It leads to the goal.
            COMPLETE = PathStatus::Complete,
            /// The search ran out of nodes or of baked tiles, and it leads part of the way.
            PARTIAL = PathStatus::Partial,
            /// There is no way, and it leads to the nearest point that can be reached.
            UNREACHABLE = PathStatus::Unreachable,
        });

        class_enum!($class.LinkKind {
            /// An ordinary segment.
            WALK = Kind::Walk,
            /// A jump over a gap.
            JUMP = Kind::Jump,
            /// A drop from a rim.
            DROP = Kind::Drop,
            /// A climb onto a ledge.
            CLIMB = Kind::Climb,
            /// A ladder, up or down.
            LADDER = Kind::Ladder,
            /// A ladder that lies flat enough to walk.
            BRIDGE = Kind::Bridge,
            /// A ride on a `PursuitPlatform`, or a step on or off one.
            PLATFORM = Kind::Platform,
        });

        #[godot_api]
        impl $class {
            #[func]
            fn get_status(&self) -> EnumValue<Status> {
                EnumValue::new(self.status as i64)
            }

            /// Wraps one of core's paths, which is in metres.
            pub(super) fn from_path(path: &Path) -> Gd<Self> {
                Gd::from_object(Self {
                    points: path.points.iter().map(|&point| $dimension::from_metres(point)).collect(),
                    link_kinds: path.link_kinds.iter().map(|&kind| kind as i32).collect(),
                    length: $dimension::in_units(path.length).into(),
                    cost: $dimension::in_units(path.cost).into(),
                    visited_nodes: path.visited_nodes as i64,
                    status: path.status,
                })
            }
        }
    };
}
pub(super) use path_class;
