//! An agent's place in the queue for a door, a link or a platform.

use crate::base::NodeId;
use crate::nav::query::BoardingLink;
use glam::{Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Want {
    /// The agent wants to pass a door, from its front or from its back.
    Door {
        is_front: bool,
    },
    /// The agent wants to cross a link in this direction.
    Link(Vec3),
    BoardingLink(BoardingLink),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Waiting,
    Granted,
    UnderWay,
}

#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub facility: NodeId,
    pub want: Want,
    pub stage: Stage,
    /// The tick in which it was made, or in which the agent set foot on its link.
    pub since: u64,
    /// Metres to the checkpoint, and how far short of it the agent has to stop, if it has to.
    pub distance: f32,
    pub hold: Option<f32>,
    /// The way out, for one that has to wait and stands where others come through.
    pub retreat: Option<Vec2>,
    /// The agent stands and waits.
    pub is_held: bool,
    /// Seconds for which it has been held, and for which nothing has moved in its queue.
    pub held_time: f32,
    pub idle_time: f32,
    /// For the door to open.
    pub has_asked: bool,
    /// Seconds for which it lets others go first, having just failed to board.
    pub back_off: f32,
    pub radius: f32,
    /// The least `distance` since the agent got its turn, updated in steps of half a radius.
    pub nearest: f32,
    /// The seconds since `nearest` was last updated.
    pub stalled_for: f32,
}

impl Claim {
    pub fn new(facility: NodeId, want: Want, since: u64, radius: f32) -> Self {
        Self {
            facility,
            want,
            stage: Stage::Waiting,
            since,
            distance: 0.0,
            hold: None,
            retreat: None,
            is_held: false,
            held_time: 0.0,
            idle_time: 0.0,
            has_asked: false,
            back_off: 0.0,
            radius,
            nearest: f32::INFINITY,
            stalled_for: 0.0,
        }
    }

    pub fn is_in_use(&self) -> bool {
        self.is_held || self.stage == Stage::UnderWay || self.distance < 2.5 * self.radius
    }

    /// Makes it wait at a place in a line that leaves room for those who come out.
    pub fn queue_at(&mut self, place: usize) {
        self.stage = Stage::Waiting;
        self.hold = Some(self.radius * (4.5 + 1.5 * place as f32));
    }

    /// Counts a tick, and returns the seconds for which the agent has had its turn without getting nearer.
    pub fn watch_turn(&mut self, delta: f32) -> f32 {
        self.stalled_for += delta;
        if self.stage != Stage::Granted {
            (self.nearest, self.stalled_for) = (f32::INFINITY, 0.0);
        } else if self.distance < self.nearest - self.radius / 2.0 {
            (self.nearest, self.stalled_for) = (self.distance, 0.0);
        }
        self.stalled_for
    }

    pub fn grant(&mut self) {
        self.stage = if self.stage == Stage::Waiting { Stage::Granted } else { self.stage };
        self.hold = None;
        self.retreat = None;
    }
}

/// A claim with what the rules of its facility need to know of its agent.
pub struct Claimant {
    pub claim: Claim,
    /// The number of its input.
    pub index: usize,
    pub feet: Vec3,
    pub height: f32,
    /// Metres that the agent has come along its link.
    pub travelled: f32,
    pub is_moving: bool,
}
