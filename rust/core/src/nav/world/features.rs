//! The terrain boxes, roads, ladders and links that a game has placed, which all maps of a world read.

use crate::base::NodeId;
use crate::nav::bake::{Ladder, Volume};
use crate::nav::mesh::Link;
use crate::nav::query::Road;
use std::collections::BTreeMap;

#[derive(Clone, PartialEq)]
pub enum Feature {
    Terrain(Volume),
    Road(Road),
    Ladder(Ladder),
    Links(Vec<Link>),
}

impl Feature {
    /// Whether someone who started across it as it was `before` can carry on.
    pub fn still_carries(&self, before: &Self) -> bool {
        match (self, before) {
            // A ladder that rests on a rigid body is never quite still.
            (Self::Ladder(a), Self::Ladder(b)) => {
                a.foot.distance(b.foot).max(a.tip.distance(b.tip)) < 0.25
            }
            _ => self == before,
        }
    }
}

pub type Features = BTreeMap<NodeId, Feature>;
