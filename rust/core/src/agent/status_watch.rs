//! An agent's status, kept apart from what the game was last told, so that each change is told once.

use crate::agent::movement::{AgentStatus, Failure, RequestId};
use glam::Vec3;

/// Metres that an agent has to get further, before a failure that the game knows of counts as a new one.
const FRESH_START: f32 = 1.0;

/// A failure that the game heard of before a save, or before the agent left the tree. The agent plans
/// afresh after either, and must not report it again.
#[derive(Clone, Copy)]
struct KnownFailure {
    failure: Failure,
    /// The goal and the body's place in the first tick afterwards.
    start: Option<(Option<RequestId>, Vec3)>,
}

#[derive(Default)]
pub(super) struct StatusWatch {
    /// The status as the last tick left it.
    pub current: AgentStatus,
    /// The request that the status is about.
    pub request: Option<RequestId>,
    /// The serial of the agent's own goal in that tick.
    pub own_serial: u32,
    /// The last move that has failed, and its goal, until the agent is on its way again.
    pub last_failure: Option<(Failure, Vec3)>,
    told_status: AgentStatus,
    told_request: Option<RequestId>,
    known_failure: Option<KnownFailure>,
}

impl StatusWatch {
    /// Each goal's move result is news, even if it is the same as the last one's.
    pub fn is_news(&self, status: AgentStatus) -> bool {
        status != self.told_status || status.is_result() && self.request != self.told_request
    }

    /// The next status to tell the game, on the way to the true one.
    pub fn next_change(&mut self, status: AgentStatus) -> Option<AgentStatus> {
        if !self.is_news(status) {
            return None;
        }
        // Between two move results that are alike, the agent has waited for an instant.
        self.told_status = if status == self.told_status { AgentStatus::Waiting } else { status };
        self.told_request = self.request;
        Some(self.told_status)
    }

    /// The failure that the game has been told of.
    pub fn failure(&self) -> Option<Failure> {
        match self.current {
            AgentStatus::Unreachable => Some(Failure::Unreachable),
            AgentStatus::Blocked => Some(Failure::Blocked),
            _ => self.known_failure.map(|known| known.failure),
        }
    }

    /// Keeps a failure in mind after its goal has been given up, so that it can still be explained.
    pub fn note_outcome(&mut self, goal: Option<Vec3>) {
        match self.current {
            AgentStatus::Unreachable | AgentStatus::Blocked => {
                self.last_failure = self.failure().zip(goal)
            }
            AgentStatus::Idle | AgentStatus::Waiting => {}
            _ => self.last_failure = None,
        }
    }

    /// Notes a failure that the game knows of, so that it is not reported when the agent next comes to it.
    pub fn expect(&mut self, failure: Option<Failure>) {
        self.known_failure = failure.map(|failure| KnownFailure { failure, start: None });
    }

    /// Whether a failure only repeats what the game knows. Either way, the next one is news.
    pub fn take_known(&mut self, failure: Failure, request: Option<RequestId>) -> bool {
        self.known_failure.take().is_some_and(|known| {
            known.failure == failure && known.start.is_none_or(|(first, _)| first == request)
        })
    }

    /// Forgets a known failure once the agent has another goal or has got further.
    pub fn review_known_failure(&mut self, place: impl FnOnce() -> Option<Vec3>) {
        let Some(known) = &mut self.known_failure else { return };
        let Some(place) = place() else { return };
        let (first_request, first_place) = *known.start.get_or_insert((self.request, place));
        if self.request.is_none()
            || first_request != self.request
            || first_place.distance(place) > FRESH_START
        {
            self.known_failure = None;
        }
    }
}
