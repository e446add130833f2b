//! The agents' phase of a tick.

use super::state::Simulation;
use crate::agent::locomotion::Space;
use crate::agent::{AgentReport, MoverKind};
use crate::base::{EntryKey, NodeId};
use crate::traffic::TrafficEvent;
use std::cell::RefCell;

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
        cell.borrow_mut().begin_traffic_tick(delta);
        // Flank tactics come first, because those that lead an agent make its request.
        for kind in [MoverKind::Flanker, MoverKind::Agent] {
            let mut this = cell.borrow_mut();
            let planned = this.plan_motions(kind, delta);
            for (index, &key) in planned.iter().enumerate().take_while(|_| delta > 0.0) {
                let Self { agents, spaces, .. } = &mut *this;
                if let Some(&next) = planned.get(index + 1) {
                    agents.prefetch(kind, next);
                }
                let Some(pending) = agents.begin_move(kind, key, spaces, delta) else { continue };
                drop(this);
                let finished = pending.apply();
                this = cell.borrow_mut();
                let Self { agents, spaces, .. } = &mut *this;
                agents.finish_move(kind, key, Some(finished), spaces, delta);
            }
        }
        let Self { agents, spaces, .. } = &mut *cell.borrow_mut();
        let spaces = spaces.values_mut().take_while(|_| delta > 0.0);
        MoveReports {
            agents: agents.take_reports(delta),
            traffic: spaces.flat_map(Space::finish_traffic_tick).collect(),
        }
    }

    fn begin_traffic_tick(&mut self, delta: f32) {
        if delta > 0.0 {
            self.agents.mark_running_spaces(&mut self.spaces);
            self.spaces.values_mut().for_each(|space| space.begin_traffic_tick(delta));
        }
    }

    fn plan_motions(&mut self, kind: MoverKind, delta: f32) -> Vec<EntryKey> {
        let planned = self.agents.plan(kind, &mut self.spaces, &self.loaded_after_shift, delta);
        for space in self.spaces.values_mut() {
            space.step_crowd(self.repeatability.seed, delta);
        }
        planned
    }
}
