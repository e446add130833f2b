//! The members that `FlankTactic` and `FlankTactic2D` share.

macro_rules! flank_api {
    ($class:ident, $dimension:ident, $node:ident, $vector:ident, $speed:expr, $distance:expr,
        members { $($members:tt)* } movement { $($movement:tt)* } turning { $($turning:tt)* }
    ) => {
        use $crate::class::rules::Any;
        use $crate::class::EnumValue;

        $crate::class::class_enum!($class.FlankSide {
            /// Swings out to the mover's left.
            LEFT = -1,
            /// Swings out to the mover's right.
            RIGHT = 1,
        });

        impl $crate::class::Instance<AgentNode<$dimension>> {
            fn flank_side(&self) -> EnumValue<FlankSide> {
                EnumValue::new(self.get().settings.flank_sign as i64)
            }

            fn set_flank_side(&self, side: EnumValue<FlankSide>) {
                self.get_mut().settings.flank_sign = if side.0 < 0 { -1.0 } else { 1.0 };
            }
        }

        $crate::nodes::mover::mover_api! { $class, $dimension, $node, $vector, $speed, $distance,
            members { $($members)* }
            movement { $($movement)* }
            turning { $($turning)* }
            debug {
                /// Draws the forward, side and resulting vectors, and the curve ahead.
                show_debug: bool = Any;
                /// Prints the direction and distance twice a second and, once, a missing goal.
                log_debug: bool = Any;
            }
            groups {
                "Flank" {
                    /// How wide it swings: 0 is a straight line, and 1 is 45° off it.
                    flank_strength: f64 = Within::positive(3.0, "");
                    /// Which way it swings. Two movers with opposite sides close like pincers. Any
                    /// negative value is `LEFT`, and any other is `RIGHT`.
                    flank_side(custom): EnumValue<FlankSide> = Any;
                }
            }
        }
    };
}
pub(crate) use flank_api;
