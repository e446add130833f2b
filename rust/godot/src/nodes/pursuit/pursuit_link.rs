use super::features::{Describes, Placed};
use super::pursuit_path::LinkKind;
use crate::class::rules::{Any, Finite, Named, Within};
use crate::class::{EnumValue, Shared, Warnings, properties};
use crate::nodes::node_class;
use crate::scene::{Geometry, ThreeD};
use godot::prelude::*;
use prowl_core::nav::mesh::{Link, LinkFlags, LinkKind as Kind};
use prowl_core::nav::world::Feature;

/// A way across for pursuers that you place by hand: a zip line, a window, a teleporter.
///
/// Its ends can be any distance apart, and each has to be within about a metre of the mesh.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct PursuitLink {
    state: Shared<Placed<Settings>>,
    base: Base<Node3D>,
}

#[godot_api]
impl PursuitLink {}

pub struct Settings {
    enabled: bool,
    start_position: Vector3,
    end_position: Vector3,
    bidirectional: bool,
    kind: EnumValue<LinkKind>,
    cost: f64,
    capacity: i64,
}

impl Default for Settings {
    fn default() -> Self {
        let kind = EnumValue::new(Kind::Jump as i64);
        Self {
            enabled: true,
            start_position: Vector3::ZERO,
            end_position: Vector3::ZERO,
            bidirectional: true,
            kind,
            cost: 0.0,
            capacity: 0,
        }
    }
}

impl Describes for Settings {
    fn describe(&self, node: &Gd<Node3D>, _: &Warnings) -> Option<Feature> {
        let transform = ThreeD::global_transform(node);
        let [start, end] = [self.start_position, self.end_position]
            .map(|end| transform.transform_point3(ThreeD::to_core(end)));
        let kind = Kind::ALL[self.kind.0 as usize];
        let flags = if self.enabled { kind.flag() } else { kind.flag() | LinkFlags::CLOSED };
        let link =
            |(from, to)| Link { flags, extra_cost: self.cost as f32, ..Link::new(kind, from, to) };
        let ways =
            [(start, end), (end, start)].into_iter().take(1 + usize::from(self.bidirectional));
        Some(Feature::Links { links: ways.map(link).collect(), capacity: self.capacity as usize })
    }

    fn fault(&self, _: &Gd<Node3D>) -> Option<&'static str> {
        (self.start_position == self.end_position)
            .then_some("Both ends are in one place. Move end_position to where it leads.")
    }
}

properties! { PursuitLink;
    "" {
        /// If off, agents do not use it.
        enabled: bool = Any;
        /// A local position.
        start_position: Vector3 = Finite;
        /// A local position.
        end_position: Vector3 = Finite;
        /// If off, it leads only from the start to the end.
        bidirectional: bool = Any;
        /// What `link_entered` reports and a profile can forbid. It also shapes the way across.
        kind: EnumValue<LinkKind> = Named;
        /// Added to its length.
        cost: f64 = Within::positive(100.0, "m");
        /// How many agents may be on it at once; 0 is any number. Others queue.
        capacity: i64 = Within::positive(20.0, "");
    }
}
node_class!(PursuitLink<Placed<Settings>>: Node3D, Node3DNotification);
