use super::map_api::map_api;
use super::pursuit_path::PursuitPath;
use crate::bridge::maps::MapNode;
use crate::class::Shared;
use crate::class::rules::LAYERS_3D;
use crate::nodes::node_class;
use crate::scene::ThreeD;
use godot::prelude::*;

/// A navmesh that bakes itself from the level's colliders and follows every change to them.
///
/// Add one to a 3D level and give each enemy a `PursuitAgent`. It needs no saved bake. Set
/// `bubble_radius` for a world too large to bake whole, and the link limits to let agents jump, drop
/// and climb.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct PursuitMap {
    state: Shared<MapNode<ThreeD>>,
    base: Base<Node3D>,
}

map_api!(PursuitMap, ThreeD, Vector3, PackedVector3Array, PursuitPath, aabb: Aabb);

properties! { PursuitMap;
    "" {
        /// The layers of the static and animatable bodies that it is baked from.
        collision_mask: u32 = LAYERS_3D;
        /// Above 0, tiles exist only this near an agent: baked ahead and dropped behind. At 0 the
        /// whole level is baked.
        bubble_radius: f64 = Within::positive(200.0, "m");
        /// Only the ground in this box, in the map's own space, is baked. Empty is everything.
        bake_bounds: Aabb = Finite;
        /// A saved bake. Each tile whose colliders and settings still match is taken from it, and the rest are baked.
        baked_data(custom): Option<Gd<PursuitBake>> = Any;
        /// How paths are searched for. `FORWARD` is the faster, and finds slightly shorter ones.
        search_mode(custom): EnumValue<SearchMode> = Named;
    }
    "Agent" {
        /// How far its own mesh keeps from walls and rims. Agents of other sizes get meshes of their own.
        agent_radius: f64 = Within::positive(2.0, "m");
        /// The least headroom.
        agent_height: f64 = Within::positive(4.0, "m");
        /// The highest step that is walked.
        max_step: f64 = Within::positive(1.0, "m");
        /// The steepest ground that is walked.
        max_slope: f64 = Within::new(0.0, 89.0, "°");
    }
    "Generated Links" {
        /// Above 0, gaps up to this wide, from rim to rim, get jump links.
        max_jump_distance: f64 = Within::positive(10.0, "m");
        /// How much higher than its start a generated jump may land.
        max_jump_height: f64 = Within::positive(5.0, "m");
        /// Above 0, rims up to this high get one-way drop links.
        max_drop_height: f64 = Within::positive(10.0, "m");
        /// Above 0, ledges up to this high get climb links.
        max_climb_height: f64 = Within::positive(5.0, "m");
    }
    "Cover" {
        /// Of the layers in `collision_mask`, those that block sight and shots. Leave out glass and railings.
        cover_mask: u32 = LAYERS_3D;
        /// How much of an agent cover has to hide, from the ground up: about 1 m for one that crouches. 0 is
        /// `agent_height`.
        cover_height: f64 = Within::positive(4.0, "m");
    }
    "Cells" {
        /// The width of a voxel. Smaller follows the level more closely and bakes more slowly.
        cell_size: f64 = Within::positive(1.0, "m");
        /// The height of a voxel.
        cell_height: f64 = Within::positive(0.5, "m");
        /// The side of the squares that are baked at a time: from 8 to 512 cells.
        tile_size: f64 = Within::positive(64.0, "m");
    }
    "Debug" {
        /// Draws the mesh, coloured by terrain, with links, roads and bubbles; in the editor too.
        show_debug: bool = Any;
    }
}
node_class!(PursuitMap<MapNode<ThreeD>>: Node3D, Node3DNotification);
