//! Finds the lights of a world, and adds them up at a point.

mod canvas;
mod environment;
mod occluders;
mod proximity;
mod spatial;
mod subject;
mod surface;

pub use canvas::CanvasLights;
pub use spatial::SpatialLights;
pub use subject::{Lights, ShadowSource, Subject};
