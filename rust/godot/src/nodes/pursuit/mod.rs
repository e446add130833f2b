//! The map, what is placed on it, and the agents that use it.

mod agent_api;
mod agent_state;
mod features;
mod horde_state;
mod map_api;
mod map_positions;
mod map_state;
mod path_class;
mod platformer_agent_2d;
mod platformer_ladder_2d;
mod platformer_map_2d;
mod pursuit_agent;
mod pursuit_agent_2d;
mod pursuit_bake;
mod pursuit_door;
mod pursuit_horde;
mod pursuit_ladder;
mod pursuit_link;
mod pursuit_map;
mod pursuit_map_2d;
mod pursuit_obstacle;
mod pursuit_path;
mod pursuit_path_2d;
mod pursuit_platform;
mod pursuit_profile;
mod pursuit_road;
mod pursuit_terrain;
mod side_map_state;

pub use platformer_agent_2d::PlatformerAgent2D;
pub use platformer_map_2d::PlatformerMap2D;
pub use pursuit_agent::PursuitAgent;
pub use pursuit_agent_2d::PursuitAgent2D;
pub use pursuit_bake::PursuitBake;
pub use pursuit_door::{PursuitDoor, PursuitDoor2D};
pub use pursuit_horde::{PursuitHorde, PursuitHorde2D};
pub use pursuit_map::PursuitMap;
pub use pursuit_map_2d::PursuitMap2D;

use crate::class::EnumValue;
use crate::ffi::registration;
use pursuit_ladder::PursuitLadder;
use pursuit_link::PursuitLink;
use pursuit_path::PursuitPath;
use pursuit_path_2d::PursuitPath2D;
use pursuit_profile::PursuitProfile;
use pursuit_road::PursuitRoad;
use pursuit_terrain::PursuitTerrain;

pub fn register_pursuit() {
    registration::class_enum::<PursuitPath, pursuit_path::Status>();
    registration::class_enum::<PursuitPath, pursuit_path::LinkKind>();
    registration::read_only::<PursuitPath, EnumValue<pursuit_path::Status>>(
        "status",
        "Whether the path gets all the way.",
    );
    registration::class_enum::<PursuitProfile, pursuit_profile::LinkFlags>();
    PursuitProfile::register_properties();
    PursuitBake::register_properties();
    registration::class_enum::<PursuitMap, pursuit_map::SearchMode>();
    PursuitMap::register_properties();
    registration::class_enum::<PursuitAgent, pursuit_agent::RepathReason>();
    registration::class_enum::<PursuitAgent, pursuit_agent::Locomotion>();
    registration::class_enum::<PursuitAgent, pursuit_agent::AgentStatus>();
    PursuitAgent::register_properties();
    PursuitHorde::register_properties();
    PursuitDoor::register_properties();
    pursuit_obstacle::PursuitObstacle::register_properties();
    pursuit_platform::PursuitPlatform::register_properties();
    PursuitTerrain::register_properties();
    PursuitRoad::register_properties();
    PursuitLadder::register_properties();
    PursuitLink::register_properties();
    register_twins();
    register_side_view();
}

fn register_side_view() {
    PlatformerMap2D::register_properties();
    registration::class_enum::<PlatformerAgent2D, platformer_agent_2d::RepathReason>();
    registration::class_enum::<PlatformerAgent2D, platformer_agent_2d::Locomotion>();
    registration::class_enum::<PlatformerAgent2D, platformer_agent_2d::AgentStatus>();
    registration::class_enum::<PlatformerAgent2D, platformer_agent_2d::TurnMode>();
    PlatformerAgent2D::register_properties();
    platformer_ladder_2d::PlatformerLadder2D::register_properties();
}

fn register_twins() {
    registration::class_enum::<PursuitPath2D, pursuit_path_2d::Status>();
    registration::class_enum::<PursuitPath2D, pursuit_path_2d::LinkKind>();
    registration::read_only::<PursuitPath2D, EnumValue<pursuit_path_2d::Status>>(
        "status",
        "Whether the path gets all the way.",
    );
    registration::class_enum::<PursuitMap2D, pursuit_map_2d::SearchMode>();
    registration::class_enum::<PursuitMap2D, pursuit_map_2d::FloorSource>();
    PursuitMap2D::register_properties();
    registration::class_enum::<PursuitAgent2D, pursuit_agent_2d::RepathReason>();
    registration::class_enum::<PursuitAgent2D, pursuit_agent_2d::Locomotion>();
    registration::class_enum::<PursuitAgent2D, pursuit_agent_2d::AgentStatus>();
    registration::class_enum::<PursuitAgent2D, pursuit_agent_2d::TurnMode>();
    registration::class_enum::<PursuitHorde2D, pursuit_horde::TurnMode>();
    PursuitAgent2D::register_properties();
    PursuitHorde2D::register_properties();
    PursuitDoor2D::register_properties();
    pursuit_obstacle::PursuitObstacle2D::register_properties();
    pursuit_platform::PursuitPlatform2D::register_properties();
    pursuit_terrain::PursuitTerrain2D::register_properties();
    pursuit_link::PursuitLink2D::register_properties();
}
