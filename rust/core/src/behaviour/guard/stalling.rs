//! Has a guard that has stood too long, in a jam or a corner, step away and try again.

use super::mind::{Mind, Stride, Turn};
use super::patrol::ON_THE_SPOT;
use super::scene::GuardScene;
use crate::base::saved_state::{Mode, Stage};
use crate::tactics::PositionQuery;

/// It stands while it stays within these metres, and does so for at most these seconds.
const STANDSTILL: f32 = 0.7;
const PATIENCE: f32 = 6.0;
/// The metres that it steps away, and the seconds that it gives each try.
const STEP: (f32, f32) = (1.2, 2.5);
const TRY_TIME: f32 = 0.8;

impl Mind {
    fn may_stand(&self) -> bool {
        match self.mode {
            Mode::Attack | Mode::Look => true,
            Mode::Patrol => self.stride == Stride::Stand && self.stage != Stage::Balk,
            Mode::Investigate => self.stage == Stage::Linger,
            _ => false,
        }
    }

    /// Returns whether that takes up this tick.
    pub(super) fn step_away(&mut self, turn: &mut Turn<impl GuardScene>) -> bool {
        let feet = turn.senses.feet;
        if self.may_stand() || self.stood_at.distance(feet) > STANDSTILL {
            (self.stood_at, self.stood_for, self.way_out) = (feet, 0.0, None);
            return false;
        }
        self.stood_for += if turn.senses.is_waiting { 0.0 } else { turn.delta };
        if self.stood_for > PATIENCE && turn.scene.grants_search() {
            let roll = self.roll();
            self.stood_at = feet;
            let find = |position_query: &mut PositionQuery| {
                let mut places = position_query.reachable_points(feet, STEP.1, 0.5)?;
                places.retain(|place| place.distance(feet) > STEP.0);
                places.get((roll * places.len() as f32) as usize).copied()
            };
            (self.way_out, self.stood_for) =
                (turn.scene.position_query(find).flatten(), PATIENCE - TRY_TIME);
        }
        let speed = turn.temper.walk_speed;
        self.way_out.map(|place| self.go(&turn.senses, place, speed, ON_THE_SPOT)).is_some()
    }
}
