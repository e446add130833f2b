use super::route_preview::{RoutePreview, broken_legs};
use crate::bridge::Task;
use crate::bridge::guards::RouteNode;
use crate::class::rules::{Any, Named};
use crate::class::{
    Behaviour, EnumValue, Instance, Lifecycle, Shared, Table, class_enum, in_editor, node_from,
    properties,
};
use crate::nodes::node_class;
use godot::prelude::*;
use prowl_core::behaviour::guard::RouteOrder;
use std::rc::Rc;

/// A patrol: its `ProwlWaypoint` or `ProwlWaypoint2D` children, in order.
///
/// Set it as the `route` of any number of `ProwlGuard`s. While it or a waypoint is selected, the editor draws
/// the walked path, in red where a leg cannot be walked.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct ProwlRoute {
    state: Shared<RouteNode>,
    base: Base<Node>,
}

class_enum!(ProwlRoute.Order {
    /// From the last waypoint to the first.
    LOOP = RouteOrder::Loop,
    /// There and back.
    PING_PONG = RouteOrder::PingPong,
    /// To any other waypoint.
    RANDOM = RouteOrder::Random,
});

#[godot_api]
impl ProwlRoute {
    /// Its children that are waypoints, while it is in the tree.
    #[func]
    fn get_waypoints(&self) -> Array<Gd<Node>> {
        if !self.state.is_in_tree() {
            return Array::new();
        }
        self.state.with_waypoints(|all| all.iter().filter_map(|&node| node_from(node)).collect())
    }
}

properties! { ProwlRoute; "" {
    /// How a guard goes from one waypoint to the next.
    order(custom): EnumValue<Order> = Named;
    /// Draws the walked path, in the running game too.
    show_debug: bool = Any;
} }
node_class!(ProwlRoute<RouteNode>: Node, NodeNotification);

impl Instance<RouteNode> {
    fn order(&self) -> EnumValue<Order> {
        EnumValue::new(self.get().settings.order as i64)
    }

    fn set_order(&self, order: EnumValue<Order>) {
        self.get_mut().settings.order =
            [RouteOrder::Loop, RouteOrder::PingPong, RouteOrder::Random][order.0 as usize];
    }
}

impl Behaviour for RouteNode {
    type Node = Node;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, _event: Lifecycle) {
        this.get_mut().listed.take();
        Self::on_settings_changed(this);
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let is_drawn =
            this.is_in_tree() && in_editor() || this.is_shown(this.get().settings.show_debug);
        if is_drawn != this.get().preview.is_some() {
            this.get_mut().preview = is_drawn.then(|| RoutePreview::start(this) as Rc<dyn Task>);
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let empty = this.with_waypoints(<[_]>::is_empty).then(|| {
            "It has no waypoints, so its guards keep their posts. Add ProwlWaypoint or ProwlWaypoint2D children.".to_owned()
        });
        let broken = broken_legs(this).into_iter().map(|[from, to]| {
            format!("There is no way from {from} to {to} without a key, so a guard skips that. Move it onto ground that can be reached.")
        });
        empty.into_iter().chain(broken).collect()
    }
}
