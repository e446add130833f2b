//! What a crowd is told in each tick, and what it gives back.

use super::agent::AgentKey;
use super::corridor::RepathReason;
use super::gait::{Gait, Shove};
use super::spiral::Spiral;
use crate::base::NodeId;
use crate::nav::mesh::Link;
use crate::nav::query::Planner;
use glam::{Vec2, Vec3};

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
    /// While it has no order.
    pub speed: f32,
    pub gait: Gait,
    pub wall_margin: f32,
    /// Without a move request it still rides platforms and makes room.
    pub has_idle_physics: bool,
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
            speed: 3.5,
            gait: Gait::default(),
            wall_margin: 0.0,
            has_idle_physics: false,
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
pub struct MoveRequest {
    pub source: NodeId,
    /// Counts the goals that the source has had.
    pub serial: u32,
    /// The node whose position the goal is.
    pub target: Option<NodeId>,
    pub goal: Vec3,
    pub speed: f32,
    pub approach: Spiral,
    pub has_arrived: bool,
}

impl MoveRequest {
    /// Metres. A position that changes by less than this can keep its path.
    pub const NEAR: f32 = 3.0;

    pub(super) fn continues(&self, last: &Self) -> bool {
        let identity =
            |request: &Self| (request.source, request.serial, request.approach.lean.signum());
        identity(self) == identity(last)
    }

    /// Whether it is the last one's position, assigned again a little further on.
    pub(super) fn nudges(&self, last: &Self) -> bool {
        self.source == last.source
            && self.target.or(last.target).is_none()
            && self.goal.distance(last.goal) < Self::NEAR
    }
}

/// One agent in one tick. An agent without an input is paused.
#[derive(Clone, Copy, Debug)]
pub struct AgentInput {
    pub agent: AgentKey,
    pub feet: Vec3,
    pub request: Option<MoveRequest>,
    /// Its front, if it has to walk the way that it faces.
    pub facing: Option<Vec2>,
    /// For an agent that only the mesh keeps out of walls.
    pub shove: Shove,
    pub settings: AgentSettings,
}

impl AgentInput {
    /// In other units.
    pub fn scaled(mut self, factor: f32) -> Self {
        let AgentSettings { snap_distance, max_explore_distance, speed, gait, wall_margin, .. } =
            &mut self.settings;
        for length in
            [snap_distance, max_explore_distance, speed, &mut gait.acceleration, wall_margin]
        {
            *length *= factor;
        }
        if let Some(request) = &mut self.request {
            (request.goal, request.speed) = (request.goal * factor, request.speed * factor);
            request.approach.stop_distance *= factor;
        }
        Self { feet: self.feet * factor, shove: self.shove.scaled(factor), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Walk {
    /// Over its floor. The vertical part keeps to the mesh, for whatever does not find its own height.
    pub velocity: Vec3,
    /// The way to face, or zero.
    pub heading: Vec2,
    /// Where its path ends, if the way there is straight and that is the goal.
    pub end: Option<Vec3>,
    /// How far a platform has carried it since the last tick, and turned it from X toward Z.
    pub carriage: Vec3,
    pub spin: f32,
    /// It is on a platform or steps on or off one, or stands where one may yet be baked.
    pub is_aboard: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentMotion {
    /// It is left as it is.
    Hold,
    /// It has nowhere to go.
    Rest,
    Walk(Walk),
    /// It is put at `feet` whatever is in the way.
    Carry {
        feet: Vec3,
        heading: Vec3,
    },
}

impl AgentMotion {
    /// In other units.
    pub fn scaled(self, factor: f32) -> Self {
        match self {
            Self::Walk(walk) => Self::Walk(Walk {
                velocity: walk.velocity * factor,
                end: walk.end.map(|end| end * factor),
                carriage: walk.carriage * factor,
                ..walk
            }),
            Self::Carry { feet, heading } => Self::Carry { feet: feet * factor, heading },
            still => still,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentEvent {
    PathChanged(RepathReason),
    Unreachable,
    Blocked,
    /// It stands at a shut door that it may pass.
    DoorAsked(NodeId),
    LinkEntered(Link),
    LinkExited,
}

/// What agents between them want of a door or a platform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FixtureEvent {
    DoorLeft(NodeId),
    StopRequested(NodeId, usize),
}

/// Its numbers are those of the inputs.
#[derive(Default)]
pub struct CrowdOutput {
    pub motions: Vec<AgentMotion>,
    /// By input, and for each in the order that they happened.
    pub events: Vec<(usize, AgentEvent)>,
    pub fixture_events: Vec<FixtureEvent>,
}
