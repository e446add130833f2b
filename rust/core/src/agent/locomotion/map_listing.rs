//! What a space knows of each of its maps, by which an agent chooses among them.

use super::air_maps::AirKey;
use super::mesh_sizes::MeshSizes;
use crate::base::NodeId;
use crate::nav::bake::Cuboid;
use crate::nav::mesh::AgentSize;
use crate::nav::world::MapKey;
use glam::Vec3;
use std::cmp::Reverse;

slotmap::new_key_type! {
    pub struct SideMapKey;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MapKind {
    Mesh,
    Side,
}

/// One of a space's maps, for one size of agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MapId {
    Mesh(MapKey),
    Side(SideMapKey),
    Air(AirKey),
}

impl MapId {
    /// `None` unless the map is a navmesh.
    pub fn mesh_key(self) -> Option<MapKey> {
        if let Self::Mesh(key) = self { Some(key) } else { None }
    }
}

/// Someone who looks for a map.
#[derive(Default)]
pub struct MapUser {
    /// The user's ancestors, nearest first.
    pub ancestors: Vec<NodeId>,
    pub place: Option<Vec3>,
    pub size: AgentSize,
}

pub struct MapListing {
    pub node: NodeId,
    pub kind: MapKind,
    /// The layers that the map is made from.
    pub mask: u32,
    /// The node's ancestors, nearest first.
    pub ancestors: Vec<NodeId>,
    /// The box that the map covers. `None` is everything.
    pub bounds: Option<Cuboid>,
    pub sizes: MeshSizes<MapId>,
}

impl MapListing {
    pub(super) fn new(node: NodeId, kind: MapKind, own: MapId) -> Self {
        Self {
            node,
            kind,
            mask: u32::MAX,
            ancestors: Vec::new(),
            bounds: None,
            sizes: MeshSizes::new(own),
        }
    }

    /// How well the map suits a user. The least is the best: one that covers the user, then one that is near
    /// it in the tree, and then one that needs no extra mesh.
    pub(super) fn rank_for(&self, user: &MapUser) -> impl Ord + use<> {
        let size = user.size.or(self.sizes.usual.size);
        let covers = self.bounds.zip(user.place).is_none_or(|(bounds, place)| {
            // A floor often lies on the box's underside, and feet a little under that.
            bounds.contains(place) || bounds.contains(place + Vec3::Y * size.height / 2.0)
        });
        let lineage = [self.node].into_iter().chain(self.ancestors.iter().copied());
        let shared = lineage.filter(|node| user.ancestors.contains(node)).count();
        (!covers, Reverse(shared), self.ancestors.len(), !self.sizes.usual.suits(size))
    }
}
