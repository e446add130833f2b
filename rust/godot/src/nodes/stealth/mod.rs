//! Concealment, hearing, and how visible a target is.

mod concealment;
mod hearing_detector;
mod perception_target;

pub use hearing_detector::{HearingDetector, HearingDetector2D, report_noises_to};
pub use perception_target::PerceptionTarget;

use concealment::{ConcealmentVolume, ConcealmentVolume2D};

pub fn register_stealth() {
    ConcealmentVolume::register_properties();
    ConcealmentVolume2D::register_properties();
    HearingDetector::register_properties();
    HearingDetector2D::register_properties();
    crate::ffi::registration::class_enum::<PerceptionTarget, perception_target::ShadowSource>();
    PerceptionTarget::register_properties();
}
