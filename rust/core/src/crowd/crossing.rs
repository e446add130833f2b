//! Takes an agent across a link.

use super::order::AgentMotion;
use crate::base::NodeId;
use crate::nav::mesh::{Link, LinkSource, PlacedLink};
use crate::nav::world::{Feature, Features};
use glam::Vec3;

pub(super) struct Crossing {
    link: Link,
    /// The node that placed the link, and its feature when the crossing began. A generated link has
    /// none: it lasts for as long as it is being crossed.
    placed_by: Option<(NodeId, Option<Feature>)>,
    speed: f32,
    travelled: f32,
}

impl Crossing {
    pub fn begin(
        PlacedLink { link, source, .. }: PlacedLink,
        speed: f32,
        features: &Features,
    ) -> Self {
        let placed_by = match source {
            LinkSource::Node(node) => Some((node, features.get(&node).cloned())),
            LinkSource::Tile(_) => None,
        };
        Self { link, placed_by, speed, travelled: 0.0 }
    }

    /// False once its link has gone from under it.
    pub fn is_supported(&self, features: &Features) -> bool {
        self.placed_by.as_ref().is_none_or(|(node, before)| {
            features
                .get(node)
                .zip(before.as_ref())
                .is_some_and(|(now, before)| now.still_carries(before))
        })
    }

    /// The motion of one tick, and whether that takes it to the far end.
    pub fn advance(&mut self, feet: Vec3, delta: f32) -> (AgentMotion, bool) {
        if self.travelled == 0.0 {
            self.link.from = feet;
        }
        self.travelled += self.speed * delta;
        let (Link { from, to, .. }, next) = (self.link, self.link.point_at(self.travelled));
        (AgentMotion::Carry { feet: next.unwrap_or(to), heading: to - from }, next.is_none())
    }
}
