//! What guards make of what they sense: suspicion, alarms, searching, and the mind that acts on them.

mod alert;
pub mod guard;
mod search_map;
mod squad;
mod squad_search;
mod suspects;
mod suspicion;
mod watch;

pub use alert::{Alert, AlertSettings, SightStimulus};
pub use search_map::{Outlook, SearchMap};
pub use squad::{Alarm, Member, Squad, SquadEvents, SquadScene, SquadSettings};
pub use squad_search::{SearchScale, SquadSearch};
pub use suspicion::{AlertChange, AlertRates, AlertState, Suspicion};
pub use watch::Watch;

#[cfg(test)]
mod chase_tests;
#[cfg(test)]
mod squad_tests;
#[cfg(test)]
mod suspicion_tests;
