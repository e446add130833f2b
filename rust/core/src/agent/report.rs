//! What the game is told of its agents, once all of them have moved.

use crate::agent::movement::{AgentEvent, RequestId};

/// Something in an agent's set-up that keeps it from moving.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentFault {
    /// The agent has a goal, and no body that it can move.
    NoBody,
    NoMap,
    /// A 2D flank tactic has begun to move a body on its own, which would fly if that is under gravity.
    MayFly,
}

/// An earlier report's handler may have changed anything, so each says which goal it is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentReport {
    Event(AgentEvent, Option<RequestId>),
    Arrived {
        goal_serial: u32,
        is_home: bool,
    },
    /// `Agent::next_status_change` has something to tell.
    StatusChanged,
    FacingChanged(u8),
    Fault(AgentFault),
}
