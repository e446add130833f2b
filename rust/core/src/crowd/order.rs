//! What a crowd is told in each tick, and what it gives back.

use super::agent::AgentKey;
use super::corridor::RepathReason;
use super::spiral::Spiral;
use crate::base::NodeId;
use crate::nav::mesh::Link;
use crate::nav::query::Planner;
use glam::Vec3;

/// Metres. A position that changes by less than this is the same goal on the move.
const SAME_GOAL: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AgentSettings {
    pub snap_distance: f32,
    /// Of one search.
    pub max_nodes: usize,
    pub stuck_time: f32,
    pub max_explore_distance: f32,
    /// The higher gives way less. `None` takes no part in avoidance.
    pub avoidance_priority: Option<f32>,
    pub link_handling: LinkHandling,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            snap_distance: Planner::SNAP_DISTANCE,
            max_nodes: 500,
            stuck_time: 2.0,
            max_explore_distance: 2000.0,
            avoidance_priority: Some(1.0),
            link_handling: LinkHandling::Carry,
        }
    }
}

/// What becomes of an agent that is on a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkHandling {
    Carry,
    /// The game carries it, and calls `Crowd::leave_link`.
    Wait,
    LetGo,
}

/// Where an agent is to go: its own goal, or a flank tactic's.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub source: NodeId,
    /// Counts the goals that the source has had.
    pub serial: u32,
    /// The goal is a node's position, and not a fixed one.
    pub is_target: bool,
    pub goal: Vec3,
    pub speed: f32,
    pub approach: Spiral,
    pub has_arrived: bool,
}

impl Order {
    pub(super) fn continues(&self, last: &Self) -> bool {
        let identity = |order: &Self| (order.source, order.serial, order.approach.lean.signum());
        identity(self) == identity(last)
    }

    /// Whether it is the last one's position, assigned again a little further on.
    pub(super) fn nudges(&self, last: &Self) -> bool {
        self.source == last.source
            && !(self.is_target || last.is_target)
            && self.goal.distance(last.goal) < SAME_GOAL
    }
}

/// One agent in one tick. An agent without an input is paused.
#[derive(Clone, Copy, Debug)]
pub struct AgentInput {
    pub agent: AgentKey,
    pub feet: Vec3,
    pub order: Option<Order>,
    pub settings: AgentSettings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentMotion {
    /// It is left as it is.
    Hold,
    /// It has nowhere to go.
    Rest,
    Walk {
        /// Its vertical part keeps to the mesh, for whatever does not find its own height.
        velocity: Vec3,
        /// Where its path ends, if the way there is straight and that is the goal.
        end: Option<Vec3>,
    },
    /// It is put at `feet` whatever is in the way.
    Carry { feet: Vec3, heading: Vec3 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentEvent {
    PathChanged(RepathReason),
    Unreachable,
    LinkEntered(Link),
    LinkExited,
}

/// Its numbers are those of the inputs.
#[derive(Default)]
pub struct CrowdOutput {
    pub motions: Vec<AgentMotion>,
    /// By input, and for each in the order that they happened.
    pub events: Vec<(usize, AgentEvent)>,
}
