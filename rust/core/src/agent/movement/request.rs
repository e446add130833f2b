//! The move request: what a locomotor is asked to do in one tick.

use super::spiral::Spiral;
use crate::base::NodeId;
use glam::Vec3;

/// Tells one goal from every other: the node that has it, and that node's count of goals.
pub type RequestId = (NodeId, u32);

/// Where an agent is to go: its own goal, or a flank tactic's.
#[derive(Clone, Copy, Debug)]
pub struct MoveRequest {
    /// The agent or flank tactic whose goal this is.
    pub source: NodeId,
    /// Counts the goals that the source has had.
    pub serial: u32,
    /// The node whose position the goal is.
    pub target: Option<NodeId>,
    pub goal: Vec3,
    pub goal_velocity: Vec3,
    pub speed: f32,
    pub approach: Spiral,
    pub has_arrived: bool,
    /// The goal is only a point on the way, so the agent does not brake for it.
    pub is_passing: bool,
}

impl MoveRequest {
    /// Metres. A position that changes by less than this can keep its path.
    pub const NEAR: f32 = 3.0;

    pub fn id(&self) -> RequestId {
        (self.source, self.serial)
    }

    /// The speed that an agent at a place brakes to. If it braked to a stop for a goal that is leaving, it would trail
    /// that by its braking distance, and never arrive.
    pub fn final_speed(&self, place: Vec3) -> f32 {
        let leaving = self.goal_velocity.dot((self.goal - place).normalize_or_zero());
        // A flanker closes in at only a part of its speed.
        leaving.max(0.0) * self.approach.lean.hypot(1.0)
    }

    /// Whether this is the same goal as in the last tick, approached from the same side.
    pub(crate) fn continues(&self, last: &Self) -> bool {
        let identity =
            |request: &Self| (request.source, request.serial, request.approach.lean.signum());
        identity(self) == identity(last)
    }

    /// Whether it is the last one's position, assigned again a little further on.
    pub(crate) fn nudges(&self, last: &Self) -> bool {
        self.source == last.source
            && self.target.or(last.target).is_none()
            && self.goal.distance(last.goal) < Self::NEAR
    }
}
