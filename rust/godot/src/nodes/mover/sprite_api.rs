//! The members with which a 2D mover turns a sprite.

/// Calls a mover's own macro with these members after its arguments.
macro_rules! with_sprite_api {
    ($api:ident! { $class:ident, $($arguments:tt)* }) => {
        $crate::class::class_enum!($class.TurnMode {
            /// Rotates the node so that its +X is its front.
            ROTATE = prowl_core::agent::movement::TurnMode::Rotate,
            /// Mirrors the node while it faces left.
            FLIP_X = prowl_core::agent::movement::TurnMode::FlipX,
            /// Leaves the node as it is. Follow `facing_changed`.
            NONE = prowl_core::agent::movement::TurnMode::None,
        });

        $api! { $class, $($arguments)*
            members {
                /// With `facing_directions`: it faces another of them. 0 is +X, and they count clockwise
                /// on screen.
                #[signal]
                fn facing_changed(index: i64);

                /// Which of the `facing_directions` it faces, as `facing_changed` last told.
                #[func]
                fn get_facing_index(&self) -> i64 {
                    self.state.with_agent(|agent, _| agent.facing_index()).into()
                }
            }
            movement {}
            turning {
                /// How the parent, or `turn_node`, shows the way that it faces.
                turn_mode(custom): EnumValue<TurnMode> = $crate::class::rules::Named;
                /// How many ways its sprite can face: 2, 4 or 8. At 0, `facing_changed` never fires.
                facing_directions: i64 = $crate::class::rules::OneOf(&[0, 2, 4, 8]);
            }
        }
    };
}
pub(crate) use with_sprite_api;
