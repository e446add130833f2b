//! How teams stand to each other, and who is on each.

use super::appearance::team_number;
use super::root::{World, WorldDimension, world};
use super::space::Handle;
use crate::class::node_from;
use crate::scene::{ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::OrderedMap;
use std::cell::RefCell;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Hostile,
    Neutral,
    Ally,
}

/// A team is its `team_number`.
#[derive(Default)]
pub struct Teams {
    /// Each pair is there both ways round.
    relations: RefCell<OrderedMap<(u32, u32), Relation>>,
    /// Those that have been asked for since a `PerceptionTarget` last changed.
    members: RefCell<OrderedMap<u32, Array<Gd<Node>>>>,
}

impl Teams {
    pub fn relation(&self, team: u32, other: u32) -> Relation {
        if team == other && team != 0 {
            return Relation::Ally;
        }
        self.relations.borrow().get(&(team, other)).copied().unwrap_or(Relation::Neutral)
    }

    /// The other teams that stand so to one.
    pub fn related(&self, team: u32, wanted: Relation) -> Vec<u32> {
        let relations = self.relations.borrow();
        let own = relations
            .iter()
            .filter(|&(&(first, _), &relation)| first == team && relation == wanted);
        own.map(|(&(_, other), _)| other).collect()
    }

    pub fn members(&self, team: u32) -> Array<Gd<Node>> {
        let list = || {
            let rows = world().appearances.rows();
            let own = rows.values().filter(|row| team_number(&row.state.settings.team) == team);
            own.filter_map(|row| node_from::<Node>(row.state.parent()?)).collect()
        };
        self.members.borrow_mut().entry(team).or_insert_with(list).clone()
    }

    fn brief_detectors<D: WorldDimension>(&self) {
        for Handle { space, key } in
            D::world().detectors.rows().values().filter_map(|row| row.state.handle.as_ref())
        {
            let acuity = &mut space.sight.borrow_mut()[*key].optics.acuity;
            acuity.allies = self.related(acuity.team, Relation::Ally);
        }
    }

    pub fn forget_members(&self) {
        self.members.borrow_mut().clear();
    }
}

impl World {
    pub fn relate(&self, team: u32, other: u32, relation: Relation) {
        self.teams
            .relations
            .borrow_mut()
            .extend([((team, other), relation), ((other, team), relation)]);
        self.guards.rows_mut().values_mut().for_each(|row| row.state.is_unbriefed = true);
        self.teams.brief_detectors::<ThreeD>();
        self.teams.brief_detectors::<TwoD>();
    }
}
