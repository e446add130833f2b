use super::features::{Describes, Placed};
use crate::class::rules::Within;
use crate::class::{Shared, Warnings, properties};
use crate::nodes::node_class;
use crate::scene::{Geometry, ThreeD};
use godot::classes::{Curve3D, Path3D};
use godot::prelude::*;
use prowl_core::nav::query::Road;
use prowl_core::nav::world::Feature;

/// Tells pursuers of a way through country that their bubble has not baked: to a bridge, out of a gully.
///
/// Draw it like any `Path3D`. Roads join where they cross or come near each other. They matter only
/// on a `PursuitMap` with a `bubble_radius`; without them, agents explore.
#[derive(GodotClass)]
#[class(tool, base = Path3D)]
pub struct PursuitRoad {
    state: Shared<Placed<Settings>>,
    base: Base<Path3D>,
}

#[godot_api]
impl PursuitRoad {}

pub struct Settings {
    join_distance: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { join_distance: 2.0 }
    }
}

fn curve_of(node: &Gd<Node3D>) -> Option<Gd<Curve3D>> {
    node.clone().try_cast::<Path3D>().ok()?.get_curve().filter(|curve| curve.get_point_count() > 1)
}

impl Describes for Settings {
    type Dimension = ThreeD;
    const CHANGE_SIGNAL: Option<&'static str> = Some("curve_changed");

    fn source(node: &Gd<Node3D>) -> Option<Gd<Resource>> {
        curve_of(node).map(Gd::upcast)
    }

    fn describe(&self, node: &Gd<Node3D>, warnings: &Warnings) -> Option<Feature> {
        let transform = ThreeD::global_transform(node);
        let points: Vec<_> = curve_of(node)?
            .tessellate()
            .as_slice()
            .iter()
            .map(|&point| transform.transform_point3(ThreeD::to_core(point)))
            .collect();
        let road = Road { points, join_distance: self.join_distance as f32 };
        let length = road.length();
        if length.is_nan() || length > Road::MAX_LENGTH {
            warnings.once("curve", "length", || {
                format!(
                    "is not finite or is longer than {} m, so the road is ignored.",
                    Road::MAX_LENGTH
                )
            });
            return None;
        }
        Some(Feature::Road(road))
    }

    fn fault(&self, node: &Gd<Node3D>) -> Option<&'static str> {
        curve_of(node)
            .is_none()
            .then_some("Its curve has fewer than two points. Draw the road with the path tools.")
    }
}

properties! { PursuitRoad;
    "" {
        /// It joins any road that comes this near.
        join_distance: f64 = Within::new(0.0, 64.0, "m");
    }
}
node_class!(PursuitRoad<Placed<Settings>>: Path3D, Node3DNotification);
