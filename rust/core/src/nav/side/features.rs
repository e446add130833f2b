//! A side map's copy of the ladders, links, doors and platforms that a game has placed.

use super::moving_platform::MovingPlatform;
use super::to_pixels;
use crate::base::{NodeId, OrderedMap};
use crate::nav::bake::Ladder;
use crate::nav::world::{Door, Feature, Features};
use glam::Vec2;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct PlacedFeatures {
    /// The placed features, whose lengths are metres. Ladders that meet are one here, and an obstacle that is
    /// somebody's goal is left out.
    pub features: Features,
    /// The features as the game has placed them, and the obstacles that were left out.
    pub source: (Features, Vec<NodeId>),
    pub terrain_kinds: Vec<Arc<str>>,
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

/// Makes one ladder of each chain whose ends are within `slack` of each other. It has the lowest one's node.
pub(crate) fn join_ladders(features: &mut Features, slack: Vec2) {
    let upright = |(&node, feature): (&NodeId, &Feature)| match *feature {
        Feature::Ladder { ladder: Ladder { foot, tip }, .. } if foot.z < tip.z => {
            Some((node, Ladder { foot: tip, tip: foot }))
        }
        Feature::Ladder { ladder, .. } => Some((node, ladder)),
        _ => None,
    };
    let mut ladders = Vec::from_iter(features.iter().filter_map(upright));
    ladders.sort_by(|a, b| b.1.foot.z.total_cmp(&a.1.foot.z));
    let mut chains: Vec<(NodeId, Ladder)> = Vec::new();
    for (node, upper) in ladders {
        let meets = |(_, lower): &&mut (NodeId, Ladder)| {
            let gap = to_pixels(lower.tip - upper.foot);
            gap.x.abs() <= slack.x && gap.y <= slack.y && upper.tip.z < lower.tip.z
        };
        let Some((first, chain)) = chains.iter_mut().find(meets) else {
            chains.push((node, upper));
            continue;
        };
        chain.tip = upper.tip;
        features.remove(&node);
        if let Some(Feature::Ladder { ladder, .. }) = features.get_mut(first) {
            *ladder = *chain;
        }
    }
}
