//! Finds the map that a node is to use.

use crate::bridge::simulation::simulation;
use crate::bridge::space::Space;
use crate::class::instance_id;
use crate::scene::Dimension;
use godot::prelude::*;
use prowl_core::agent::locomotion::{MapKind, MapRef};
use prowl_core::base::NodeId;

/// The node of the map that has been `chosen` if that still exists, or else of the first of a kind in a world.
pub fn find_map<D: Dimension>(kind: MapKind, chosen: Option<NodeId>, world: Rid) -> Option<NodeId> {
    let chosen = chosen.filter(|&map| instance_id(map).lookup_validity());
    let own = Space::<D>::find(world).map(|space| space.key);
    Some(MapRef::find(&simulation().spaces, kind, chosen, own)?.node)
}

/// What to tell a user whose world lacks a kind of map.
pub fn missing_map_advice<D: Dimension>(kind: MapKind) -> String {
    let class = match kind {
        MapKind::Side => "PlatformerMap2D",
        MapKind::Mesh if D::IS_3D => "PursuitMap",
        MapKind::Mesh => "PursuitMap2D",
    };
    format!("There is no {class} in its world. Add one to the level.")
}
