//! Joins each dimension's geometry, physics, collider upkeep and lights under one trait.

use super::colliders::Colliders;
use super::geometry::{Geometry, ThreeD, TwoD};
use super::lights::{CanvasLights, Lights, SpatialLights};
use super::outlines::FlatScene;
use super::queries::Queries;
use super::shapes::Shapes;
use super::solids::SolidScene;
use super::steps::Steps;

/// Everything that differs between a 2D and a 3D world.
pub trait Dimension: Geometry + Queries + Shapes + Steps {
    type Colliders: Colliders;
    type Lights: Lights<Self>;
}

impl Dimension for TwoD {
    type Colliders = FlatScene;
    type Lights = CanvasLights;
}

impl Dimension for ThreeD {
    type Colliders = SolidScene;
    type Lights = SpatialLights;
}
