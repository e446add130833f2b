//! The modes of a guard, each a type of its own that implements `GuardMode`.
//!
//! To add one, write its file, list it in `Mode`, `State` and `with_mode!`, give it a row in the
//! transition table in `reactions`, and a stored form in `save/guard.rs`.

mod combat;
mod flee;
mod follow;
mod go_home;
mod inactive;
mod investigate;
mod look;
mod mode;
mod patrol;
mod search;
mod state;

pub use mode::Mode;

pub(crate) use combat::{Combat, CombatStage};
pub(crate) use flee::{Flee, FleeStage};
pub(crate) use follow::{Follow, FollowStage};
pub(crate) use investigate::{Investigate, InvestigateStage};
pub(crate) use mode::{GuardMode, Staged, Transition};
pub(crate) use patrol::{Patrol, PatrolStage};
pub(crate) use search::{Search, SearchStage};
pub(crate) use state::{State, with_mode};
