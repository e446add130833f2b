//! The `Simulation`, which owns every agent, alert, guard and squad, and steps them in phases.
//!
//! A tick is the phases below, in this order. The engine emits a phase's signals before it starts the
//! next, so a game's handlers run between phases and may change or free anything.
//!
//! | Phase | Call | File |
//! |---|---|---|
//! | Alerts take in what the senses found | `step_alert` | `alerts.rs` |
//! | Squads pass alarms on | `step_squads` | `squads.rs` |
//! | Dangers follow their sources, and run out | `step_dangers` | `dangers.rs` |
//! | Guards perceive, and then command their agents | `begin_guard_tick`, `perceive`, `act`, `finish_guard_tick` | `guards.rs` |
//! | Agents move their bodies | `move_agents` | `moving.rs` |

mod alerts;
mod companions;
mod dangers;
mod guard;
mod guard_control;
mod guard_view;
mod guards;
mod hits;
mod moving;
mod shifting;
mod squads;
mod state;
mod teammates;

pub use dangers::PlacedDanger;
pub use guard::{Guard, GuardChange, GuardParts};
pub use guard_view::{EyeOrders, GuardHost, OpenDoor};
pub use guards::GuardTurn;
pub use moving::MoveReports;
pub use shifting::LocalShift;
pub use squads::{NotAMember, SearchRequest, SquadHost};
pub use state::{Repeatability, Simulation};

#[cfg(test)]
mod combat_tests;
#[cfg(test)]
mod duty_tests;
#[cfg(test)]
mod evidence_tests;
#[cfg(test)]
mod fight_tests;
#[cfg(test)]
mod hiding_tests;
#[cfg(test)]
mod saving_testing;
#[cfg(test)]
mod saving_tests;
#[cfg(test)]
mod senses_testing;
#[cfg(test)]
mod shift_tests;
#[cfg(test)]
mod squad_tests;
#[cfg(test)]
mod team_tests;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
