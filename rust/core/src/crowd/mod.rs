//! Agents: each one's corridor, steering, avoidance and links, advanced together in passes.

mod agent;
mod agents;
mod arrival;
mod avoidance;
mod corridor;
mod crossing;
mod order;
mod passes;
mod sidestep;
mod spiral;

pub use agent::AgentKey;
pub use agents::Crowd;
pub use arrival::{ARRIVAL_HEIGHT, Arrival, is_within, turn_toward};
pub use corridor::RepathReason;
pub use order::{
    AgentEvent, AgentInput, AgentMotion, AgentSettings, CrowdOutput, LinkHandling, Order,
};
pub use spiral::Spiral;

#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
