//! Declares the signals, methods and properties that `LedgeDetector` and `LedgeDetector2D` share.

macro_rules! ledge_api {
    ($class:ident, $dimension:ident, $hit:ident, $layers:expr,
        members { $($members:tt)* } ledge { $($ledge:tt)* }
    ) => {
        use $crate::class::rules::{Any, Within};
        use $crate::class::{EnumValue, class_enum, properties};
        use $crate::scene::{Geometry, Units};
        use prowl_core::collision::Rejection as Reason;

        /// The limits of a length property whose slider ends at so many metres.
        fn length(metres: f64) -> Within {
            Within::positive($dimension::limit_in_units(metres), $dimension::UNIT)
        }

        class_enum!($class.Rejection {
            /// The last probe found a ledge, or there has been no probe yet.
            NONE = 0,
            /// No wall is within `reach`.
            NO_WALL = Reason::NoWall,
            /// The wall leans more than `max_wall_tilt`.
            WALL_TILTED = Reason::WallTilted,
            /// The top is below `min_height`.
            TOO_LOW = Reason::TooLow,
            /// The top, or something on the way to it, is above `max_height`.
            TOO_HIGH = Reason::TooHigh,
            /// The top slopes more than `max_top_slope`.
            TOP_TOO_STEEP = Reason::TopTooSteep,
            /// The character could not stand on the top, or could not get there.
            NO_ROOM = Reason::NoRoom,
        });

        #[godot_api]
        impl $class {
            /// Emitted while `monitoring` is on, when a probe finds a ledge and the one before
            /// found none.
            #[signal]
            fn ledge_found(hit: Gd<$hit>);

            /// Emitted when the ledge of the last `ledge_found` is no longer there.
            #[signal]
            fn ledge_lost();

            /// Probes for a ledge now. Returns null if there is none, and `get_rejection` then says
            /// why.
            #[func]
            fn find_ledge(&self) -> Option<Gd<$hit>> {
                self.state.probe().as_ref().map($hit::from_ledge)
            }

            $($members)*

            /// Returns the reason why the last probe found no ledge.
            #[func]
            fn get_rejection(&self) -> EnumValue<Rejection> {
                EnumValue::new(self.state.get().rejection.map_or(0, |reason| reason as i64))
            }
        }

        properties! { $class;
            "" {
                /// Probes on each physics tick, and emits `ledge_found` and `ledge_lost` on change.
                monitoring: bool = Any;
                /// The collision layers that can be climbed, and that get in the way.
                collision_mask: u32 = $layers;
            }
            "Ledge" {
                /// The height of the lowest top that counts, above the detector.
                min_height: f64 = length(4.0);
                /// The height of the highest top that counts, above the detector.
                max_height: f64 = length(4.0);
                /// The greatest distance from the detector to the wall.
                reach: f64 = length(3.0);
                /// How far the wall may lean from vertical, either way.
                max_wall_tilt: f64 = Within::new(0.0, 85.0, "°");
                /// How far the top may slope from level.
                max_top_slope: f64 = Within::new(0.0, 85.0, "°");
                /// Accepts a top that is too thin to stand on, such as a railing. Its hit has
                /// `can_stand` false.
                allow_vault: bool = Any;
                $($ledge)*
            }
            "Probing" {
                /// The spacing of the downward rays that look for the top. There are at most 256 of
                /// them.
                probe_step: f64 = length(0.3).at_least($dimension::limit_in_units(0.005));
                /// How far past the wall's face the downward rays go. It has to exceed the widest
                /// rim.
                max_probe_depth: f64 = length(2.0);
            }
            "Clearance" {
                /// The radius of the capsule that must fit on the top. 0 skips the check.
                clearance_radius: f64 = length(1.0);
                /// The height of the capsule that must fit on the top. 0 skips the check.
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
