use super::features::{Describes, Placed};
use crate::class::rules::{Any, Size, Within};
use crate::class::{Shared, Warnings, properties};
use crate::nodes::node_class;
use crate::scene::{Geometry, ThreeD};
use godot::prelude::*;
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
    state: Shared<Placed<Settings>>,
    base: Base<Node3D>,
}

#[godot_api]
impl PursuitTerrain {}

pub struct Settings {
    size: Vector3,
    kind: StringName,
    travel_cost: f64,
    entry_cost: f64,
    priority: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: Vector3::splat(4.0),
            kind: "rough".into(),
            travel_cost: 1.0,
            entry_cost: 0.0,
            priority: 0,
        }
    }
}

impl Describes for Settings {
    fn describe(&self, node: &Gd<Node3D>, _: &Warnings) -> Option<Feature> {
        Some(Feature::Terrain(Volume {
            transform: ThreeD::global_transform(node)
                * Affine3A::from_scale(ThreeD::to_core(self.size) / 2.0),
            terrain: Terrain {
                kind: self.kind.to_string().into(),
                travel: self.travel_cost as f32,
                entry: self.entry_cost as f32,
            },
            priority: self.priority,
        }))
    }

    fn fault(&self, _: &Gd<Node3D>) -> Option<&'static str> {
        self.kind.is_empty().then_some(
            "kind is empty, which is plain ground's, so entry_cost is never paid. Give it a name.",
        )
    }
}

properties! { PursuitTerrain;
    "" {
        /// Of the box, which is centred on the node.
        size: Vector3 = Size;
        /// What `get_terrain_at` and a `PursuitProfile` call this ground.
        kind: StringName = Any;
        /// Where boxes overlap, the higher wins.
        priority: i64 = Any;
    }
    "Cost" {
        /// Multiplies distance. Below 1, it attracts.
        travel_cost: f64 = Within::positive(10.0, "").at_least(0.01);
        /// Paid once on stepping into this kind from another, and not for starting inside.
        entry_cost: f64 = Within::positive(100.0, "m");
    }
}
node_class!(PursuitTerrain<Placed<Settings>>: Node3D, Node3DNotification);
