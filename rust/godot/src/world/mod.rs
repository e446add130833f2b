//! Owns the state of every Prowl node in the tree and of core, and runs the tick.

mod alerts;
mod appearance;
mod concealment;
mod evidence;
pub mod fixtures;
pub mod guards;
mod hearing;
mod hiding;
pub mod hordes;
pub mod maps;
pub mod movers;
mod origin_shift;
mod profile;
mod root;
pub mod side_maps;
pub mod sight;
mod space;
mod squads;
mod tasks;
mod teams;

pub use alerts::AlertNode;
pub use appearance::{AppearanceNode, apply_appearance, team_number};
pub use concealment::ConcealmentNode;
pub use hearing::{ListenerNode, make_noise};
pub use hiding::HidingSpotNode;
pub use profile::{Profile, costs_for, query_filter_for};
pub use root::{PerDimension, Repeatability, World, WorldDimension, world};
pub use space::{Handle, Space, held_or_new};
pub use squads::{Roster, SquadNode, alert_on};
pub use tasks::{Phase, Task, TaskHandle};
