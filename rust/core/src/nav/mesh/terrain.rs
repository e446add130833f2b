//! Terrains, which Detour calls area types, and the reference-counted table of those that a mesh has.

use super::patches::Patches;
use super::zone::{DoorAccess, ZoneId, ZoneRole};
use crate::base::NodeId;
use crate::collision::Aabb;
use rustc_hash::FxHashMap;
use slab::Slab;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    /// The name that profiles know the terrain by. It is empty for plain ground.
    pub kind: Arc<str>,
    /// The cost of a metre.
    pub travel: f32,
    /// The cost in metres of stepping in from another kind.
    pub entry: f32,
}

impl Default for Terrain {
    fn default() -> Self {
        Self { kind: "".into(), travel: 1.0, entry: 0.0 }
    }
}

/// Terrain numbers from this one on are a zone's.
const FIRST_ZONE: u16 = 0x8000;

/// What the terrain numbers of zones stand for.
#[derive(Clone, Default)]
pub(in crate::nav) struct ZoneTerrains {
    /// Each zone, the terrain under it, and how many regions have the two.
    slots: Slab<(ZoneId, u16, u32)>,
    numbers: FxHashMap<(ZoneId, u16), u16>,
    doors: FxHashMap<NodeId, DoorAccess>,
}

impl ZoneTerrains {
    #[inline]
    pub fn zone(&self, terrain: u16) -> Option<ZoneId> {
        Some(self.slots[terrain.checked_sub(FIRST_ZONE)? as usize].0)
    }

    pub fn is_shaft(&self, terrain: u16) -> bool {
        self.zone(terrain).is_some_and(|zone| zone.role == ZoneRole::Shaft)
    }

    /// Returns the terrain under a zone. A terrain that is no zone's is returned as it is.
    #[inline]
    pub fn ground(&self, terrain: u16) -> u16 {
        terrain.checked_sub(FIRST_ZONE).map_or(terrain, |slot| self.slots[slot as usize].1)
    }

    /// The door whose threshold lies between two terrains, and whether the first is its front.
    pub fn threshold(&self, from: u16, to: u16) -> Option<(NodeId, bool, &DoorAccess)> {
        let from = self.zone(from)?;
        let to = self.zone(to)?;
        let ZoneRole::Doorway { is_front } = from.role else { return None };
        let other_half = ZoneId { role: ZoneRole::Doorway { is_front: !is_front }, ..from };
        Some((from.node, is_front, self.doors.get(&from.node).filter(|_| to == other_half)?))
    }

    pub fn has_doors(&self) -> bool {
        !self.doors.is_empty()
    }
}

/// The terrains of a mesh, each with the number of regions that have it. Plain ground is always first.
pub(in crate::nav) struct Terrains {
    kinds: Vec<(Terrain, u32)>,
    /// Where each terrain has lain since it was last unused. Plain ground is left out.
    patches: Vec<Patches>,
    /// The zones' terrains. Each `Costs` shares them, so that making one takes no longer in a level with many
    /// doors.
    zones: Arc<ZoneTerrains>,
}

impl Default for Terrains {
    fn default() -> Self {
        Self { kinds: vec![(Terrain::default(), 1)], patches: Vec::new(), zones: Arc::default() }
    }
}

impl Terrains {
    pub fn acquire(&mut self, terrain: &Terrain, zone: Option<ZoneId>) -> u16 {
        let kinds = &mut self.kinds;
        let known = kinds.iter().position(|(other, _)| other == terrain);
        let index = known
            .or_else(|| kinds.iter().position(|&(_, users)| users == 0))
            .unwrap_or_else(|| {
                kinds.push((terrain.clone(), 0));
                kinds.len() - 1
            });
        self.patches.resize_with(kinds.len(), Patches::default);
        if kinds[index].1 == 0 {
            self.patches[index] = Patches::default();
        }
        kinds[index] = (terrain.clone(), kinds[index].1 + 1);
        let ground = index as u16;
        let Some(zone) = zone.filter(|_| self.zones.slots.len() < FIRST_ZONE.into()) else {
            return ground;
        };
        let ZoneTerrains { slots, numbers, .. } = Arc::make_mut(&mut self.zones);
        let slot = *numbers
            .entry((zone, ground))
            .or_insert_with(|| slots.insert((zone, ground, 0)) as u16);
        slots[slot as usize].2 += 1;
        FIRST_ZONE + slot
    }

    /// Notes where some of an acquired terrain lies.
    pub fn cover(&mut self, index: u16, bounds: &Aabb) {
        let ground = self.zones.ground(index) as usize;
        if ground > 0
            && let Some(patches) = self.patches.get_mut(ground)
        {
            patches.cover(bounds);
        }
    }

    pub fn patches(&self, index: usize) -> &Patches {
        &self.patches[index]
    }

    pub fn release(&mut self, index: u16) {
        self.kinds[self.zones.ground(index) as usize].1 -= 1;
        if let Some(slot) = index.checked_sub(FIRST_ZONE).map(usize::from) {
            let ZoneTerrains { slots, numbers, .. } = Arc::make_mut(&mut self.zones);
            slots[slot].2 -= 1;
            if let (zone, ground, 0) = slots[slot] {
                slots.remove(slot);
                numbers.remove(&(zone, ground));
            }
        }
    }

    /// Sets or removes what it takes to pass a door. Returns whether that has changed.
    pub fn set_door_access(&mut self, door: NodeId, access: Option<DoorAccess>) -> bool {
        let differs = self.zones.doors.get(&door) != access.as_ref();
        if differs {
            let doors = &mut Arc::make_mut(&mut self.zones).doors;
            doors.remove(&door);
            doors.extend(access.map(|access| (door, access)));
        }
        differs
    }

    pub fn zones(&self) -> &Arc<ZoneTerrains> {
        &self.zones
    }

    pub fn get(&self, index: u16) -> &Terrain {
        &self.kinds[self.zones.ground(index) as usize].0
    }

    /// Lists the terrains in the order of their numbers, each with whether any tile has it. Zones are left
    /// out.
    pub fn iter(&self) -> impl Iterator<Item = (&Terrain, bool)> {
        self.kinds.iter().map(|(terrain, users)| (terrain, *users > 0))
    }
}
