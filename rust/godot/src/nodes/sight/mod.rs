//! The sight nodes.

mod api;
mod cone_display;
mod drawing;
mod fov_detector;
mod fov_detector_2d;
mod fov_display;
mod lifecycle;
mod persistence;
mod sight_accelerator;
mod warnings;

pub use cone_display::{has_headless_cones, set_headless_cones};
pub use fov_detector::FovDetector;
pub use fov_detector_2d::FovDetector2D;

use sight_accelerator::SightAccelerator;

pub fn register_sight() {
    FovDetector::register_properties();
    FovDetector2D::register_properties();
    SightAccelerator::register_properties();
}
