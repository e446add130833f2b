//! Which bodies are on which team, so that a ray can pass through the teammates of whoever casts it.

use super::NodeId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The team of the guards that have been given none.
pub const TEAMLESS_GUARDS: u32 = u32::MAX;

/// For each body, the nodes that have put it on a team, and those teams.
#[derive(Clone, Debug, Default)]
pub struct TeamRoster(FxHashMap<NodeId, SmallVec<[(NodeId, u32); 2]>>);

impl TeamRoster {
    /// Sets the team that `source` puts a body on. 0 is none.
    pub fn set(&mut self, body: NodeId, source: NodeId, team: u32) {
        let entries = self.0.entry(body).or_default();
        entries.retain(|&mut (other, _)| other != source);
        if team != 0 {
            entries.push((source, team));
        } else if entries.is_empty() {
            self.0.remove(&body);
        }
    }

    pub fn is_on(&self, body: NodeId, team: u32) -> bool {
        team != 0
            && self.0.get(&body).is_some_and(|entries| entries.iter().any(|&(_, own)| own == team))
    }
}
