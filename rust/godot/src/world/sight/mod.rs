//! What detectors look at and for, and the pass that runs all of a space's together.

mod acceleration;
mod candidates;
mod detector;
mod explanations;
mod helpers;
mod lookout;
mod pass;
mod settings;
mod signals;
mod targets;

pub use acceleration::Acceleration;
pub use detector::{DetectorNode, HeldNode};
pub use helpers::Helpers;
pub use lookout::Lookout;
pub use pass::SightScene;
pub use settings::DetectorSettings;
