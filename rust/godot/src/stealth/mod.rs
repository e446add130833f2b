//! Light, concealment and hearing.

mod concealment;
mod hearing;
mod hearing_detector;
mod lights;
mod perception_target;

pub use concealment::Veils;
pub use hearing::make_noise;
pub use hearing_detector::listener_of;
pub use perception_target::{dress_target, team_number};

pub fn register() {
    concealment::ConcealmentVolume::register_properties();
    concealment::ConcealmentVolume2D::register_properties();
    hearing_detector::HearingDetector::register_properties();
    hearing_detector::HearingDetector2D::register_properties();
    perception_target::PerceptionTarget::register_properties();
}
