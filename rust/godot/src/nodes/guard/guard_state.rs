//! A guard's lifecycle, its route and squad, and its saved state.

use super::ProwlRoute;
use crate::bridge::agents::AgentNode;
use crate::bridge::guards::GuardNode;
use crate::class::{
    Behaviour, EnumValue, Instance, Lifecycle, Shared, Table, describe, id_of, in_editor,
    instance_id, node_from,
};
use crate::nodes::alert::AlertSquad;
use crate::nodes::{NodeClass, Paths, Persists};
use crate::scene::{Dimension, Geometry, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::behaviour::guard::{Mode, Role};
use prowl_core::glam::Vec3;
use prowl_core::save;

impl Behaviour for GuardNode {
    type Node = Node;
    const IS_FOUND_BY_PARENT: bool = true;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        this.get().guard.follow(this);
        if event == Lifecycle::Entered && this.is_in_tree() {
            let parent = this.as_node().get_parent();
            let character =
                parent.filter(|node| node.is_class("Node3D") || node.is_class("Node2D"));
            this.get_mut().is_3d = character.as_ref().is_none_or(|node| node.is_class("Node3D"));
            this.get().guard.borrow().enter(this.id(), character.as_ref().map(id_of));
            this.update_core();
            this.set_squad(this.squad());
            // Its siblings may not be in the tree yet.
            this.when_tree_is_unlocked(|this| this.resume());
        } else if event == Lifecycle::Left {
            this.leave_tree();
        } else if event == Lifecycle::PauseChanged && this.is_in_tree() && this.is_disabled() {
            this.stand_down();
        }
    }

    fn on_unparented(this: &Shared<Self>) {
        this.leave_character();
    }

    fn on_settings_changed(this: &Shared<Self>) {
        this.update_core();
        if this.is_in_tree() && !this.get().settings.enabled {
            this.stand_down();
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        this.faults()
    }
}

impl Instance<GuardNode> {
    pub fn role<E>(&self) -> EnumValue<E> {
        EnumValue::new(self.get().settings.role as i64)
    }

    pub fn set_role<E>(&self, role: EnumValue<E>) {
        self.get_mut().settings.role = [Role::Melee, Role::Ranged, Role::Civilian][role.0 as usize];
    }

    pub fn route(&self) -> Option<Gd<ProwlRoute>> {
        node_from(self.get().guard.borrow().route()?)
    }

    pub fn set_route(&self, route: Option<Gd<ProwlRoute>>) {
        self.get().guard.borrow().set_route(route.as_ref().map(id_of));
    }

    pub fn leader(&self) -> Option<Gd<Node>> {
        node_from(self.get().guard.borrow().leader.node()?)
    }

    pub fn set_leader(&self, leader: Option<Gd<Node>>) {
        self.get().guard.borrow().leader.set(leader.as_ref().map(id_of));
    }

    pub fn squad(&self) -> Option<Gd<AlertSquad>> {
        node_from(self.get().guard.borrow().chosen_squad?)
    }

    pub fn set_squad(&self, squad: Option<Gd<AlertSquad>>) {
        let new = squad.as_ref().map(id_of);
        let old = std::mem::replace(&mut self.get().guard.borrow().chosen_squad, new);
        let character = self.character().and_then(node_from::<Node>);
        let Some(character) = character.filter(|_| !in_editor()) else { return };
        if let Some(old) = old.filter(|_| old != new).and_then(AlertSquad::state_of) {
            old.get_mut().settings.members.set_listed(&character, false);
        }
        if let Some(new) = new.and_then(AlertSquad::state_of) {
            new.get_mut().settings.members.set_listed(&character, true);
        }
    }

    pub fn resume_from(&self, mode: Mode) {
        if self.mode() == mode {
            self.change_mode(Mode::GoHome);
        }
    }

    pub fn order(&self, method: &'static str, mode: i64) {
        use Mode::*;
        let all = [
            Patrol,
            Look,
            Investigate,
            Chase,
            Search,
            GoHome,
            Attack,
            Flee,
            Down,
            Manual,
            Evade,
            Follow,
        ];
        let mode = all.into_iter().find(|&known| known as i64 == mode);
        let is_awake = self.mode() != Down;
        if self.warnings.check(method, mode.is_some(), "a Mode")
            && self.warnings.check(method, is_awake, "wake_up to be called first")
            && self.warnings.check(
                method,
                mode != Some(Evade),
                "a mode other than EVADE, which comes from ProwlServer.make_danger",
            )
            && self.warnings.check(
                method,
                mode != Some(Follow) || self.leader().is_some(),
                "a leader for FOLLOW",
            )
            && let Some(mode) = mode
        {
            self.change_mode(mode);
        }
    }

    pub fn explain(&self) -> String {
        let name = |node: NodeId| match node_from::<Node>(node) {
            Some(node) => node.get_name().to_string(),
            None => describe(instance_id(node)),
        };
        let is_3d = self.get().is_3d;
        let spell = |place: Vec3| {
            if is_3d {
                format!("({:.1}, {:.1}, {:.1})", place.x, place.y, place.z)
            } else {
                let Vector2 { x, y } = TwoD::from_metres(place);
                format!("({x:.0}, {y:.0})")
            }
        };
        if !self.get().settings.enabled {
            return "It is not enabled.".to_owned();
        }
        if !self.is_in_tree() {
            return "It is not in the tree.".to_owned();
        }
        let account = self.get().guard.borrow().mind.explain(name, spell);
        let failure =
            if is_3d { self.failure_of_agent::<ThreeD>() } else { self.failure_of_agent::<TwoD>() };
        match self.faults().into_iter().next().or(failure) {
            Some(cause) => format!("{account} {cause}"),
            None => account,
        }
    }

    fn failure_of_agent<D: Dimension>(&self) -> Option<String> {
        AgentNode::<D>::working_on(self.character()?)?.explain_failure()
    }
}

impl Persists for Instance<GuardNode> {
    fn save(&self, paths: &Paths) -> save::Saved {
        let guard = self.get().guard.borrow().save(paths);
        save::Saved { guard: Some(guard), ..save::Saved::default() }
    }

    fn load(&self, saved: &save::Saved, paths: &Paths) -> bool {
        let Some(saved) = &saved.guard else { return false };
        self.get().guard.borrow().load(saved, paths);
        true
    }

    fn catch_up(&self) {
        self.when_tree_is_unlocked(|this| this.resume());
    }
}
