//! Stores how far someone has come along a link.

use super::number::{Number, point, vector};
use super::{NodePaths, format};
use crate::agent::movement::LinkProgress;
use crate::nav::mesh::{Link, LinkKind};

impl LinkProgress {
    pub fn save(&self, paths: &impl NodePaths) -> format::Crossing {
        let node = self.node.and_then(|node| paths.path_of(node));
        format::Crossing { node, ..self.link.save(self.travelled) }
    }

    /// `None` if its node or its kind does not exist.
    pub fn load(saved: &format::Crossing, paths: &impl NodePaths) -> Option<Self> {
        let node = match &saved.node {
            Some(path) => Some(paths.node_at(path)?),
            None => None,
        };
        Some(Self { link: Link::load(saved)?, node, travelled: saved.travelled.0.max(0.0) as f32 })
    }
}

impl Link {
    /// The record of someone who has come this far along it.
    pub(super) fn save(&self, travelled: f32) -> format::Crossing {
        format::Crossing {
            node: None,
            kind: Number((self.kind as u8).into()),
            from: point(self.from),
            to: point(self.to),
            via: self.via.map(|ends| ends.map(point)),
            travelled: travelled.into(),
        }
    }

    /// `None` if its kind does not exist.
    pub(super) fn load(saved: &format::Crossing) -> Option<Self> {
        let kind = *LinkKind::ALL.get(saved.kind.0 as usize)?;
        let link = Self::new(kind, vector(saved.from), vector(saved.to));
        Some(Self { via: saved.via.map(|ends| ends.map(vector)), ..link })
    }
}
