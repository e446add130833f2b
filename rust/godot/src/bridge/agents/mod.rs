//! Pursuit agents, platformer agents and flank tactics. All three are one `Agent` in core.

mod agent;
mod faults;
mod properties;
mod signals;

pub use agent::AgentNode;
pub use faults::grounded_warning;
pub use signals::move_agents;
