//! A squad's lifecycle, and the orders that a game has it give.

use crate::bridge::agents::AgentNode;
use crate::bridge::simulation;
use crate::bridge::{Space, SquadNode, SquadSenses};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, describe, id_of, instance_id};
use crate::nodes::{Paths, Persists};
use crate::scene::{Dimension, node_in_tree};
use godot::prelude::*;
use prowl_core::agent::MoverKind;
use prowl_core::base::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::save;
use prowl_core::simulation::SearchRequest;

impl Behaviour for SquadNode {
    type Node = Node;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, _event: Lifecycle) {
        this.get().squad.follow(this);
    }

    fn on_settings_changed(_this: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let listed = this.get().settings.members.ids().clone();
        let lacking = listed
            .into_iter()
            .filter(|&id| simulation().alert_on(id).is_none())
            .map(|id| describe(instance_id(id)));
        lacking
            .map(|name| {
                format!("The member {name} has no AlertSystem child. List the character itself.")
            })
            .collect()
    }
}

impl Instance<SquadNode> {
    /// Returns false unless the target is of this dimension and in the tree.
    pub fn assign_flanks<D: Dimension>(&self, target: NodeId) -> bool {
        let Some(target) = node_in_tree::<D>(target) else { return false };
        let members = self.get().settings.members.ids().clone();
        let leans =
            simulation().spread_flanks(&members, D::position_in_metres(&target), D::DEFAULT_VIEW);
        for (key, lean) in leans {
            let node =
                simulation().agents.of_kind(MoverKind::Flanker).entry(key).map(|entry| entry.node);
            let Some(tactic) = node.and_then(|node| AgentNode::<D>::all().find(node)) else {
                continue;
            };
            tactic.get_mut().settings.set_lean(lean.into());
            tactic.set_target(Some(target.clone()));
            tactic.settings_changed();
        }
        true
    }

    pub fn search_point<D: Dimension>(&self, member: &Gd<D::Spatial>) -> Option<Vec3> {
        const METHOD: &str = "get_search_point";
        const NEED: &str = "a member of the squad";
        if !self.warnings.check(METHOD, member.upcast_ref::<Node>().is_inside_tree(), NEED) {
            return None;
        }
        let space = Space::<D>::of(member);
        let physics = &mut *space.physics.borrow_mut();
        if !physics.open_for(METHOD, &self.warnings) {
            return None;
        }
        let request = SearchRequest {
            member: id_of(member),
            space: space.key,
            view: D::DEFAULT_VIEW,
            units_per_metre: D::in_units(1.0),
        };
        let state = self.get();
        state.update_core();
        // The squad may be inside the simulation or parked, so it is taken out for the call.
        let mut squad = std::mem::take(&mut *state.squad.borrow());
        let found = simulation().search_point(&mut squad, request, &SquadSenses, physics);
        *state.squad.borrow() = squad;
        self.warnings.check(METHOD, found.is_ok(), NEED);
        found.ok()?
    }
}

impl Persists for Instance<SquadNode> {
    fn save(&self, paths: &Paths) -> save::Saved {
        save::Saved { squad: Some(self.get().squad.borrow().save(paths)), ..save::Saved::default() }
    }

    fn load(&self, saved: &save::Saved, paths: &Paths) -> bool {
        let Some(saved) = &saved.squad else { return false };
        self.get().squad.borrow().load(saved, paths);
        true
    }
}
