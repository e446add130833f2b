//! The agents' part in a tick: core moves all the bodies, and its reports then become signals.

use super::agent::AgentNode;
use crate::bridge::fixtures::{DoorNode, carry_out_traffic};
use crate::bridge::simulation::{simulation, simulation_cell};
use crate::class::{Instance, Shared};
use crate::ffi::cached_name;
use crate::scene::{Count, Dimension, ThreeD, TwoD, monitors};
use godot::prelude::*;
use prowl_core::agent::AgentReport;
use prowl_core::agent::movement::{AgentEvent, LinkProgress, RequestId};
use prowl_core::base::NodeId;
use prowl_core::simulation::Simulation;

/// The node that a report is about.
enum Reporter {
    Spatial(Shared<AgentNode<ThreeD>>),
    Flat(Shared<AgentNode<TwoD>>),
}

pub fn move_agents(delta: f32) {
    let reports = Simulation::move_agents(simulation_cell(), delta);
    let with_node = |(node, report): (NodeId, AgentReport)| {
        let spatial = AgentNode::all().find(node).map(Reporter::Spatial);
        Some((spatial.or_else(|| AgentNode::all().find(node).map(Reporter::Flat))?, report))
    };
    // The nodes are found first, because a handler may take any of them out of the tree.
    for (node, report) in Vec::from_iter(reports.agents.into_iter().filter_map(with_node)) {
        match node {
            Reporter::Spatial(node) => node.announce_report(report),
            Reporter::Flat(node) => node.announce_report(report),
        }
    }
    for event in reports.traffic {
        carry_out_traffic::<ThreeD>(event);
        carry_out_traffic::<TwoD>(event);
    }
}

impl<D: Dimension> Instance<AgentNode<D>> {
    /// An earlier handler may have changed anything since the report was made.
    fn announce_report(&self, report: AgentReport) {
        match report {
            AgentReport::Event(event, request) => self.announce_event(event, request),
            AgentReport::Arrived { goal_serial, is_home } => {
                let signal = if is_home {
                    cached_name!(c"home_reached")
                } else {
                    cached_name!(c"target_reached")
                };
                if self.with_agent(|agent, _| agent.goal_serial()) == goal_serial {
                    self.emit_result(signal, &[]);
                }
            }
            AgentReport::StatusChanged => self.announce_status(),
            AgentReport::FacingChanged(index) => {
                self.emit(cached_name!(c"facing_changed"), vslice![i64::from(index)]);
            }
            AgentReport::Fault(fault) if self.is_in_tree() => self.warn_of_fault(fault),
            AgentReport::Fault(_) => {}
        }
    }

    fn announce_event(&self, event: AgentEvent, request: Option<RequestId>) {
        if matches!(event, AgentEvent::PathChanged(_)) {
            monitors::count(Count::Searches, 1);
        }
        let is_current = request.is_some_and(|request| simulation().agents.is_current(request));
        match event {
            AgentEvent::LinkEntered(_) => self.announce_link_entry(),
            AgentEvent::LinkExited => _ = self.announce_link_exit(),
            AgentEvent::DoorAsked(door) => {
                if let Some(door) = DoorNode::<D>::all().find(door) {
                    door.ask(&self.node);
                }
            }
            AgentEvent::NoFloor { has_fallen } if self.is_in_tree() => {
                self.warn_of_no_floor(has_fallen)
            }
            AgentEvent::PathChanged(reason) if is_current => {
                self.emit(cached_name!(c"path_changed"), vslice![reason as i64]);
            }
            AgentEvent::Unreachable if is_current => {
                self.emit_result(cached_name!(c"target_unreachable"), &[]);
            }
            AgentEvent::Blocked if is_current => self.emit_result(cached_name!(c"blocked"), &[]),
            _ => {}
        }
    }

    /// Emits a signal that tells how a move has ended.
    fn emit_result(&self, signal: &'static StringName, arguments: &[Variant]) {
        self.with_agent(|agent, _| agent.set_telling_result(true));
        self.emit(signal, arguments);
        self.with_agent(|agent, _| agent.set_telling_result(false));
    }

    pub fn announce_status(&self) {
        let signal = cached_name!(c"status_changed");
        // Two results that are alike have a `WAITING` between them, so one change can be two signals.
        for _ in 0..2 {
            match self.with_agent(|agent, _| agent.next_status_change()) {
                Some(status) if status.is_result() => {
                    return self.emit_result(signal, vslice![status as i64]);
                }
                Some(status) => self.emit(signal, vslice![status as i64]),
                None => return,
            }
        }
    }

    /// Emits `link_entered` if the agent is on a link.
    pub fn announce_link_entry(&self) {
        // Its last link may have gone with its map.
        self.announce_link_exit();
        let progress = self.with_agent(|agent, spaces| agent.link_progress(spaces));
        if let Some(LinkProgress { link, .. }) = progress.filter(|_| self.is_in_tree()) {
            self.with_agent(|agent, _| agent.set_link_announced(true));
            let [from, to] = [link.from, link.to].map(D::from_metres);
            self.emit(cached_name!(c"link_entered"), vslice![link.kind as i64, from, to]);
        }
    }

    /// Emits `link_exited` if the game takes the agent to be on a link, and returns whether it did.
    pub fn announce_link_exit(&self) -> bool {
        let was_announced = self.with_agent(|agent, _| agent.set_link_announced(false));
        if was_announced {
            self.when_tree_is_unlocked(|this| this.emit(cached_name!(c"link_exited"), &[]));
        }
        was_announced
    }
}
