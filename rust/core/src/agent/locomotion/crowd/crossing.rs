//! Takes an agent across a link.

use crate::agent::movement::{LinkProgress, Motion};
use crate::nav::mesh::{Link, LinkSource, PlacedLink};
use crate::nav::world::{Feature, Features};
use glam::Vec3;

pub(super) struct Crossing {
    pub progress: LinkProgress,
    /// The link's feature as it was at the start, which tells whether the game has changed it since.
    feature: Option<Feature>,
}

impl Crossing {
    pub fn begin(PlacedLink { link, source, .. }: PlacedLink) -> Self {
        let node = if let LinkSource::Node(node) = source { Some(node) } else { None };
        Self::resume(LinkProgress { link, node, travelled: 0.0 })
    }

    pub fn resume(progress: LinkProgress) -> Self {
        Self { progress, feature: None }
    }

    /// Moves the link, because the whole level has moved.
    pub fn shift(&mut self, by: Vec3) {
        *self =
            Self::resume(LinkProgress { link: self.progress.link.shifted(by), ..self.progress });
    }

    /// Whether the link still exists and runs where it did.
    pub fn is_supported(&mut self, features: &Features) -> bool {
        self.progress.node.is_none_or(|node| {
            let now = features.get(&node);
            now.is_some_and(|now| {
                now.still_carries(self.feature.get_or_insert_with(|| now.clone()))
            })
        })
    }

    /// Whether the agent is still where the crossing carried it, to within `slack`.
    pub fn still_holds(&self, feet: Vec3, slack: f32) -> bool {
        let LinkProgress { link, travelled, .. } = self.progress;
        travelled == 0.0 && link.from.distance(feet) < 4.0 * slack
            || link.point_at(travelled).is_some_and(|point| point.distance(feet) < slack)
    }

    /// Whether someone whom the game carries could be on the way across. An animation may swing wide.
    pub fn is_near(&self, feet: Vec3, slack: f32) -> bool {
        let Link { from, to, .. } = self.progress.link;
        feet.distance(from) + feet.distance(to) < 1.5 * from.distance(to) + slack
    }

    pub fn remaining(&self) -> f32 {
        let LinkProgress { link, travelled, .. } = self.progress;
        (link.cost() - link.extra_cost - travelled).max(0.0)
    }

    /// The motion of one tick, and whether that takes it to the far end.
    pub fn advance(&mut self, feet: Vec3, length: f32) -> (Motion, bool) {
        let LinkProgress { link, travelled, .. } = &mut self.progress;
        if *travelled == 0.0 {
            link.from = feet;
        }
        *travelled += length;
        let next = link.point_at(*travelled);
        (
            Motion::Carry { feet: next.unwrap_or(link.to), heading: link.to - link.from },
            next.is_none(),
        )
    }
}
