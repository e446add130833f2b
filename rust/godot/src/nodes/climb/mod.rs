//! Ledges and vines.

mod hold;
mod ledge_detector;
mod ledge_finder;
mod ledge_hit;
mod prober;
mod shimmy;
mod vine_climber;
mod vine_state;

pub use ledge_detector::LedgeDetector;
pub use vine_climber::VineClimber;

use crate::ffi::registration;

pub fn register_climb() {
    registration::class_enum::<LedgeDetector, ledge_detector::Rejection>();
    LedgeDetector::register_properties();
    registration::class_enum::<VineClimber, vine_climber::Limb>();
    VineClimber::register_properties();
}
