//! The members that every mover has.

/// Declares them on a class whose state is an `AgentNode`. The braces hold the class's own signals and methods, more
/// entries for the groups Movement, Turning and Debug, and whole groups.
macro_rules! mover_api {
    ($class:ident, $dimension:ident, $node:ident, $vector:ident, $speed:expr, $distance:expr,
        members { $($members:tt)* }
        movement { $($movement:tt)* }
        turning { $($turning:tt)* }
        debug { $($debug:tt)* }
        groups { $($groups:tt)* }
    ) => {
        #[godot_api]
        impl $class {
            /// It has arrived: within `stop_distance`, or touching the target's body. It fires again
            /// only for a new goal, or after the gap has reopened by a tenth.
            #[signal]
            fn target_reached();

            /// Clears the goal and leaves the parent to your own code.
            #[func]
            fn stop(&self) {
                self.state.with_agent(|agent, _| agent.stop());
                self.state.settings_changed();
            }

            /// Whether it has a `target` or a `target_position`.
            #[func]
            fn has_goal(&self) -> bool {
                self.state.with_agent(|agent, _| agent.has_goal())
            }

            /// Whether it is at its goal.
            #[func]
            fn is_target_reached(&self) -> bool {
                self.state.with_agent(|agent, _| agent.has_arrived())
            }

            /// The velocity that it wants in this physics tick, for moving the character yourself
            /// with `move_parent` off.
            #[func]
            fn get_desired_velocity(&self) -> $vector {
                <$dimension as $crate::scene::Geometry>::from_metres(self.state.with_agent(|agent, _| agent.desired_velocity()))
            }

            $($members)*
        }

        $crate::class::properties! { $class;
            "" {
                /// If off, it stops the parent once and then leaves it alone.
                enabled: bool = $crate::class::rules::Any;
                /// A node to go to. It replaces `target_position`, and is cleared when it is freed.
                target(custom): Option<Gd<$node>> = $crate::class::rules::Any;
                /// A global position to go to. It replaces `target`, and is `INF` when there is none.
                target_position(custom): $vector = $crate::class::rules::PositionOrNone;
            }
            "Movement" {
                /// How fast it travels.
                move_speed: f64 = $speed;
                /// How near counts as arrived. At 0 or less it follows the goal's very position and
                /// never arrives.
                stop_distance: f64 = $distance.or_less();
                /// How fast its velocity can change, in units per second squared; 0 is at once. It
                /// brakes for its goal and for sharp corners.
                acceleration: f64 = $speed.per_second();
                /// If off, it neither moves nor turns anything; read `get_desired_velocity`.
                move_parent: bool = $crate::class::rules::Any;
                $($movement)*
            }
            "Turning" {
                /// Turns the parent's front to its motion, the short way round.
                auto_rotate: bool = $crate::class::rules::Any;
                /// Turns the parent to the goal instead, so that its cone keeps the target.
                face_target: bool = $crate::class::rules::Any;
                /// The share of the remaining turn that is made per 1/60 s, at any tick rate.
                rotation_lerp: f64 = $crate::class::rules::Within::new(0.0, 1.0, "");
                /// In degrees a second; 0 is no limit. It turns before it sets off, and never walks
                /// backwards unless it is told to look elsewhere.
                max_turn_speed: f64 = $crate::class::rules::Within::positive(1080.0, "°/s");
                /// A node that it faces while it moves.
                look_target(custom): Option<Gd<$node>> = $crate::class::rules::Any;
                /// A node that is turned in place of the parent, such as a model or an eye.
                turn_node(custom): Option<Gd<$node>> = $crate::class::rules::Any;
                $($turning)*
            }
            $($groups)*
            "Debug" { $($debug)* }
        }
    };
}
pub(crate) use mover_api;
