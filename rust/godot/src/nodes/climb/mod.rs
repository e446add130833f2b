//! The climbing classes, which find ledges and move a character along ledges and vines.

mod hold;
mod ledge_api;
mod ledge_detector;
mod ledge_detector_2d;
mod ledge_finder;
mod ledge_hit;
mod ledge_hit_2d;
mod prober;
mod shimmy;
mod side_prober;
mod vine_climber;
mod vine_state;

pub use ledge_detector::LedgeDetector;
pub use ledge_detector_2d::LedgeDetector2D;
pub use vine_climber::VineClimber;

use crate::ffi::registration;

pub fn register_climb() {
    registration::class_enum::<LedgeDetector, ledge_detector::Rejection>();
    LedgeDetector::register_properties();
    registration::class_enum::<LedgeDetector2D, ledge_detector_2d::Rejection>();
    LedgeDetector2D::register_properties();
    registration::class_enum::<VineClimber, vine_climber::Limb>();
    VineClimber::register_properties();
}
