use super::agent_api::mesh_agent_api;
use super::pursuit_map_2d::PursuitMap2D;
use super::pursuit_path_2d::{LinkKind, PursuitPath2D};
use crate::bridge::agents::AgentNode;
use crate::class::Shared;
use crate::nodes::mover::with_sprite_api;
use crate::nodes::node_class;
use crate::scene::TwoD;
use godot::prelude::*;

/// Takes its 2D parent to a target over a `PursuitMap2D`: round walls, through doors and past other agents.
///
/// For games seen from above. Make it a child of the character, whose front is +X, and set `target`. It
/// plans only when something happens that calls for it.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct PursuitAgent2D {
    state: Shared<AgentNode<TwoD>>,
    base: Base<Node>,
}

with_sprite_api!(mesh_agent_api! {
    PursuitAgent2D, TwoD, Node2D, Vector2, PursuitMap2D, PursuitPath2D, Within::positive(1000.0, "px/s"),
});
node_class!(PursuitAgent2D<AgentNode<TwoD>>: Node, NodeNotification, on_validate_property);
