//! All the worlds that have a Prowl node in them, and which map an agent takes.

use super::map_listing::{MapId, MapKind, MapUser};
use super::space::Space;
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
    /// The own mesh of the map that the game has `chosen`, or else of the one in its `own` space that suits a
    /// user best. `user` is asked for only if there are several.
    pub fn find(
        spaces: &Spaces,
        kind: MapKind,
        chosen: Option<NodeId>,
        own: Option<SpaceKey>,
        user: impl FnOnce() -> MapUser,
    ) -> Option<Self> {
        let candidates = spaces.iter().filter(|&(key, _)| chosen.is_some() || Some(key) == own);
        let mut maps = candidates
            .flat_map(|(space, within)| within.maps(kind).map(move |map| (space, map)))
            .filter(|(_, map)| chosen.is_none_or(|chosen| chosen == map.node));
        let (space, map) = if maps.clone().nth(1).is_none() {
            maps.next()?
        } else {
            let user = user();
            maps.min_by_key(|(_, map)| map.rank_for(&user))?
        };
        Some(Self { space, node: map.node, map: map.sizes.own })
    }
}
