use super::features::missing_map_warning;
use crate::class::id_of;
use crate::class::rules::{Any, Within};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, properties};
use crate::nodes::node_class;
use crate::nodes::setup;
use crate::scene::ThreeD;
use crate::world::fixtures::ObstacleNode;
use crate::world::{WorldDimension, world};
use godot::prelude::*;

/// Makes pursuers keep clear of something that moves and has no agent: the player, a crate, a car.
///
/// Make it a child of that, at its feet or its middle. Agents whose target it is still go up to it.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct PursuitObstacle {
    state: Shared<ObstacleNode>,
    base: Base<Node3D>,
}

#[godot_api]
impl PursuitObstacle {}

impl Behaviour for ObstacleNode {
    type Node = Node3D;

    fn table() -> Option<&'static Table<Self>> {
        Some(&world().obstacles)
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            let space = this.is_in_tree().then(|| ThreeD::world().space_of(&this.node));
            let old = std::mem::replace(&mut this.get_mut().space, space);
            old.inspect(|old| {
                old.crowd.borrow_mut().remove_obstacle(&mut old.nav.borrow_mut(), this.id())
            });
        }
    }

    fn on_settings_changed(_: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let node = this.as_node();
        let has_agent =
            node.get_parent().and_then(|parent| world().agents.newest_child_of(id_of(&parent)));
        let twice = has_agent.map(|_| {
            "Its parent has a PursuitAgent, which others avoid already and which would avoid this. Remove it.".to_owned()
        });
        [twice, setup::left_behind::<ThreeD>(node), missing_map_warning(node)]
            .into_iter()
            .flatten()
            .collect()
    }
}

properties! { PursuitObstacle;
    "" {
        /// Of the circle that agents keep out of.
        radius: f64 = Within::new(0.0, 50.0, "m");
        /// Once it has been still for half a second, paths lead round it. Nothing is baked for that.
        carve: bool = Any;
    }
}
node_class!(PursuitObstacle<ObstacleNode>: Node3D, Node3DNotification);
