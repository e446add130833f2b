//! Lists the nodes of each team, for the detectors that look for a hostile one.

use super::appearance::{AppearanceNode, team_number};
use crate::class::{global, node_from};
use godot::prelude::*;
use prowl_core::base::OrderedMap;
use std::cell::RefCell;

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
