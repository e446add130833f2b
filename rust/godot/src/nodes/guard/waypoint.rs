//! `ProwlWaypoint` and `ProwlWaypoint2D`.

use super::ProwlRoute;
use crate::bridge::guards::{RouteNode, WaypointNode};
use crate::class::rules::{Any, Within};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, id_of, properties};
use crate::nodes::{NodeClass, node_class};
use crate::scene::{Anchor, Dimension, ThreeD, TwoD};
use godot::prelude::*;

/// One stop of a `ProwlRoute`.
///
/// Make it a child of the route, and place it on the floor. A guard that waits there faces along its -Z.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct ProwlWaypoint {
    state: Shared<WaypointNode<ThreeD>>,
    base: Base<Node3D>,
}

/// One stop of a `ProwlRoute` in 2D.
///
/// Make it a child of the route. A guard that waits there faces along its +X.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct ProwlWaypoint2D {
    state: Shared<WaypointNode<TwoD>>,
    base: Base<Node2D>,
}

macro_rules! members {
    ($class:ident, $dimension:ident, $base:ident, $notification:ident) => {
        #[godot_api]
        impl $class {}

        properties! { $class; "" {
            /// How long a guard stands there.
            wait_time: f64 = Within::positive(30.0, "s");
            /// The whole angle through which it turns from side to side meanwhile.
            look_around: f64 = Within::new(0.0, 360.0, "°");
            /// For the game's own use in `waypoint_reached`, such as the name of an animation.
            tag: StringName = Any;
        } }
        node_class!($class<WaypointNode<$dimension>>: $base, $notification);
    };
}
members!(ProwlWaypoint, ThreeD, Node3D, Node3DNotification);
members!(ProwlWaypoint2D, TwoD, Node2D, CanvasItemNotification);

impl<D: Dimension> Behaviour for WaypointNode<D> {
    type Node = D::Spatial;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            let route = this
                .as_node()
                .get_parent()
                .and_then(|parent| RouteNode::all().find(id_of(&parent)));
            let needs_anchor = this.is_in_tree() && route.is_some();
            if needs_anchor != this.get().anchor.is_some() {
                let anchor = needs_anchor.then(|| Anchor::of(&this.node)).flatten();
                let is_settled = anchor.as_ref().is_some_and(|anchor| !anchor.may_get_owner());
                this.get_mut().anchor = anchor;
                if is_settled {
                    this.follow_anchor();
                }
            }
            if let Some(route) = route {
                route.get_mut().listed.take();
            }
        }
    }

    fn on_settings_changed(_this: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let is_listed =
            this.as_node().get_parent().is_some_and(|parent| ProwlRoute::is(id_of(&parent)));
        let settings = &this.get().settings;
        let stray = (!is_listed).then_some(
            "Its parent is not a ProwlRoute, so no guard comes here. Make it a child of one.",
        );
        let hasty = (settings.look_around > 0.0 && settings.wait_time == 0.0)
            .then_some("wait_time is 0, so a guard has no time to look around. Raise it.");
        stray.into_iter().chain(hasty).map(str::to_owned).collect()
    }
}
