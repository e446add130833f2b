use super::api::flank_api;
use crate::bridge::agents::AgentNode;
use crate::class::Shared;
use crate::class::rules::Within;
use crate::nodes::node_class;
use crate::scene::ThreeD;
use godot::prelude::*;

/// Moves its parent to a goal along a curve, so that it closes in from the side.
///
/// Make it a child of the character and set `target`. A character body is moved with
/// `move_and_slide`, a rigid body by its velocity, and any other node by its position. Without a goal
/// it leaves the parent to your own code.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct FlankTactic {
    state: Shared<AgentNode<ThreeD>>,
    base: Base<Node>,
}

flank_api! { FlankTactic, ThreeD, Node3D, Vector3, Within::positive(20.0, "m/s"), Within::positive(10.0, "m"),
    members {}
    movement {
        /// Lets a grounded `CharacterBody3D` fall while it is being moved.
        apply_gravity: bool = Any;
    }
    turning {
        /// Takes +Z as the parent's front instead of -Z, as in `look_at`.
        use_model_front: bool = Any;
    }
}
node_class!(FlankTactic<AgentNode<ThreeD>>: Node, NodeNotification, on_validate_property; become_flanker);
