//! Suspicion and squads.

mod alert_squad;
mod alert_state;
mod alert_system;
mod squad_state;

pub use alert_squad::AlertSquad;
pub use alert_system::AlertSystem;

use crate::class::EnumValue;
use crate::ffi::registration;

pub fn register_alert() {
    AlertSquad::register_properties();
    registration::class_enum::<AlertSystem, alert_system::AlertState>();
    AlertSystem::register_properties();
    registration::read_only::<AlertSystem, EnumValue<alert_system::AlertState>>(
        "current_state",
        "`ALERT` at the threshold, `SUSPICIOUS` above 0, otherwise `UNAWARE`. Read-only.",
    );
}
