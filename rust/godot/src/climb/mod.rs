//! Ledges and vines.

mod ledge_detector;
mod ledge_finder;
mod ledge_hit;
mod prober;
mod vine_climber;
mod vine_state;

use crate::class::registration;
use ledge_detector::LedgeDetector;
use vine_climber::VineClimber;

pub fn register() {
    registration::class_enum::<LedgeDetector, ledge_detector::Rejection>();
    LedgeDetector::register_properties();
    registration::class_enum::<VineClimber, vine_climber::Limb>();
    VineClimber::register_properties();
}
