//! The members that `LedgeDetector` and `LedgeDetector2D` share.

macro_rules! ledge_api {
    ($class:ident, $dimension:ident, $hit:ident, $layers:expr,
        members { $($members:tt)* } ledge { $($ledge:tt)* }
    ) => {
        use $crate::class::rules::{Any, Within};
        use $crate::class::{EnumValue, class_enum, properties};
        use $crate::scene::Geometry;
        use prowl_core::collision::Rejection as Reason;

        /// A length whose slider ends at so many metres.
        fn length(metres: f64) -> Within {
            Within::positive(metres * f64::from($dimension::METRE), $dimension::UNIT)
        }

        class_enum!($class.Rejection {
            /// The last probe found a ledge, or there has been none.
            NONE = 0,
            /// Nothing is within `reach`.
            NO_WALL = Reason::NoWall,
            /// The wall leans more than `max_wall_tilt`.
            WALL_TILTED = Reason::WallTilted,
            /// The top is below `min_height`.
            TOO_LOW = Reason::TooLow,
            /// The top, or something on the way to it, is above `max_height`.
            TOO_HIGH = Reason::TooHigh,
            /// The top slopes more than `max_top_slope`.
            TOP_TOO_STEEP = Reason::TopTooSteep,
            /// The character could not stand on the top, or not get there.
            NO_ROOM = Reason::NoRoom,
        });

        #[godot_api]
        impl $class {
            /// While `monitoring`: there is a ledge where there was none.
            #[signal]
            fn ledge_found(hit: Gd<$hit>);

            /// The ledge of the last `ledge_found` is no longer there.
            #[signal]
            fn ledge_lost();

            /// Probes now. Null if there is no ledge, and `get_rejection` then says why.
            #[func]
            fn find_ledge(&self) -> Option<Gd<$hit>> {
                self.state.probe().as_ref().map($hit::from_ledge)
            }

            $($members)*

            /// Why the last probe failed.
            #[func]
            fn get_rejection(&self) -> EnumValue<Rejection> {
                EnumValue::new(self.state.get().rejection.map_or(0, |reason| reason as i64))
            }
        }

        properties! { $class;
            "" {
                /// Probes on each physics tick, and emits `ledge_found` and `ledge_lost` on change.
                monitoring: bool = Any;
                /// The layers that can be climbed, and that get in the way.
                collision_mask: u32 = $layers;
            }
            "Ledge" {
                /// The lowest top, above the detector.
                min_height: f64 = length(4.0);
                /// The highest top, above the detector.
                max_height: f64 = length(4.0);
                /// The furthest wall.
                reach: f64 = length(3.0);
                /// How far the wall may lean from vertical, either way.
                max_wall_tilt: f64 = Within::new(0.0, 85.0, "°");
                /// How far the top may slope from level.
                max_top_slope: f64 = Within::new(0.0, 85.0, "°");
                /// Accepts a top too thin to stand on, such as a railing, with `can_stand` false.
                allow_vault: bool = Any;
                $($ledge)*
            }
            "Probing" {
                /// The spacing of the downward rays, of which there are at most 256.
                probe_step: f64 = length(0.3).at_least(0.005 * f64::from($dimension::METRE));
                /// How far in from the wall they go. It has to exceed the widest rim.
                max_probe_depth: f64 = length(2.0);
            }
            "Clearance" {
                /// Of the capsule that must fit on top. 0 skips the check.
                clearance_radius: f64 = length(1.0);
                /// Of the capsule that must fit on top. 0 skips the check.
                clearance_height: f64 = length(3.0);
            }
            "Debug" {
                /// Draws each ray, hit and capsule of the last probe, and the ledge that it found.
                show_debug: bool = Any;
            }
        }
    };
}
pub(super) use ledge_api;
