//! What an agent is doing, and what its locomotor reports.

use crate::base::NodeId;
use crate::nav::mesh::Link;

/// What a game is told that an agent is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AgentStatus {
    #[default]
    Idle,
    Waiting,
    Moving,
    Queued,
    OnLink,
    Arrived,
    Unreachable,
    Blocked,
}

impl AgentStatus {
    /// Whether this is one of the three ways in which a move ends.
    pub fn is_result(self) -> bool {
        matches!(self, Self::Arrived | Self::Unreachable | Self::Blocked)
    }
}

/// Why an agent does not get to its goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Unreachable,
    Blocked,
}

/// Why an agent has planned a new path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RepathReason {
    NewTarget,
    LeftPath,
    TargetMoved,
    MeshChanged,
    Stuck,
    SearchLimit,
}

/// What has happened to a locomotor in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentEvent {
    PathChanged(RepathReason),
    Unreachable,
    Blocked,
    /// The agent stands at a shut door that it may pass.
    DoorAsked(NodeId),
    LinkEntered(Link),
    LinkExited,
    /// The body has yet to stand on any floor, and may have fallen out of the level.
    NoFloor {
        has_fallen: bool,
    },
}

impl AgentEvent {
    pub fn failure(self) -> Option<Failure> {
        match self {
            Self::Unreachable => Some(Failure::Unreachable),
            Self::Blocked => Some(Failure::Blocked),
            _ => None,
        }
    }
}
