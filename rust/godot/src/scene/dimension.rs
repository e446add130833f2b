//! Joins each dimension's geometry, physics, collider upkeep and lights under one trait.

use super::colliders::Colliders;
use super::geometry::{Geometry, ThreeD, TwoD};
use super::lights::{CanvasLights, Lights, SpatialLights};
use super::outlines::FlatScene;
use super::queries::Queries;
use super::shapes::Shapes;
use super::solids::SolidScene;
use super::steps::Steps;
use super::units::Units;
use prowl_core::agent::locomotion::ColliderSource;
use prowl_core::base::View;
use prowl_core::collision::CollisionCache;
use std::cell::Ref;

/// Everything that differs between a 2D and a 3D world.
pub trait Dimension: Geometry + Queries + Shapes + Steps + Units {
    type Colliders: Colliders + ColliderSource;
    type Lights: Lights<Self>;

    /// The view of a game that has not shown itself to be a side view.
    const DEFAULT_VIEW: View = if Self::IS_3D { View::Spatial } else { View::TopDown };
}

impl Dimension for TwoD {
    type Colliders = FlatScene;
    type Lights = CanvasLights;
}

impl Dimension for ThreeD {
    type Colliders = SolidScene;
    type Lights = SpatialLights;
}

impl ColliderSource for FlatScene {
    fn cache(&self) -> Ref<'_, CollisionCache> {
        Colliders::cache(self)
    }
}

impl ColliderSource for SolidScene {
    fn cache(&self) -> Ref<'_, CollisionCache> {
        Colliders::cache(self)
    }
}
