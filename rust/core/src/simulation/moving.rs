//! The agents' phase of a tick.

use super::state::Simulation;
use crate::agent::locomotion::Space;
use crate::agent::{AgentReport, MoverKind, PendingMove};
use crate::base::{EntryKey, NodeId};
use crate::traffic::TrafficEvent;
use std::cell::{RefCell, RefMut};

/// What the game has to be told, once every body has moved.
#[derive(Default)]
pub struct MoveReports {
    /// By the node of the agent or flank tactic.
    pub agents: Vec<(NodeId, AgentReport)>,
    pub traffic: Vec<TrafficEvent>,
}

impl Simulation {
    /// Plans every agent's motion, and moves the bodies.
    ///
    /// It takes the simulation's cell, because moving a body can run a game's script, which may call back.
    pub fn move_agents(cell: &RefCell<Self>, delta: f32) -> MoveReports {
        let mut this = cell.borrow_mut();
        this.begin_traffic_tick(delta);
        // Flank tactics come first, because those that lead an agent make its request.
        let flankers = this.agents.begin_tick();
        for (index, &key) in flankers.iter().enumerate() {
            let Self { agents, spaces, loaded_after_shift, .. } = &mut *this;
            agents.prefetch(MoverKind::Flanker, flankers.get(index + 1));
            if let Some(pending) = agents.step_flanker(key, spaces, loaded_after_shift, delta) {
                this = Self::move_body(cell, this, pending, delta);
            }
        }
        let planned = this.plan_motions(delta);
        for (index, &key) in planned.iter().enumerate() {
            let Self { agents, spaces, .. } = &mut *this;
            agents.prefetch(MoverKind::Agent, planned.get(index + 1));
            if let Some(pending) = agents.begin_move(MoverKind::Agent, key, None, spaces, delta) {
                this = Self::move_body(cell, this, pending, delta);
            }
        }
        let Self { agents, spaces, .. } = &mut *this;
        let spaces = spaces.values_mut().take_while(|_| delta > 0.0);
        MoveReports {
            agents: agents.take_reports(),
            traffic: spaces.flat_map(Space::finish_traffic_tick).collect(),
        }
    }

    /// Lets go of the simulation while a body moves, and borrows it again afterwards.
    #[inline]
    fn move_body<'a>(
        cell: &'a RefCell<Self>,
        this: RefMut<'a, Self>,
        pending: PendingMove,
        delta: f32,
    ) -> RefMut<'a, Self> {
        drop(this);
        let step = pending.apply();
        let mut this = cell.borrow_mut();
        let Self { agents, spaces, .. } = &mut *this;
        agents.finish_move(pending.kind, pending.key, Some(step), spaces, delta);
        this
    }

    fn begin_traffic_tick(&mut self, delta: f32) {
        if delta > 0.0 {
            self.agents.mark_running_spaces(&mut self.spaces);
            self.spaces.values_mut().for_each(|space| space.begin_traffic_tick(delta));
        }
    }

    fn plan_motions(&mut self, delta: f32) -> Vec<EntryKey> {
        let planned = self.agents.plan(&mut self.spaces, &self.loaded_after_shift, delta);
        for space in self.spaces.values_mut() {
            space.step_crowd(self.repeatability.seed, delta);
            space.step_flock(delta);
            // Whether a body is placed or slid must not depend on how far a worker has got.
            if let Some(colliders) =
                space.colliders().filter(|_| self.repeatability.is_deterministic)
            {
                colliders.cache().finish_indexing();
            }
        }
        planned
    }
}
