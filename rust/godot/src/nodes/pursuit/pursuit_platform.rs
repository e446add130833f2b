use crate::bridge::Space;
use crate::bridge::fixtures::{MAX_STOPS, PlatformNode};
use crate::class::rules::{Any, Within};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, properties};
use crate::class::{NodeList, ancestors, id_of, node_from};
use crate::nodes::node_class;
use crate::nodes::setup::missing_map_warning;
use crate::scene::Dimension;
use crate::scene::{ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::agent::locomotion::MapKind;

/// Makes its parent a lift, a ferry or a train that pursuers walk on, board and ride.
///
/// Make it a child of an `AnimatableBody3D`. The body is baked once, and its mesh moves with it. List
/// the places where it pauses in `stops`, and move it yourself on `stop_requested`, or use `lift_3d.tscn`.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct PursuitPlatform {
    state: Shared<PlatformNode<ThreeD>>,
    base: Base<Node3D>,
}

/// Makes its parent a raft, a ferry or a train that 2D pursuers walk on, board and ride.
///
/// Make it a child of an `AnimatableBody2D`, whose own shapes are then its floor. List the places where it
/// pauses in `stops`, and move it yourself on `stop_requested`.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct PursuitPlatform2D {
    state: Shared<PlatformNode<TwoD>>,
    base: Base<Node2D>,
}

fn body_of<D: Dimension>(node: &Node) -> Option<Gd<Node>> {
    node.get_parent().filter(|parent| parent.is_class(&format!("AnimatableBody{}", D::SUFFIX)))
}

impl<D: Dimension> Behaviour for PlatformNode<D> {
    type Node = D::Spatial;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            let space = this.is_in_tree().then(|| Space::<D>::of(&this.node));
            let mut platform = this.get_mut();
            platform.fixture = space.as_ref().and_then(|space| {
                Some(space.unbaked.fixtures.add(id_of(&body_of::<D>(this.as_node())?)))
            });
            let old = std::mem::replace(&mut platform.space, space);
            if let Some(old) = old {
                old.core().nav.set_platform(this.id(), None);
            }
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        if this.get().settings.stops.entries().len() > MAX_STOPS {
            this.warnings.once("stops", "size", || {
                format!("has more than {MAX_STOPS} entries, and the rest are left out.")
            });
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let body = body_of::<D>(this.as_node());
        let stops = Vec::from_iter(this.get().settings.stops.entries());
        let is_carried = |stop: Gd<Node>| {
            ancestors(&stop).chain([stop.clone()]).any(|above| Some(above) == body)
        };
        let faults = [
            (
                body.is_none(),
                &*format!(
                    "Its parent is not an AnimatableBody{}, so it has no effect. Make it a child of one.",
                    D::SUFFIX
                ),
            ),
            (
                stops.contains(&None),
                "An entry of stops is empty. Assign a node at the place where the body pauses.",
            ),
            (
                stops.iter().filter_map(|&stop| node_from(stop?)).any(is_carried),
                "A stop is part of the body, and so moves with it. Put it in the level.",
            ),
        ];
        let faults = faults.into_iter().filter(|fault| fault.0).map(|fault| fault.1.to_owned());
        faults
            .chain(missing_map_warning::<D>(this.as_node(), &[MapKind::Mesh, MapKind::Side]))
            .collect()
    }
}

macro_rules! members {
    ($class:ident, $node:ident) => {
        #[godot_api]
        impl $class {
            /// Agents want the body at this entry of `stops`. They ask for one stop at a time, and for no other
            /// while someone steps on or off, so you can simply go there.
            #[signal]
            fn stop_requested(index: i64);
        }

        properties! { $class;
            "" {
                /// Nodes at the global places where the body's origin pauses: 64 at most.
                stops: NodeList<$node> = Any;
                /// How many agents may be on it; 0 is as many as fit. Others queue.
                capacity: i64 = Within::positive(20.0, "");
            }
        }
    };
}

members!(PursuitPlatform, Node3D);
node_class!(PursuitPlatform<PlatformNode<ThreeD>>: Node3D, Node3DNotification);
members!(PursuitPlatform2D, Node2D);
node_class!(PursuitPlatform2D<PlatformNode<TwoD>>: Node2D, CanvasItemNotification);
