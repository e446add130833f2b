//! How a stuck agent gets free.

use glam::{Vec2, Vec3};

/// Seconds that the first try lasts, and that each further one adds.
const DURATION: f32 = 0.8;
const MAX_TRIES: u32 = 4;
/// Radians off its way: a little backward, and nearly straight back.
const ASIDE: f32 = 1.8;
const BACK: f32 = 2.9;
/// Metres within which being stuck again counts as the same trap.
const SAME_TRAP: f32 = 2.5;

#[derive(Default)]
pub(super) struct Sidestep {
    trap: Option<Vec3>,
    tries: u32,
    to_the_left: bool,
    time_left: f32,
}

impl Sidestep {
    /// Each try in one place takes the other side and goes further.
    pub fn start(&mut self, feet: Vec3) {
        let is_same = self.trap.replace(feet).is_some_and(|trap| trap.distance(feet) < SAME_TRAP);
        self.tries = if is_same { (self.tries + 1).min(MAX_TRIES) } else { 1 };
        self.to_the_left = !self.to_the_left;
        self.time_left = DURATION * self.tries as f32;
    }

    /// The velocity to take for `delta` seconds. A later try first backs out, since it may be in a
    /// pocket of standing agents, which the mesh does not show.
    pub fn steer(&mut self, wanted: Vec2, delta: f32) -> Vec2 {
        if self.time_left <= 0.0 {
            return wanted;
        }
        let is_backing = self.tries > 1 && self.time_left > DURATION * self.tries as f32 * 0.6;
        let angle = if is_backing { BACK } else { ASIDE };
        self.time_left -= delta;
        Vec2::from_angle(if self.to_the_left { -angle } else { angle }).rotate(wanted)
    }
}
