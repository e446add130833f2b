//! Walks a guard through the points of a tactical path.

use super::commands::{Commands, MoveResult};
use super::tick::Senses;
use super::tuning::MIND;
use crate::tactics::{PathPoint, TacticalPath};
use glam::Vec3;
use std::collections::VecDeque;

#[derive(Clone, Debug, Default)]
pub(crate) struct Way {
    /// The points that are still ahead.
    pub points: VecDeque<PathPoint>,
}

impl From<TacticalPath> for Way {
    fn from(path: TacticalPath) -> Self {
        Self { points: path.points.into() }
    }
}

impl Way {
    pub fn straight_to(place: Vec3) -> Self {
        Self { points: [PathPoint { place, is_shelter: false }].into() }
    }

    pub fn end(&self) -> Option<Vec3> {
        self.points.back().map(|point| point.place)
    }

    /// The shelter that the guard is going to or waits at, if that is its next point.
    pub fn next_shelter(&self) -> Option<Vec3> {
        self.points.front().filter(|point| point.is_shelter).map(|point| point.place)
    }

    /// Commands the body for one tick, and tells whether it has come to the end. Unless it `may_leave_shelter`,
    /// the guard stops at the next one.
    pub fn follow(
        &mut self,
        commands: &mut Commands,
        senses: &Senses,
        speed: f32,
        may_leave_shelter: bool,
    ) -> MoveResult {
        while let Some(&PathPoint { place, is_shelter }) = self.points.front() {
            let holds = is_shelter && !may_leave_shelter;
            if holds || self.points.len() == 1 {
                let within =
                    if senses.is_held_up { senses.loose_reach() } else { senses.close_reach() };
                let result = commands.go_to(senses, place, speed, within);
                if holds || result == MoveResult::Underway {
                    return MoveResult::Underway;
                }
                self.points.clear();
                commands.stand();
                return result;
            }
            let reach = MIND.passing_distance * senses.scale;
            // A guard in a crowd cannot get to the very point.
            let reach = if senses.is_held_up { 3.0 * reach } else { reach };
            let is_passed = place.distance(senses.feet) < reach && !senses.is_waiting;
            if !is_passed {
                match commands.go_through(senses, place, speed, senses.close_reach()) {
                    MoveResult::Arrived => {}
                    result => return result,
                }
            }
            self.points.pop_front();
        }
        commands.stand();
        MoveResult::Arrived
    }

    pub fn shift(&mut self, by: Vec3) {
        self.points.iter_mut().for_each(|point| point.place += by);
    }
}
