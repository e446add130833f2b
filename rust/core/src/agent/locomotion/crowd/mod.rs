//! Walking on a navmesh, as Detour's crowd does it: each agent's path corridor, steering, avoidance,
//! links and queues, advanced together in passes.

mod agent;
mod agents;
mod avoidance;
mod boarding;
mod body;
mod corridor;
mod crossing;
mod crowding;
mod escape;
mod lookahead;
mod margin;
mod mesh_route;
mod monitor;
mod motions;
mod move_results;
mod obstacles;
mod passes;
mod props;
mod push;
mod recovery;
mod request;
mod riders;
mod right_of_way;
mod steering;
mod turns;
mod walker;
mod walls;

pub use agent::CrowdKey;
pub use agents::Crowd;
pub use obstacles::ObstacleInput;
pub use passes::CrowdWorld;
pub use props::{PropFilter, PropSource, PropState, Props};
pub use request::{CrowdInput, CrowdOutput, CrowdSettings, LinkHandling};

#[cfg(test)]
mod avoidance_tests;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
