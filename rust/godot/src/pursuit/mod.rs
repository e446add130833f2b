//! The navmesh, what is placed on it, and the agents that use it.

mod agent;
mod agent_links;
mod agent_steering;
mod features;
mod map;
mod map_baking;
mod map_drawing;
mod pursuit_agent;
mod pursuit_ladder;
mod pursuit_link;
mod pursuit_map;
mod pursuit_path;
mod pursuit_profile;
mod pursuit_road;
mod pursuit_terrain;
mod walking;

pub use agent::{Agent, agent_on};
pub use agent_steering::Order;
pub use walking::{walk_to_ground, walking_distance};

use crate::class::{EnumValue, registration};
use pursuit_agent::PursuitAgent;
use pursuit_map::PursuitMap;
use pursuit_path::{PursuitPath, Status};
use pursuit_profile::PursuitProfile;

pub fn register() {
    registration::class_enum::<PursuitPath, Status>();
    registration::class_enum::<PursuitPath, pursuit_path::LinkKind>();
    registration::read_only::<PursuitPath, EnumValue<Status>>(
        "status",
        "Whether the path gets all the way.",
    );
    registration::class_enum::<PursuitProfile, pursuit_profile::LinkFlags>();
    PursuitProfile::register_properties();
    registration::class_enum::<PursuitMap, pursuit_map::SearchMode>();
    PursuitMap::register_properties();
    registration::class_enum::<PursuitAgent, pursuit_agent::RepathReason>();
    PursuitAgent::register_properties();
    pursuit_terrain::PursuitTerrain::register_properties();
    pursuit_road::PursuitRoad::register_properties();
    pursuit_ladder::PursuitLadder::register_properties();
    pursuit_link::PursuitLink::register_properties();
}

pub fn persistent(node: prowl_core::NodeId) -> Option<std::rc::Rc<dyn crate::save::Persists>> {
    Some(crate::engine::node_from::<PursuitAgent>(node)?.bind().state.clone())
}
