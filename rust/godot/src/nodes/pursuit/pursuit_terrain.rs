use super::features::{Describes, Placed};
use crate::class::rules::{Any, Size, Within};
use crate::class::{Shared, Warnings, properties};
use crate::nodes::node_class;
use crate::scene::Dimension;
use crate::scene::{ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::agent::locomotion::MapKind;
use prowl_core::glam::Affine3A;
use prowl_core::nav::bake::Volume;
use prowl_core::nav::mesh::Terrain;
use prowl_core::nav::world::Feature;

/// Makes the ground inside its box dearer or cheaper for pursuers: a river, a rock field, a path.
///
/// Put it in a prop's scene and it paints wherever the prop is placed. A `PursuitProfile` can give
/// each kind other costs for some agents.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct PursuitTerrain {
    state: Shared<Placed<Settings<ThreeD>>>,
    base: Base<Node3D>,
}

/// Makes the ground inside its rectangle dearer or cheaper for 2D pursuers: a river, mud, a path.
///
/// It lies over whatever the map's `cost_layer` paints. A `PursuitProfile` can give each kind other costs
/// for some agents.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct PursuitTerrain2D {
    state: Shared<Placed<Settings<TwoD>>>,
    base: Base<Node2D>,
}

pub struct Settings<D: Dimension> {
    size: D::Vector,
    kind: StringName,
    travel_cost: f64,
    entry_cost: f64,
    priority: i64,
}

impl<D: Dimension> Default for Settings<D> {
    fn default() -> Self {
        Self {
            size: D::pick(Vector3::splat(4.0), Vector2::splat(128.0)),
            kind: "rough".into(),
            travel_cost: 1.0,
            entry_cost: 0.0,
            priority: 0,
        }
    }
}

impl<D: Dimension> Describes for Settings<D> {
    type Dimension = D;
    const MAP_KINDS: &[MapKind] = &[MapKind::Mesh, MapKind::Side];

    fn describe(&self, node: &Gd<D::Spatial>, _: &Warnings) -> Option<Feature> {
        let size = D::to_metres(self.size);
        let size = if D::IS_3D { size } else { size.with_y(1.0) };
        Some(Feature::Terrain(Volume {
            transform: D::placement(node) * Affine3A::from_scale(size / 2.0),
            terrain: Terrain {
                kind: self.kind.to_string().into(),
                travel: self.travel_cost as f32,
                entry: D::setting_in_metres(self.entry_cost),
            },
            priority: self.priority,
        }))
    }

    fn fault(&self, _: &Gd<D::Spatial>) -> Option<&'static str> {
        self.kind.is_empty().then_some(
            "kind is empty, which is plain ground's, so entry_cost is never paid. Give it a name.",
        )
    }
}

macro_rules! members {
    ($class:ident, $vector:ident, $cost:expr) => {
        #[godot_api]
        impl $class {}

        properties! { $class;
            "" {
                /// Of the box, which is centred on the node.
                size: $vector = Size;
                /// What `get_terrain_at` and a `PursuitProfile` call this ground.
                kind: StringName = Any;
                /// Where boxes overlap, the higher wins.
                priority: i64 = Any;
            }
            "Cost" {
                /// Multiplies distance. Below 1, it attracts, and `INF` forbids.
                travel_cost: f64 = Within::positive(10.0, "").at_least(0.01).or_infinite();
                /// Paid once on stepping into this kind from another, and not for starting inside.
                entry_cost: f64 = $cost;
            }
        }
    };
}

members!(PursuitTerrain, Vector3, Within::positive(100.0, "m"));
node_class!(PursuitTerrain<Placed<Settings<ThreeD>>>: Node3D, Node3DNotification);
members!(PursuitTerrain2D, Vector2, Within::positive(3200.0, "px"));
node_class!(PursuitTerrain2D<Placed<Settings<TwoD>>>: Node2D, CanvasItemNotification);
