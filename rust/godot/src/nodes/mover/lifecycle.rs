//! The lifecycle and the saved state of agents and flank tactics.

use super::debugging::keep_debugging;
use super::warnings::mover_warnings;
use crate::bridge::agents::AgentNode;
use crate::class::Table;
use crate::class::{Behaviour, Instance, Lifecycle, Shared};
use crate::nodes::{Paths, Persists};
use crate::scene::Dimension;
use godot::prelude::*;
use prowl_core::agent::MoverKind;
use prowl_core::save;
use std::rc::Rc;

impl<D: Dimension> Behaviour for AgentNode<D> {
    type Node = Node;
    const IS_FOUND_BY_PARENT: bool = true;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        match event {
            Lifecycle::Entered if this.is_in_tree() => this.enter_tree(),
            Lifecycle::Left => this.leave_tree(),
            Lifecycle::PauseChanged => {
                let state = this.get();
                state.agent.follow(this);
                if let Some(body) = &state.body {
                    body.expect_overlaps();
                }
            }
            _ => {}
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let settings = this.get().settings.for_core::<D>();
        let is_stranded_on_link = this.with_agent(|agent, spaces| {
            agent.settings = settings;
            agent.follow_settings(spaces)
        });
        keep_debugging(this);
        if is_stranded_on_link {
            this.leave_link(false);
        }
    }

    fn is_transient(this: &Instance<Self>, property: &StringName) -> bool {
        let is_goal = *property == "target" || *property == "target_position";
        is_goal && this.get().agent.borrow().has_guards_goal()
            || *property == "home_position" && this.get().agent.borrow().is_home_automatic()
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        mover_warnings(this)
    }
}

impl<D: Dimension> Instance<AgentNode<D>> {
    fn enter_tree(self: &Rc<Self>) {
        self.get().agent.follow(self);
        self.get_mut().enter(&self.node);
        keep_debugging(self);
        if self.with_agent(|agent, spaces| agent.link_progress(spaces).is_some()) {
            self.when_tree_is_unlocked(|this| this.announce_resumed_link());
        }
    }

    fn leave_tree(&self) {
        self.get_mut().leave();
        self.get().agent.follow(self);
        self.announce_link_exit();
        if self.get().kind == MoverKind::Agent {
            self.when_tree_is_unlocked(|this| this.announce_status());
        }
    }

    fn announce_resumed_link(&self) {
        if !self.with_agent(|agent, _| agent.is_link_announced()) {
            self.announce_link_entry();
        }
    }

    /// Ends a crossing, and returns whether the game knew of one.
    pub fn leave_link(&self, is_across: bool) -> bool {
        self.with_agent(|agent, spaces| agent.leave_link(is_across, spaces));
        self.announce_link_exit()
    }
}

impl<D: Dimension> Persists for Instance<AgentNode<D>> {
    fn save(&self, paths: &Paths) -> save::Saved {
        let state = &mut *self.get_mut();
        state.follow_ground_scale();
        let mover = state.with_agent(|agent, spaces| match state.kind {
            MoverKind::Agent => agent.save(spaces, paths),
            MoverKind::Flanker => agent.save_flanker(state.settings.lean(), paths),
        });
        save::Saved { mover: Some(mover), ..save::Saved::default() }
    }

    fn load(&self, saved: &save::Saved, paths: &Paths) -> bool {
        let Some(saved) = &saved.mover else { return false };
        let state = &mut *self.get_mut();
        state.follow_ground_scale();
        // Only a flank tactic's record has a lean.
        match (state.kind, saved.lean) {
            (MoverKind::Agent, None) => {
                state.with_agent(|agent, spaces| agent.load(saved, spaces, paths));
                let locomotion = state.agent.borrow().settings.locomotion;
                state.settings.locomotion = locomotion;
            }
            (MoverKind::Flanker, Some(lean)) => {
                state.settings.set_lean(lean.0);
                let mut agent = state.agent.borrow();
                agent.settings = state.settings.for_core::<D>();
                agent.load_flanker(saved, paths);
            }
            _ => return false,
        }
        if let Some(body) = &state.body {
            body.forget_stairs();
        }
        true
    }

    fn catch_up(&self) {
        self.announce_link_exit();
        self.when_tree_is_unlocked(|this| this.announce_resumed_link());
    }
}
