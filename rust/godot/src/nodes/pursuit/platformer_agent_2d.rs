use super::platformer_map_2d::PlatformerMap2D;
use super::pursuit_path_2d::LinkKind;
use super::pursuit_path_2d::PursuitPath2D;
use crate::bridge::agents::AgentNode;
use crate::class::Shared;
use crate::nodes::mover::with_sprite_api;
use crate::nodes::node_class;
use crate::scene::TwoD;
use godot::prelude::*;
use prowl_core::agent::Agent;
use prowl_core::agent::locomotion::PlatformerLocomotor;
use prowl_core::agent::locomotion::platformer::Buttons;

/// Takes a `CharacterBody2D` after a target in a side view: over jumps, drops, slopes, ladders and platforms.
///
/// Make it a child of the character, add a `PlatformerMap2D` to the level, and set `target`. A `move_speed` of 0
/// is the map's `run_speed`. With `move_parent` off, it only presses buttons for your own controller.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct PlatformerAgent2D {
    state: Shared<AgentNode<TwoD>>,
    base: Base<Node>,
}

impl PlatformerAgent2D {
    fn buttons(&self) -> Buttons {
        if !self.state.get().settings.enabled || !self.state.is_running() {
            return Buttons::default();
        }
        let read = |agent: &Agent| Some(agent.locomotor::<PlatformerLocomotor>()?.buttons());
        read(&self.state.get().agent.borrow()).unwrap_or_default()
    }
}

macro_rules! platformer_api {
    ($class:ident, members { $($members:tt)* } movement {} turning { $($turning:tt)* }) => {
        super::agent_api::agent_api! {
            $class, TwoD, Node2D, Vector2, PlatformerMap2D, PursuitPath2D, Within::positive(1000.0, "px/s"),
            members {
                $($members)*

                /// How it would hold the stick in this tick, from -1 (left) to 1: a share of the map's `run_speed`.
                #[func]
                fn get_move_axis(&self) -> f64 {
                    self.buttons().run.into()
                }

                /// Whether it holds the jump button. It does from the take-off until the top of the jump, or
                /// until it wants that cut short.
                #[func]
                fn is_jump_pressed(&self) -> bool {
                    self.buttons().jump
                }

                /// Whether it wants to drop through the one-way platform that it stands on.
                #[func]
                fn is_drop_pressed(&self) -> bool {
                    self.buttons().drop
                }

                /// On a ladder, -1 for up and 1 for down. Otherwise 0.
                #[func]
                fn get_climb_axis(&self) -> f64 {
                    self.buttons().climb.into()
                }
            }
            movement {
                /// The height over the ground that a flier keeps where there is room. At 0 it takes the shortest way.
                hover_height: f64 = length(20.0);
            }
            turning { $($turning)* }
            planning {}
            groups {}
        }
    };
}

with_sprite_api!(platformer_api! { PlatformerAgent2D, });
node_class!(PlatformerAgent2D<AgentNode<TwoD>>: Node, NodeNotification, on_validate_property; become_platformer);
