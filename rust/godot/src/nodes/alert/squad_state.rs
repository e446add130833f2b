//! A squad's lifecycle, and the orders that a game has it give.

use crate::class::{
    Behaviour, Instance, Lifecycle, Shared, Table, describe, id_of, instance_id, node_from,
};
use crate::nodes::{Paths, Persists};
use crate::world::movers::spread_round;
use crate::world::{Roster, SquadNode, WorldDimension, alert_on, world};
use godot::prelude::*;
use prowl_core::behaviour::{SearchScale, Squad};
use prowl_core::glam::Vec3;
use prowl_core::save;

impl Behaviour for SquadNode {
    type Node = Node;

    fn table() -> Option<&'static Table<Self>> {
        Some(&world().squads)
    }

    fn on_lifecycle(_this: &Shared<Self>, _event: Lifecycle) {}

    fn on_settings_changed(_this: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let listed = this.get().settings.members.ids().clone();
        let lacking = listed
            .into_iter()
            .filter(|&id| alert_on(id).is_none())
            .map(|id| describe(instance_id(id)));
        lacking
            .map(|name| {
                format!("The member {name} has no AlertSystem child. List the character itself.")
            })
            .collect()
    }
}

impl Instance<SquadNode> {
    /// `None` unless the target is of this dimension and in the tree.
    pub fn assign_flanks<D: WorldDimension>(&self, target: &Gd<Node>) -> Option<()> {
        let target = node_from::<D::Spatial>(id_of(target)).filter(|_| target.is_inside_tree())?;
        let members = self.get().settings.members.ids().clone();
        for (tactic, lean) in spread_round::<D>(&members, &target) {
            tactic.get_mut().set_lean(lean.into());
            tactic.set_target(Some(target.clone()));
            tactic.settings_changed();
        }
        Some(())
    }

    pub fn search_point<D: WorldDimension>(&self, member: &Gd<D::Spatial>) -> Option<Vec3> {
        let (SquadNode { settings, squad }, alerts) = (&mut *self.get_mut(), world().alerts.rows());
        let (roster, id) = (Roster::of(settings, &alerts), id_of(member));
        let members = roster.members();
        let is_member = members.iter().any(|&(other, _)| other == id);
        if !self.warnings.check("get_search_point", is_member, "a member of the squad") {
            return None;
        }
        let space = D::world().space_of(member);
        let physics = &mut *space.physics.borrow_mut();
        if !physics.open_for("get_search_point", &self.warnings) {
            return None;
        }
        let scale =
            SearchScale { metre: D::METRE, lift: if D::IS_3D { Vec3::Y } else { Vec3::ZERO } };
        space.with_passages(|ways| {
            squad.search.claim_place(id, &members, scale, &roster, physics, ways)
        })
    }
}

impl Persists for Instance<SquadNode> {
    fn save(&self, paths: &Paths) -> save::Saved {
        save::Saved { squad: Some(self.get().squad.save(paths)), ..save::Saved::default() }
    }

    fn load(&self, saved: &save::Saved, paths: &Paths) -> Option<()> {
        self.get_mut().squad = Squad::load(saved.squad.as_ref()?, paths);
        Some(())
    }
}
