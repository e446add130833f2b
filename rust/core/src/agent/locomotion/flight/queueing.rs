//! Has a flier wait behind those who fill the room round its goal. If it pushed on, the whole swarm would shiver.

use super::tuning::FLIGHT;
use glam::Vec3;

#[derive(Default)]
pub(super) struct Queueing {
    /// Where the goal was when the flier last got nearer to it, the distance then, and the seconds since.
    goal: Vec3,
    least_distance: f32,
    stalled_for: f32,
    /// Seconds for which the flier still counts as behind another.
    behind_for: f32,
}

impl Queueing {
    /// Call it when the flier is close behind one that rests at the same goal.
    pub fn note_rester_ahead(&mut self) {
        self.behind_for = FLIGHT.queue_after;
    }

    /// Returns whether the flier is to wait.
    pub fn step(&mut self, (position, radius): (Vec3, f32), goal: Vec3, delta: f32) -> bool {
        let distance = position.distance(goal);
        self.behind_for -= delta;
        self.stalled_for += delta;
        if goal.distance(self.goal) > radius || distance < self.least_distance - radius {
            *self = Self { goal, least_distance: distance, ..Self::default() };
        }
        self.behind_for > 0.0 && self.stalled_for > FLIGHT.queue_after
    }
}
