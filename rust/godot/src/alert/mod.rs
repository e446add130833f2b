//! Suspicion.

mod alert_system;
mod state;

use crate::class::{EnumValue, registration};
use alert_system::{AlertState, AlertSystem};

pub fn register() {
    registration::class_enum::<AlertSystem, AlertState>();
    AlertSystem::register_properties();
    registration::read_only::<AlertSystem, EnumValue<AlertState>>(
        "current_state",
        "`ALERT` at the threshold, `SUSPICIOUS` above 0, otherwise `UNAWARE`. Read-only.",
    );
}
