//! Lists the nodes of each team, for the detectors that look for a hostile one or past their own.

use super::appearance::{AppearanceNode, team_number};
use crate::class::{global, node_from};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap, TeamRoster};
use std::cell::RefCell;
use std::sync::Arc;

/// The members of the teams that have been asked for since a `PerceptionTarget` last changed.
#[derive(Default)]
pub struct TeamMembers(RefCell<OrderedMap<u32, Array<Gd<Node>>>>);

global!(pub fn team_members() -> TeamMembers);

impl TeamMembers {
    /// `team` is a `team_number`.
    pub fn of(&self, team: u32) -> Array<Gd<Node>> {
        let list = || {
            let rows = AppearanceNode::all().rows();
            let own = rows.values().filter(|row| team_number(&row.state.settings.team) == team);
            own.filter_map(|row| node_from::<Node>(row.state.parent()?)).collect()
        };
        self.0.borrow_mut().entry(team).or_insert_with(list).clone()
    }

    pub fn forget(&self) {
        self.0.borrow_mut().clear();
    }
}

global!(fn shared_roster() -> RefCell<Arc<TeamRoster>>);

/// Who is on which team now. Other threads may read it.
pub fn team_roster() -> Arc<TeamRoster> {
    shared_roster().borrow().clone()
}

/// One node's entry in the roster, which goes when this is dropped.
#[derive(Default)]
pub struct RosterEntry(Option<(NodeId, NodeId, u32)>);

impl RosterEntry {
    /// Has `source` put a body on a team, in place of its last entry.
    pub fn set(&mut self, source: NodeId, body: Option<NodeId>, team: u32) {
        let entry = body.filter(|_| team != 0).map(|body| (body, source, team));
        if entry != self.0 {
            *self = Self::default();
            self.0 = entry.inspect(|&(body, source, team)| {
                Arc::make_mut(&mut shared_roster().borrow_mut()).set(body, source, team)
            });
        }
    }
}

impl Drop for RosterEntry {
    fn drop(&mut self) {
        if let Some((body, source, _)) = self.0 {
            Arc::make_mut(&mut shared_roster().borrow_mut()).set(body, source, 0);
        }
    }
}
