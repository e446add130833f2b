//! Converts lengths between metres and a world's own units, which are metres in 3D and pixels in 2D.

use super::dimension::Dimension;
use crate::class::rules::exact;

/// The conversions of single lengths. `Geometry` has those of vectors.
pub trait Units {
    /// Converts a length in the world's units to metres.
    fn to_metres(length: f32) -> f32;

    /// Converts a length in metres to the world's units.
    fn from_metres(length: f32) -> f32;

    /// Like `from_metres`, for a property's limit, which the Inspector shows at full precision.
    fn from_metres_f64(length: f64) -> f64;

    /// Converts one of core's default lengths to a property's default, rounded as a user would type it:
    /// to millimetres in 3D, and to whole pixels in 2D.
    fn default_from_metres(length: f32) -> f64;
}

impl<D: Dimension> Units for D {
    fn to_metres(length: f32) -> f32 {
        length / D::METRE
    }

    fn from_metres(length: f32) -> f32 {
        length * D::METRE
    }

    fn from_metres_f64(length: f64) -> f64 {
        length * f64::from(D::METRE)
    }

    fn default_from_metres(length: f32) -> f64 {
        if D::IS_3D { exact(length) } else { (length * D::METRE).round().into() }
    }
}
