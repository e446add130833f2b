//! What guards make of what they sense: suspicion, alarms, searching, and the mind that acts on them.

mod alert;
mod attack_tokens;
mod blackboard;
mod bounding;
mod detection;
pub mod guard;
mod occupancy_map;
mod squad;
mod squad_search;
mod suspects;
mod suspicion;
mod threats;

pub use alert::{Alert, AlertSettings, News, SightStimulus, Source, default_noise_weight};
pub use blackboard::Blackboard;
pub use detection::Detection;
pub use occupancy_map::{FieldOfView, OccupancyMap};
pub use squad::{Alarm, Member, Squad, SquadEvents, SquadScene, SquadSettings};
pub use squad_search::{SearchGround, SquadSearch};
pub use suspicion::{AlertChange, AlertRates, AlertState, Suspicion};

pub(crate) use attack_tokens::{AttackToken, AttackTokens};
pub(crate) use bounding::IncomingFire;
pub(crate) use occupancy_map::{Cell, SearchGoal};
pub(crate) use squad::Call;
pub(crate) use suspects::Suspects;
pub(crate) use threats::{Attacker, Threats};

#[cfg(test)]
mod chase_tests;
#[cfg(test)]
mod squad_tests;
#[cfg(test)]
mod suspicion_tests;
