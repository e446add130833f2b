use crate::bridge::Space;
use crate::bridge::agents::AgentNode;
use crate::bridge::fixtures::ObstacleNode;
use crate::class::rules::{Any, Within};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, id_of, properties};
use crate::nodes::setup::missing_map_warning;
use crate::nodes::{node_class, setup};
use crate::scene::{Dimension, ThreeD, TwoD, carrier_of};
use godot::prelude::*;
use prowl_core::agent::locomotion::MapKind;

/// Makes pursuers and hordes keep clear of a circle. Agents need none for a body that they collide with.
///
/// Make it a child of what moves, at its feet or its middle. Agents whose target it is still go up to it.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct PursuitObstacle {
    state: Shared<ObstacleNode<ThreeD>>,
    base: Base<Node3D>,
}

/// Makes 2D pursuers and hordes keep clear of a circle. Agents need none for a body that they collide with.
///
/// Make it a child of what moves, at its middle. Agents whose target it is still go up to it.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct PursuitObstacle2D {
    state: Shared<ObstacleNode<TwoD>>,
    base: Base<Node2D>,
}

impl<D: Dimension> Behaviour for ObstacleNode<D> {
    type Node = D::Spatial;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            let space = this.is_in_tree().then(|| Space::<D>::of(&this.node));
            let carrier = carrier_of::<D>(this.as_node()).map(|body| id_of(&body));
            let old = std::mem::replace(&mut this.get_mut().space, space.clone());
            this.get_mut().carrier = carrier;
            if let Some((space, carrier)) = space.as_ref().or(old.as_ref()).zip(carrier) {
                space.review_prop(carrier);
            }
            if let Some(old) = old {
                let space = &mut *old.core();
                space.crowd.remove_obstacle(&mut space.nav, this.id());
            }
        }
    }

    fn on_settings_changed(_: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let node = this.as_node();
        let has_agent =
            node.get_parent().is_some_and(|parent| AgentNode::<D>::has_agent(id_of(&parent)));
        let twice = has_agent.then(|| {
            "Its parent has a pursuit agent, which others avoid already and which would avoid this. Remove it.".to_owned()
        });
        [twice, setup::left_behind::<D>(node), missing_map_warning::<D>(node, &[MapKind::Mesh])]
            .into_iter()
            .flatten()
            .collect()
    }
}

macro_rules! members {
    ($class:ident, $radius:expr) => {
        #[godot_api]
        impl $class {}

        properties! { $class;
            "" {
                /// Of the circle that agents keep out of.
                radius: f64 = $radius;
                /// Once it has been still for half a second, paths lead round it. Nothing is baked for that.
                carve: bool = Any;
            }
        }
    };
}

members!(PursuitObstacle, Within::new(0.0, 50.0, "m"));
node_class!(PursuitObstacle<ObstacleNode<ThreeD>>: Node3D, Node3DNotification);
members!(PursuitObstacle2D, Within::new(0.0, 1600.0, "px"));
node_class!(PursuitObstacle2D<ObstacleNode<TwoD>>: Node2D, CanvasItemNotification);
