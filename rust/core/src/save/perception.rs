//! Stores memories, and the targets that a detector tracks.

use super::number::{Number, point, vector};
use super::{NodePaths, format};
use crate::base::NodeId;
use crate::perception::Memory;
use crate::perception::sight::{TrackHistory, Tracker};

impl Memory {
    pub fn save(&self, paths: &impl NodePaths) -> format::Memory {
        format::Memory {
            position: point(self.position),
            velocity: point(self.velocity),
            target: self.target.and_then(|node| paths.path_of(node)),
            age: Number(self.age),
        }
    }

    pub fn load(saved: &format::Memory, paths: &impl NodePaths) -> Self {
        Self {
            position: vector(saved.position),
            velocity: vector(saved.velocity),
            target: saved.target.as_ref().and_then(|path| paths.node_at(path)),
            age: saved.age.0.max(0.0),
        }
    }
}

impl Tracker {
    /// Targets without a path are left out.
    pub fn save(&self, now: f64, path_of: impl Fn(NodeId) -> Option<String>) -> Vec<format::Track> {
        let track = |(target, history): (NodeId, TrackHistory)| {
            Some(format::Track {
                target: path_of(target)?,
                position: point(history.position),
                velocity: point(history.velocity),
                in_sight: history.in_sight,
                detected: history.detected,
                unchanged_for: Number(history.unchanged_for),
                seen_ago: Number(history.seen_ago),
            })
        };
        self.histories(now).filter_map(track).collect()
    }

    pub fn load(
        &mut self,
        now: f64,
        saved: &[format::Track],
        mut node_at: impl FnMut(&str) -> Option<NodeId>,
    ) {
        let history = |saved: &format::Track| {
            let history = TrackHistory {
                position: vector(saved.position),
                velocity: vector(saved.velocity),
                in_sight: saved.in_sight,
                detected: saved.detected,
                unchanged_for: saved.unchanged_for.0.max(0.0),
                seen_ago: saved.seen_ago.0.max(0.0),
            };
            Some((node_at(&saved.target)?, history))
        };
        self.set_histories(now, saved.iter().filter_map(history));
    }
}
