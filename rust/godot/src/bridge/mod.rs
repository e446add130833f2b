//! Joins the engine to core: reads the scene, steps the simulation, and emits the signals. It has no rules.
//!
//! Each file here has the state of one kind of node, and that kind's part in a tick. `tick` calls those
//! parts in order. A module uses only those that are declared before it.

mod simulation;

mod slot;
mod space;
mod tasks;

mod debug;
mod profile;

pub mod fixtures;

pub mod maps;

pub mod agents;
pub mod hordes;

mod walls;

pub mod sight;

mod alerts;

mod hearing;
mod hiding;
mod squads;

pub mod guards;

mod origin_shift;
mod props;

mod tick;

pub use alerts::AlertNode;
pub use debug::{is_shown, shown_nodes};
pub use hearing::{HearingSpace, ListenerNode, make_noise};
pub use hiding::HidingSpotNode;
pub use origin_shift::note_loaded;
pub use profile::{HeldProfile, ProfileState};
pub use simulation::simulation;
pub use space::{Space, SpaceHandle};
pub use squads::{SquadNode, SquadSenses};
pub use tasks::{Phase, Task, TaskHandle};
pub use tick::{start_ticking, stop_ticking};
