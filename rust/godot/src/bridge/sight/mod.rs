//! What detectors look at and for, and the pass that runs all of a space's together.

mod acceleration;
mod appearance;
mod candidates;
mod concealment;
mod detector;
mod explanations;
mod hidden;
mod pass;
mod settings;
mod signals;
mod targets;
mod teams;

pub use acceleration::{Acceleration, EngineRaysOnly};
pub use appearance::{AppearanceNode, team_among, team_number};
pub use concealment::ConcealmentNode;
pub use detector::{DetectorNode, HeldNode, update_allies};
pub use hidden::hidden_targets;
pub use pass::{SightScene, SightSpace};
pub use settings::DetectorSettings;
pub use teams::{team_members, team_roster};
