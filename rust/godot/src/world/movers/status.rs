//! An agent's status, and the signal that tells of it.

use super::agent::AgentNode;
use crate::class::Instance;
use crate::ffi::cached_name;
use crate::world::WorldDimension;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::crowd::{AgentEvent, AgentStatus, MoveRequest};
use prowl_core::glam::Vec3;
use prowl_core::save::Failure;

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
    known_failure: Option<KnownFailure>,
}

/// A failure that the game heard of before a save, or before the agent left the tree. The agent plans
/// afresh after either, and must not report it again.
#[derive(Clone, Copy)]
struct KnownFailure {
    failure: Failure,
    /// The goal and the parent's place, from the first tick afterwards.
    start: Option<(GoalId, Vec3)>,
}

impl StatusWatch {
    /// Each goal's move result is news, even if it is the same as the last one's.
    pub fn has_news(&self) -> bool {
        self.current != self.told.0 || self.current.is_result() && self.goal != self.told.1
    }
}

impl<D: WorldDimension> AgentNode<D> {
    /// The failure that the game has been told of, for the present goal.
    pub fn failure(&self) -> Option<Failure> {
        let is_current =
            self.leader.is_some() || self.status.own_serial == self.settings.goal_serial;
        match self.status.current {
            _ if !is_current => None,
            AgentStatus::Unreachable => Some(Failure::Unreachable),
            AgentStatus::Blocked => Some(Failure::Blocked),
            _ => self.status.known_failure.map(|old| old.failure),
        }
    }

    /// The game knows of this failure, so it is not signalled when the agent next comes to it.
    pub fn expect_failure(&mut self, failure: Option<Failure>) {
        self.status.known_failure = failure.map(|failure| KnownFailure { failure, start: None });
    }

    /// Whether an event only repeats what the game knows.
    pub(super) fn is_known_failure(
        &mut self,
        event: AgentEvent,
        request: Option<MoveRequest>,
    ) -> bool {
        let Some(KnownFailure { failure, start }) = self.status.known_failure.take() else {
            return false;
        };
        let goal = request.map(|request| (request.source, request.serial));
        (failure == Failure::Blocked) == (event == AgentEvent::Blocked)
            && start.is_none_or(|(first_goal, _)| first_goal == goal)
    }

    /// Once it has another goal or has got a metre further, any failure is a new one.
    pub(super) fn review_known_failure(&mut self) {
        let StatusWatch { known_failure, goal, .. } = &mut self.status;
        let Some((old, parent)) = known_failure.as_mut().zip(self.settings.parent.as_ref()) else {
            return;
        };
        let place = D::position(&parent.node);
        let (first_goal, first_place) = *old.start.get_or_insert((*goal, place));
        if goal.is_none() || first_goal != *goal || first_place.distance(place) > D::METRE {
            *known_failure = None;
        }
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
        let status = self.status();
        let goal = self.get().status.goal;
        let told = self.get().status.told;
        if status == told.0 && !(status.is_result() && goal != told.1) {
            return;
        }
        // Between two move results that are alike, it has waited for an instant.
        let next = if status == told.0 { AgentStatus::Waiting } else { status };
        self.get_mut().status.told = (next, goal);
        if next.is_result() {
            self.emit_result(cached_name!(c"status_changed"), vslice![next as i64]);
        } else {
            self.emit(cached_name!(c"status_changed"), vslice![next as i64]);
        }
        if next != status {
            self.announce_status();
        }
    }
}
