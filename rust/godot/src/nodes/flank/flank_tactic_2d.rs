use super::api::flank_api;
use crate::bridge::agents::AgentNode;
use crate::class::Shared;
use crate::class::rules::Within;
use crate::nodes::mover::with_sprite_api;
use crate::nodes::node_class;
use crate::scene::TwoD;
use godot::prelude::*;

/// Moves its 2D parent to a goal along a curve, so that it closes in from the side.
///
/// For games seen from above. Make it a child of the character, whose front is +X, and set `target`.
/// Without a goal it leaves the parent to your own code.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct FlankTactic2D {
    state: Shared<AgentNode<TwoD>>,
    base: Base<Node>,
}

with_sprite_api!(flank_api! {
    FlankTactic2D, TwoD, Node2D, Vector2, Within::positive(1000.0, "px/s"), Within::positive(300.0, "px"),
});
node_class!(FlankTactic2D<AgentNode<TwoD>>: Node, NodeNotification, on_validate_property; become_flanker);
