//! Lists the nodes of each team, and tells detectors and guards when relations change.

use super::appearance::team_number;
use super::root::{World, WorldDimension, world};
use super::space::Handle;
use crate::class::node_from;
use crate::scene::{ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::OrderedMap;
use prowl_core::perception::Relation;
use std::cell::RefCell;

/// The members of the teams that have been asked for since a `PerceptionTarget` last changed.
#[derive(Default)]
pub struct TeamMembers(RefCell<OrderedMap<u32, Array<Gd<Node>>>>);

impl TeamMembers {
    /// `team` is a `team_number`.
    pub fn of(&self, team: u32) -> Array<Gd<Node>> {
        let list = || {
            let rows = world().appearances.rows();
            let own = rows.values().filter(|row| team_number(&row.state.settings.team) == team);
            own.filter_map(|row| node_from::<Node>(row.state.parent()?)).collect()
        };
        self.0.borrow_mut().entry(team).or_insert_with(list).clone()
    }

    pub fn forget(&self) {
        self.0.borrow_mut().clear();
    }
}

impl World {
    pub fn relate(&self, team: u32, other: u32, relation: Relation) {
        self.teams.borrow_mut().relate(team, other, relation);
        self.guards.rows_mut().values_mut().for_each(|row| row.state.is_unbriefed = true);
        self.update_allies::<ThreeD>();
        self.update_allies::<TwoD>();
    }

    fn update_allies<D: WorldDimension>(&self) {
        for Handle { space, key } in
            D::world().detectors.rows().values().filter_map(|row| row.state.handle.as_ref())
        {
            let acuity = &mut space.sight.borrow_mut()[*key].optics.acuity;
            acuity.allies = self.teams.borrow().related(acuity.team, Relation::Ally);
        }
    }
}
