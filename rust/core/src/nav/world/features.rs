//! What a game has placed in a world for all its maps to read.

use super::door::Door;
use super::prop::Prop;
use super::transit::Platforms;
use crate::base::{NodeId, OrderedMap};
use crate::nav::bake::{Ladder, Volume};
use crate::nav::mesh::Link;
use crate::nav::query::Road;
use glam::Vec3;
use std::collections::BTreeMap;

#[derive(Clone, PartialEq)]
pub enum Feature {
    Terrain(Volume),
    Road(Road),
    /// A capacity of 0 is any number.
    Ladder {
        ladder: Ladder,
        capacity: usize,
    },
    Links {
        links: Vec<Link>,
        capacity: usize,
    },
    Door(Door),
    /// One that stands still.
    Obstacle {
        center: Vec3,
        radius: f32,
    },
}

impl Feature {
    pub fn as_door(&self) -> Option<&Door> {
        if let Self::Door(door) = self { Some(door) } else { None }
    }

    /// Whether someone who started across it as it was `before` can carry on.
    pub fn still_carries(&self, before: &Self) -> bool {
        match (self, before) {
            // A ladder that rests on a rigid body is never quite still.
            (Self::Ladder { ladder: a, .. }, Self::Ladder { ladder: b, .. }) => {
                a.foot.distance(b.foot).max(a.tip.distance(b.tip)) < 0.25
            }
            (Self::Links { links: a, .. }, Self::Links { links: b, .. }) => a == b,
            _ => false,
        }
    }
}

/// All that lies in a world besides its level.
#[derive(Default)]
pub(super) struct Furnishings {
    pub features: Features,
    pub platforms: Platforms,
    /// The props at rest. They can be thousands, so they are kept out of the features, which traffic reads in each tick.
    pub props: OrderedMap<NodeId, Prop>,
}

pub type Features = BTreeMap<NodeId, Feature>;
