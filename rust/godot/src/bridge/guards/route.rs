//! A route and its waypoints.

use crate::bridge::Task;
use crate::class::{Instance, Shared, id_of, table};
use crate::scene::{Anchor, Dimension, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::behaviour::guard::{RouteOrder, Waypoint};
use std::cell::OnceCell;
use std::rc::Rc;

#[derive(Default)]
pub struct RouteProperties {
    pub order: RouteOrder,
    pub show_debug: bool,
}

#[derive(Default)]
pub struct RouteNode {
    pub settings: RouteProperties,
    /// The route's children that are waypoints, once they have been asked for.
    pub listed: OnceCell<Vec<NodeId>>,
    pub preview: Option<Rc<dyn Task>>,
}

#[derive(Default)]
pub struct WaypointProperties {
    pub wait_time: f64,
    pub look_around: f64,
    pub tag: StringName,
}

#[derive(Default)]
pub struct WaypointNode<D: Dimension> {
    pub settings: WaypointProperties,
    /// This is set while the waypoint is in the tree, and some ancestor has a transform.
    pub anchor: Option<Anchor<D>>,
}

table!(RouteNode);
table!(WaypointNode<D: Dimension>);

impl Instance<RouteNode> {
    pub fn with_waypoints<T>(&self, read: impl FnOnce(&[NodeId]) -> T) -> T {
        let list = || {
            let is_waypoint = |&child: &NodeId| {
                WaypointNode::<ThreeD>::all()
                    .key_of(child)
                    .or(WaypointNode::<TwoD>::all().key_of(child))
                    .is_some()
            };
            let children = self.as_node().get_children();
            children.iter_shared().map(|child| id_of(&child)).filter(is_waypoint).collect()
        };
        read(self.get().listed.get_or_init(list))
    }

    pub fn waypoint_at(&self, index: usize) -> Option<NodeId> {
        self.with_waypoints(|all| all.get(index).copied())
    }

    /// Reads a waypoint in metres. `None` for one of another dimension, or with no finite position.
    pub fn read<D: Dimension>(&self, index: usize) -> Option<Waypoint> {
        let table = WaypointNode::<D>::all();
        let row = &table.rows()[table.key_of(self.waypoint_at(index)?)?];
        let transform = D::placement(&row.node.node);
        let settings = &row.state.settings;
        transform.is_finite().then(|| Waypoint {
            place: transform.translation.into(),
            facing: transform.transform_vector3(D::FORWARD).with_y(0.0).normalize_or_zero(),
            wait_time: settings.wait_time as f32,
            look_around: settings.look_around.to_radians() as f32,
        })
    }
}

impl<D: Dimension> Instance<WaypointNode<D>> {
    /// Moves the waypoint if the scene that it is in has moved.
    pub fn follow_anchor(&self) {
        let transform = self.get_mut().anchor.as_mut().and_then(|anchor| anchor.follow(&self.node));
        if let Some(transform) = transform {
            D::set_global_transform(&self.node, &transform);
        }
    }
}

/// Moves the waypoints of each route whose scene has moved. A route's first waypoint tells for them all.
pub fn follow_anchors<D: Dimension>() {
    let has_moved = |route: &Shared<RouteNode>| {
        let first = route.waypoint_at(0).and_then(|first| WaypointNode::<D>::all().find(first));
        first.is_some_and(|first| first.get().anchor.as_ref().is_some_and(Anchor::is_stale))
    };
    if WaypointNode::<D>::all().rows().is_empty() {
        return;
    }
    for route in RouteNode::all().nodes().into_iter().filter(has_moved) {
        let waypoints = route.with_waypoints(<[_]>::to_vec);
        waypoints
            .into_iter()
            .filter_map(|node| WaypointNode::<D>::all().find(node))
            .for_each(|waypoint| waypoint.follow_anchor());
    }
}
