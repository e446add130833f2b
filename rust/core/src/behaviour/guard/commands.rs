//! What a mind tells its body: where to go, and where to look.

use super::tick::Senses;
use crate::base::NodeId;
use glam::Vec3;

/// Metres. A destination that moves less than this is the same one, and keeps its path.
pub const SAME_GOAL: f32 = 0.5;

/// Where the body is to go. It stops `within` that many metres, or its agent's own distance if that is less.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MoveCommand {
    #[default]
    Stand,
    GoTo {
        place: Vec3,
        speed: f32,
        within: f32,
        /// The place is only a point on the way, so the body does not brake for it.
        is_passing: bool,
    },
    Follow {
        target: NodeId,
        speed: f32,
        within: f32,
        /// The body may close in from the side, if it has a flank tactic.
        flanks: bool,
    },
}

/// How the body is getting on with the last move command.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MoveResult {
    #[default]
    Underway,
    Arrived,
    /// The body is as near as it will get.
    Failed,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Commands {
    pub movement: MoveCommand,
    /// The place of the last `GoTo`, which the next move result is about.
    pub destination: Option<Vec3>,
    /// The point that the body faces. With `None` it faces the way that it goes.
    pub look_at: Option<Vec3>,
    /// Seconds until a searching guard may change `look_at`.
    pub look_hold: f32,
}

impl Commands {
    pub fn stand(&mut self) {
        self.movement = MoveCommand::Stand;
        self.destination = None;
    }

    /// Sends the body to a place, and returns how far it has got. A new place is always underway.
    pub fn go_to(&mut self, senses: &Senses, place: Vec3, speed: f32, within: f32) -> MoveResult {
        self.movement = MoveCommand::GoTo { place, speed, within, is_passing: false };
        match self.destination.replace(place) {
            Some(last) if last.distance(place) < SAME_GOAL * senses.scale => senses.move_result,
            _ => MoveResult::Underway,
        }
    }

    /// As `go_to`, for a place that the body walks through.
    pub fn go_through(
        &mut self,
        senses: &Senses,
        place: Vec3,
        speed: f32,
        within: f32,
    ) -> MoveResult {
        let result = self.go_to(senses, place, speed, within);
        self.movement = MoveCommand::GoTo { place, speed, within, is_passing: true };
        result
    }

    pub fn follow(&mut self, target: NodeId, speed: f32, within: f32) {
        self.movement = MoveCommand::Follow { target, speed, within, flanks: true };
        self.destination = None;
    }

    /// As `follow`, but by the shortest path.
    pub fn accompany(&mut self, target: NodeId, speed: f32, within: f32) {
        self.movement = MoveCommand::Follow { target, speed, within, flanks: false };
        self.destination = None;
    }

    pub fn is_following(&self) -> bool {
        matches!(self.movement, MoveCommand::Follow { .. })
    }

    /// Turns the body to a unit direction. Zero lets it face the way that it goes.
    pub fn face(&mut self, feet: Vec3, direction: Vec3) {
        // The point is far enough off that a few steps hardly change its direction.
        self.look_at = (direction != Vec3::ZERO).then(|| feet + direction * 10.0);
    }

    pub fn shift(&mut self, by: Vec3) {
        for place in [&mut self.destination, &mut self.look_at].into_iter().flatten() {
            *place += by;
        }
    }
}
