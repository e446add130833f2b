use super::agent_api::mesh_agent_api;
use super::pursuit_map::PursuitMap;
use super::pursuit_path::{LinkKind, PursuitPath};
use crate::bridge::agents::AgentNode;
use crate::class::Shared;
use crate::nodes::node_class;
use crate::scene::ThreeD;
use godot::prelude::*;

/// Takes its parent to a target over a `PursuitMap`: round walls, up steps, over links and past other agents.
///
/// Make it a child of the character and set `target`. It plans only when something happens that
/// calls for it, so assigning the same target on every frame costs nothing.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct PursuitAgent {
    state: Shared<AgentNode<ThreeD>>,
    base: Base<Node>,
}

mesh_agent_api! { PursuitAgent, ThreeD, Node3D, Vector3, PursuitMap, PursuitPath, Within::positive(20.0, "m/s"),
    members {}
    movement {
        /// Lets a grounded `CharacterBody3D` fall while it is being moved.
        apply_gravity: bool = Any;
        /// Calls `move_and_slide` in every tick. If off, a `CharacterBody3D` on smooth ground with nothing in its
        /// way is put in place directly, which is several times faster.
        always_slide: bool = Any;
        /// The height over the ground that a flier keeps where there is room. At 0 it takes the shortest way.
        hover_height: f64 = length(20.0);
    }
    turning {
        /// Takes +Z as the parent's front instead of -Z, as in `look_at`.
        use_model_front: bool = Any;
        /// The most that a flier leans into a turn.
        max_bank: f64 = Within::new(0.0, 80.0, "°");
    }
    planning {
        /// The height that it plans for. At 0 it is that of the parent's shapes, or the map's if there are none.
        height: f64 = length(4.0);
    }
}
node_class!(PursuitAgent<AgentNode<ThreeD>>: Node, NodeNotification, on_validate_property);
