//! An agent's status, and the signal that tells of it.

use super::agent::AgentNode;
use crate::class::Instance;
use crate::ffi::cached_name;
use crate::world::WorldDimension;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::crowd::AgentStatus;

/// The mover that has a goal, and that goal's serial.
type GoalId = Option<(NodeId, u32)>;

#[derive(Default)]
pub struct StatusWatch {
    /// As the last tick left it.
    pub current: AgentStatus,
    pub goal: GoalId,
    /// The serial of the agent's own goal in that tick.
    pub own_serial: u32,
    told: (AgentStatus, GoalId),
}

impl StatusWatch {
    /// Each goal's verdict is news, even if it is the same as the last one's.
    pub fn has_news(&self) -> bool {
        self.current != self.told.0 || self.current.is_verdict() && self.goal != self.told.1
    }
}

impl<D: WorldDimension> Instance<AgentNode<D>> {
    /// It allows for what the game has done since the last tick.
    pub fn status(&self) -> AgentStatus {
        let agent = &*self.get();
        let AgentNode { settings, status, leader, .. } = agent;
        if !settings.enabled || !self.is_in_tree() {
            AgentStatus::Idle
        } else if status.current == AgentStatus::OnLink || leader.is_some() {
            status.current
        } else if !settings.has_goal() {
            AgentStatus::Idle
        } else if status.own_serial != settings.goal_serial {
            AgentStatus::Waiting
        } else if status.current == AgentStatus::Arrived
            && !settings.arrival.is_reached()
            && settings.reach() > 0.0
        {
            AgentStatus::Moving
        } else {
            status.current
        }
    }

    pub fn announce_status(&self) {
        let (status, goal, told) = (self.status(), self.get().status.goal, self.get().status.told);
        if status == told.0 && !(status.is_verdict() && goal != told.1) {
            return;
        }
        // Between two verdicts that are alike, it has waited for an instant.
        let next = if status == told.0 { AgentStatus::Waiting } else { status };
        self.get_mut().status.told = (next, goal);
        if next.is_verdict() {
            self.tell_verdict(cached_name!(c"status_changed"), vslice![next as i64]);
        } else {
            self.emit(cached_name!(c"status_changed"), vslice![next as i64]);
        }
        if next != status {
            self.announce_status();
        }
    }
}
