//! Flies a thrown member as a ball: ballistic motion, with collide-and-slide against the collision cache.
//! Balls do not meet each other, so a flight needs no state but its place and its velocity.

use crate::base::tuning;
use crate::collision::CollisionCache;
use glam::Vec3;

tuning! {
    /// How a thrown member bounces.
    BALL: BallSettings {
        /// Coulomb friction: the speed lost along a surface, for each unit of speed lost into it. At 0 a
        /// ball never stops.
        friction: f32 = 0.15,
        /// The share of its speed into a surface with which a ball bounces back. More makes members seem
        /// rubbery.
        restitution: f32 = 0.2,
        /// A ball that hits with less speed than it gains in this many ticks does not bounce. At 0 it
        /// would never come to rest.
        resting_ticks: f32 = 4.0,
        /// The surfaces that a ball meets in one tick, after which it waits for the next. With fewer
        /// than three it would catch in corners.
        max_bounces: usize = 4,
        /// A surface whose normal points up by less than this is a wall, on which nothing lands.
        least_tilt: f32 = 0.1,
    }
}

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
        let resting_speed = BALL.resting_ticks * self.gravity.abs() * delta;
        let mut time_left = delta;
        let mut has_struck = false;
        for _ in 0..BALL.max_bounces {
            let motion = ball.velocity * time_left;
            let Some(hit) = self.cache.sweep_ball(ball.center, ball.radius, motion, self.mask)
            else {
                ball.center += motion;
                break;
            };
            ball.center += motion * hit.share;
            time_left *= 1.0 - hit.share;
            ball.velocity = bounce(ball.velocity, hit.normal, resting_speed);
            has_struck |= hit.normal.y > BALL.least_tilt;
        }
        has_struck
    }
}

fn bounce(velocity: Vec3, normal: Vec3, resting_speed: f32) -> Vec3 {
    let impact = -velocity.dot(normal);
    let rebound = if impact > resting_speed { BALL.restitution * impact } else { 0.0 };
    let along = velocity + normal * impact;
    along.move_towards(Vec3::ZERO, BALL.friction * (impact + rebound)) + normal * rebound
}
