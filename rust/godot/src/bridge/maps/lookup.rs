//! Finds the map that a node is to use.

use crate::bridge::simulation::simulation;
use crate::bridge::space::Space;
use crate::class::{ancestor_ids, instance_id};
use crate::scene::Dimension;
use godot::prelude::*;
use prowl_core::agent::locomotion::{MapKind, MapRef, MapUser};
use prowl_core::base::NodeId;

/// The node of the map that has been `chosen` if that still exists, or else of the one in a world that is nearest
/// to `user` in the tree.
pub fn find_map<D: Dimension>(
    kind: MapKind,
    chosen: Option<NodeId>,
    world: Rid,
    user: &Node,
) -> Option<NodeId> {
    let chosen = chosen.filter(|&map| instance_id(map).lookup_validity());
    let own = Space::<D>::find(world).map(|space| space.key);
    let user = || MapUser { ancestors: ancestor_ids(user), ..MapUser::default() };
    Some(MapRef::find(&simulation().spaces, kind, chosen, own, user)?.node)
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
