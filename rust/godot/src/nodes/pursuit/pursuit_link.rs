use super::features::{Describes, Placed};
use super::{pursuit_path, pursuit_path_2d};
use crate::class::rules::{Any, Finite, Named, Within};
use crate::class::{EnumValue, Instance, Shared, Warnings, properties};
use crate::nodes::node_class;
use crate::scene::Dimension;
use crate::scene::{ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::agent::locomotion::MapKind;
use prowl_core::nav::mesh::{Link, LinkFlags, LinkKind as Kind};
use prowl_core::nav::world::Feature;

/// A way across for pursuers that you place by hand: a zip line, a window, a teleporter.
///
/// Its ends can be any distance apart, and each has to be within about a metre of the mesh.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct PursuitLink {
    state: Shared<Placed<Settings<ThreeD>>>,
    base: Base<Node3D>,
}

/// A way across for 2D pursuers that you place by hand: a leap over a pit, a window, a teleporter.
///
/// Its ends can be any distance apart, and each has to be within about 40 px of the mesh.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct PursuitLink2D {
    state: Shared<Placed<Settings<TwoD>>>,
    base: Base<Node2D>,
}

pub struct Settings<D: Dimension> {
    enabled: bool,
    start_position: D::Vector,
    end_position: D::Vector,
    bidirectional: bool,
    kind: i64,
    cost: f64,
    capacity: i64,
}

impl<D: Dimension> Default for Settings<D> {
    fn default() -> Self {
        let kind = Kind::Jump as i64;
        Self {
            enabled: true,
            start_position: D::Vector::default(),
            end_position: D::Vector::default(),
            bidirectional: true,
            kind,
            cost: 0.0,
            capacity: 0,
        }
    }
}

impl<D: Dimension> Describes for Settings<D> {
    type Dimension = D;
    const MAP_KINDS: &[MapKind] = &[MapKind::Mesh, MapKind::Side];

    fn describe(&self, node: &Gd<D::Spatial>, _: &Warnings) -> Option<Feature> {
        let transform = D::placement(node);
        let [start, end] = [self.start_position, self.end_position]
            .map(|end| transform.transform_point3(D::to_metres(end)));
        let kind = Kind::ALL[self.kind as usize];
        let flags = if self.enabled { kind.flag() } else { kind.flag() | LinkFlags::CLOSED };
        let link = |(from, to)| Link {
            flags,
            extra_cost: D::setting_in_metres(self.cost),
            ..Link::new(kind, from, to)
        };
        let context = |link: Link| if D::IS_3D { link } else { link.level() };
        let ways =
            [(start, end), (end, start)].into_iter().take(1 + usize::from(self.bidirectional));
        Some(Feature::Links {
            links: ways.map(link).map(context).collect(),
            capacity: self.capacity as usize,
        })
    }

    fn fault(&self, _: &Gd<D::Spatial>) -> Option<&'static str> {
        (D::to_core(self.start_position) == D::to_core(self.end_position))
            .then_some("Both ends are in one place. Move end_position to where it leads.")
    }
}

impl<D: Dimension> Instance<Placed<Settings<D>>> {
    fn kind<E>(&self) -> EnumValue<E> {
        EnumValue::new(self.get().settings.kind)
    }

    fn set_kind<E>(&self, kind: EnumValue<E>) {
        self.get_mut().settings.kind = kind.0;
    }
}

macro_rules! members {
    ($class:ident, $vector:ident, $path:ident, $cost:expr) => {
        #[godot_api]
        impl $class {}

        properties! { $class;
            "" {
                /// If off, agents do not use it.
                enabled: bool = Any;
                /// Where the link starts, relative to this node.
                start_position: $vector = Finite;
                /// Where the link ends, relative to this node.
                end_position: $vector = Finite;
                /// If off, it leads only from the start to the end.
                bidirectional: bool = Any;
                /// What `link_entered` reports and a profile can forbid. In 3D it also shapes the way across.
                kind(custom): EnumValue<$path::LinkKind> = Named;
                /// Added to its length.
                cost: f64 = $cost;
                /// How many agents may be on it at once; 0 is any number. Others queue.
                capacity: i64 = Within::positive(20.0, "");
            }
        }
    };
}

members!(PursuitLink, Vector3, pursuit_path, Within::positive(100.0, "m"));
node_class!(PursuitLink<Placed<Settings<ThreeD>>>: Node3D, Node3DNotification);
members!(PursuitLink2D, Vector2, pursuit_path_2d, Within::positive(3200.0, "px"));
node_class!(PursuitLink2D<Placed<Settings<TwoD>>>: Node2D, CanvasItemNotification);
