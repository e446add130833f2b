//! What guards make of what they sense: suspicion, alarms and searching.

mod alert;
mod squad;
mod squad_search;
mod suspicion;

pub use alert::{Alert, AlertSettings, Perceived};
pub use squad::{Alarm, Member, Squad, SquadScene, SquadSettings};
pub use squad_search::{SearchScale, SquadSearch};
pub use suspicion::{AlertChange, AlertRates, AlertState, Suspicion};

#[cfg(test)]
mod chase_tests;
#[cfg(test)]
mod squad_tests;
#[cfg(test)]
mod suspicion_tests;
