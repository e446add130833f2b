//! All the worlds that have a Prowl node in them, and which map an agent takes.

use super::space::{MapId, MapKind, Space};
use crate::base::NodeId;

slotmap::new_key_type! {
    pub struct SpaceKey;
}

pub type Spaces = slotmap::SlotMap<SpaceKey, Space>;

/// A map in any space. A game may give an agent a map of another world than its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapRef {
    pub space: SpaceKey,
    pub node: NodeId,
    pub map: MapId,
}

impl MapRef {
    /// The map that the game has `chosen`, or else the first of that kind in one's `own` space.
    pub fn find(
        spaces: &Spaces,
        kind: MapKind,
        chosen: Option<NodeId>,
        own: Option<SpaceKey>,
    ) -> Option<Self> {
        let candidates = spaces.iter().filter(|&(key, _)| chosen.is_some() || Some(key) == own);
        let mut maps = candidates.flat_map(|(space, within)| {
            within.maps(kind).map(move |(node, map)| Self { space, node, map })
        });
        maps.find(|map| chosen.is_none_or(|chosen| chosen == map.node))
    }
}
