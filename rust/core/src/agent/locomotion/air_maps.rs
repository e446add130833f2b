//! The air maps that a level's map keeps for its fliers and swimmers: one for each size, medium and mask in use.

use super::mesh_sizes::MeshLease;
use crate::base::{NodeId, tuning};
use crate::nav::air::{AirSettings, AirWorld};

tuning! {
    /// When fliers of different sizes share an air map.
    SHARING: AirSharingTuning {
        /// How much larger than a flier its map may be. With more, a gap of four radii could be missed.
        ratio: f32 = 1.03,
        /// The same, once a level's map has `exact_maps` air maps.
        wide_ratio: f32 = 1.26,
        exact_maps: usize = 6,
        /// Metres: the least and the greatest radius that the air is mapped for.
        radii: [f32; 2] = [0.02, 1000.0],
    }
}

slotmap::new_key_type! {
    pub struct AirKey;
}

pub struct AirListing {
    /// The node of the level's map.
    pub node: NodeId,
    pub world: AirWorld,
    lease: MeshLease,
    /// Seconds since the last user has gone.
    unused_for: f32,
}

#[derive(Default)]
pub struct AirMaps(slotmap::SlotMap<AirKey, AirListing>);

impl std::ops::Deref for AirMaps {
    type Target = slotmap::SlotMap<AirKey, AirListing>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::ops::DerefMut for AirMaps {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl AirMaps {
    /// The air maps of one level's map.
    pub fn of(&self, node: NodeId) -> impl Iterator<Item = &AirWorld> {
        self.values().filter(move |listing| listing.node == node).map(|listing| &listing.world)
    }

    /// The air map for a flier, which is added if need be.
    pub(super) fn lease(&mut self, node: NodeId, wanted: AirSettings) -> (AirKey, MeshLease) {
        let radius = wanted.radius.clamp(SHARING.radii[0], SHARING.radii[1]);
        let has_many = self.of(node).count() >= SHARING.exact_maps;
        let ratio = if has_many { SHARING.wide_ratio } else { SHARING.ratio };
        let suits = |(_, listing): &(AirKey, &AirListing)| {
            let own = listing.world.map.settings;
            listing.node == node
                && own == AirSettings { radius: own.radius, ..wanted }
                && (radius * 0.999..=radius * ratio).contains(&own.radius)
        };
        let best = self
            .iter()
            .filter(suits)
            .min_by_key(|(_, listing)| listing.world.map.settings.radius.to_bits());
        let key = best.map(|(key, _)| key).unwrap_or_else(|| {
            // Rounding up to a power of the ratio keeps the maps few, whatever sizes come.
            let radius = if has_many { ratio.powf(radius.log(ratio).ceil()) } else { radius };
            let world = AirWorld::new(AirSettings { radius, ..wanted });
            self.insert(AirListing { node, world, lease: MeshLease::default(), unused_for: 0.0 })
        });
        (key, self[key].lease.clone())
    }

    /// Lets time pass for one map's air maps, and drops those that have long been without a user.
    pub(super) fn drop_unused(&mut self, node: NodeId, delta: f32) {
        self.retain(|_, listing| {
            listing.node != node || !listing.lease.has_lapsed(&mut listing.unused_for, delta)
        });
    }
}
