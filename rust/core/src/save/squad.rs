//! Stores a squad's alarms and its search.

use super::number::{Number, point, vector};
use super::{NodePaths, format};
use crate::base::NodeId;
use crate::behaviour::{Blackboard, Call, Squad, SquadSearch};
use crate::perception::Memory;

impl Squad {
    pub fn save(&self, paths: &impl NodePaths) -> format::Squad {
        let all = |nodes: &[NodeId]| nodes.iter().filter_map(|&node| paths.path_of(node)).collect();
        let call = |call: &Call| {
            Some(format::Call {
                caller: paths.path_of(call.caller)?,
                wait: Number(call.wait),
                memory: call.memory.map(|memory| memory.save(paths)),
                origin: call.origin.map(point),
                listeners: call.listeners.as_deref().map(all),
                hit: call.is_hit,
            })
        };
        format::Squad {
            calls: self.calls.iter().filter_map(call).collect(),
            alerted: self.alerted.iter().filter_map(|&node| paths.path_of(node)).collect(),
            alarmed: self.is_alarmed,
            watch: self.blackboard.save(paths),
            ..self.search.save(paths)
        }
    }

    /// Keeps the settings and the members, which belong to the game.
    pub fn load(&mut self, saved: &format::Squad, paths: &impl NodePaths) {
        let all = |nodes: &[String]| nodes.iter().filter_map(|path| paths.node_at(path)).collect();
        let call = |call: &format::Call| {
            Some(Call {
                caller: paths.node_at(&call.caller)?,
                wait: call.wait.0,
                memory: call.memory.as_ref().map(|memory| Memory::load(memory, paths)),
                resets: None,
                origin: call.origin.map(vector),
                listeners: call.listeners.as_deref().map(all),
                is_hit: call.hit,
            })
        };
        *self = Self {
            settings: self.settings,
            members: std::mem::take(&mut self.members),
            calls: saved.calls.iter().filter_map(call).collect(),
            alerted: saved.alerted.iter().filter_map(|path| paths.node_at(path)).collect(),
            search: SquadSearch::load(saved, paths),
            blackboard: Blackboard::load(saved.watch.as_ref(), paths),
            is_alarmed: saved.alarmed,
        };
    }
}

impl SquadSearch {
    fn save(&self, paths: &impl NodePaths) -> format::Squad {
        format::Squad {
            search_center: self.center.map(point),
            searched: self.searched.iter().map(|&place| point(place)).collect(),
            claims: self
                .claims
                .iter()
                .filter_map(|&(id, place)| Some((paths.path_of(id)?, point(place))))
                .collect(),
            ..Default::default()
        }
    }

    fn load(saved: &format::Squad, paths: &impl NodePaths) -> Self {
        let claim = |(path, &place): (&String, _)| Some((paths.node_at(path)?, vector(place)));
        Self::resumed(
            saved.search_center.map(vector),
            saved.searched.iter().map(|&place| vector(place)).collect(),
            saved.claims.iter().filter_map(claim).collect(),
        )
    }
}
