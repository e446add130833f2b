//! Flies a thrown member as a ball: ballistic motion, with collide-and-slide against the collision cache.
//! Balls do not meet each other, so a flight needs no state but its place and its velocity.

use crate::collision::CollisionCache;
use glam::Vec3;

/// Coulomb friction: the speed lost along a surface, for each unit of speed lost into it.
const FRICTION: f32 = 0.15;
/// The share of its speed into a surface with which a ball bounces back.
const RESTITUTION: f32 = 0.2;
/// A ball that hits with less speed than it gains in this many ticks does not bounce, so that it can come to rest.
const RESTING_TICKS: f32 = 4.0;
/// The surfaces that a ball meets in one tick, after which it waits for the next. A corner has three.
const MAX_BOUNCES: usize = 4;
/// A surface whose normal points up by less than this is a wall, on which nothing lands.
const LEAST_TILT: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct Ball {
    pub center: Vec3,
    pub radius: f32,
    pub velocity: Vec3,
}

/// What balls fly through.
pub(super) struct Airspace<'a> {
    pub cache: &'a CollisionCache,
    /// The layers of the ground that stops them.
    pub mask: u32,
    pub gravity: f32,
}

impl Airspace<'_> {
    /// Moves a ball through one tick. Returns whether it has struck something from above.
    pub fn fly(&self, ball: &mut Ball, delta: f32) -> bool {
        ball.velocity.y -= self.gravity * delta;
        let resting_speed = RESTING_TICKS * self.gravity.abs() * delta;
        let mut time_left = delta;
        let mut has_struck = false;
        for _ in 0..MAX_BOUNCES {
            let motion = ball.velocity * time_left;
            let Some(hit) = self.cache.sweep_ball(ball.center, ball.radius, motion, self.mask)
            else {
                ball.center += motion;
                break;
            };
            ball.center += motion * hit.share;
            time_left *= 1.0 - hit.share;
            ball.velocity = bounce(ball.velocity, hit.normal, resting_speed);
            has_struck |= hit.normal.y > LEAST_TILT;
        }
        has_struck
    }
}

fn bounce(velocity: Vec3, normal: Vec3, resting_speed: f32) -> Vec3 {
    let impact = -velocity.dot(normal);
    let rebound = if impact > resting_speed { RESTITUTION * impact } else { 0.0 };
    let along = velocity + normal * impact;
    along.move_towards(Vec3::ZERO, FRICTION * (impact + rebound)) + normal * rebound
}
