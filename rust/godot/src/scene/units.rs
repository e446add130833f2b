//! Converts lengths between metres and a world's own units, which are metres in 3D and pixels in 2D.

use super::geometry::Geometry;
use crate::class::rules::exact;
use godot::prelude::*;
use prowl_core::glam::Vec3;
use std::ops::{Div, Mul};

/// The conversions of lengths and of core's vectors. `Geometry` has those of the engine's vectors.
pub trait Units: Geometry {
    /// Converts a length or a vector from the world's units to metres.
    fn in_metres<T: Div<f32, Output = T>>(length: T) -> T {
        length / Self::METRE
    }

    /// Converts a length or a vector from metres to the world's units.
    fn in_units<T: Mul<f32, Output = T>>(length: T) -> T {
        length * Self::METRE
    }

    /// Converts a length or a speed that a script has given.
    fn setting_in_metres(length: f64) -> f32 {
        length as f32 / Self::METRE
    }

    /// Like `in_units`, for a property's limit, which the Inspector shows at full precision.
    fn limit_in_units(length: f64) -> f64 {
        length * f64::from(Self::METRE)
    }

    /// Converts one of core's default lengths to a property's default, rounded as a user would type it:
    /// to millimetres in 3D, and to whole pixels in 2D.
    fn default_from_metres(length: f32) -> f64 {
        if Self::IS_3D { exact(length) } else { (length * Self::METRE).round().into() }
    }

    fn position_in_metres(node: &Gd<Self::Spatial>) -> Vec3 {
        Self::position(node) / Self::METRE
    }

    /// The engine's vector for a place in metres, or `INF` for none.
    fn place_or_nowhere(place: Option<Vec3>) -> Self::Vector {
        place.map_or(Self::NOWHERE, Self::from_metres)
    }
}

impl<D: Geometry> Units for D {}
