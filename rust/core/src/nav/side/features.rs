//! A side map's copy of the ladders, links, doors and platforms that a game has placed.

use super::moving_platform::MovingPlatform;
use crate::base::{NodeId, OrderedMap};
use crate::nav::world::{Door, Feature, Features};

#[derive(Default)]
pub(crate) struct PlacedFeatures {
    /// The placed features, whose lengths are metres.
    pub features: Features,
    pub moving_platforms: OrderedMap<NodeId, MovingPlatform>,
}

impl PlacedFeatures {
    pub fn door(&self, node: NodeId) -> Option<&Door> {
        self.features.get(&node)?.as_door()
    }

    /// How many agents may use a ladder, link or platform at once. 0 is any number.
    pub fn capacity(&self, node: NodeId) -> usize {
        match self.features.get(&node) {
            Some(Feature::Ladder { capacity, .. } | Feature::Links { capacity, .. }) => *capacity,
            _ => self
                .moving_platforms
                .get(&node)
                .map_or(0, |moving_platform| moving_platform.capacity),
        }
    }
}
