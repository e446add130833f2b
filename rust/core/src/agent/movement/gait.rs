//! Limits on speeding up and turning, and shoves. Directions are in the XZ plane.

use glam::Vec2;
use std::f32::consts::FRAC_PI_2;

/// Radians between its front and its way at which a mover begins to slow, and at which it stands.
const ASKEW: [f32; 2] = [0.35, 1.05];
/// Radians by which it may face off the way that it is still moving.
const MAX_LEAD: f32 = 0.7;

/// 0 is no limit, for both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gait {
    pub acceleration: f32,
    /// Radians a second.
    pub max_turn_speed: f32,
}

impl Gait {
    /// Each limit that it does not set is the other's.
    pub fn or(self, other: Self) -> Self {
        let pick = |own: f32, other: f32| if own > 0.0 { own } else { other };
        Self {
            acceleration: pick(self.acceleration, other.acceleration),
            max_turn_speed: pick(self.max_turn_speed, other.max_turn_speed),
        }
    }

    /// The most speed from which it can slow to `final_speed` within `distance`, in ticks of `delta`.
    pub fn braking_speed(&self, distance: f32, final_speed: f32, delta: f32) -> f32 {
        if self.acceleration <= 0.0 {
            return f32::INFINITY;
        }
        let half_step = self.acceleration * delta / 2.0;
        let squared =
            (half_step + final_speed).powi(2) + 2.0 * self.acceleration * distance.max(0.0);
        squared.sqrt() - half_step
    }

    /// The speed at which a turn by `angle` swings out by `slack`.
    pub fn corner_speed(&self, angle: f32, slack: f32) -> f32 {
        (2.0 * self.acceleration * slack).sqrt() / angle.abs().clamp(1e-3, FRAC_PI_2).sin()
    }

    /// The velocity of this tick, and the way to face. `facing` is `None` for a mover that may walk
    /// in any direction.
    pub fn limit(
        &self,
        last: Vec2,
        wanted: Vec2,
        facing: Option<Vec2>,
        delta: f32,
    ) -> (Vec2, Vec2) {
        let facing = facing.filter(|_| self.max_turn_speed > 0.0 && wanted != Vec2::ZERO);
        let askew = facing.map_or(0.0, |facing| facing.angle_to(wanted).abs());
        let allowed = wanted * ((ASKEW[1] - askew) / (ASKEW[1] - ASKEW[0])).clamp(0.0, 1.0);
        if self.acceleration <= 0.0 {
            return (allowed, wanted);
        }
        let velocity = last.move_towards(allowed, self.acceleration * delta);
        let is_under_way = velocity.length() > self.acceleration * delta * 1.01;
        let heading = if is_under_way && wanted != Vec2::ZERO {
            Vec2::from_angle(velocity.angle_to(wanted).clamp(-MAX_LEAD, MAX_LEAD)).rotate(velocity)
        } else {
            wanted
        };
        (velocity, heading)
    }

    pub fn limit_turn(&self, angle: f32, delta: f32) -> f32 {
        let most = if self.max_turn_speed > 0.0 { self.max_turn_speed * delta } else { f32::MAX };
        angle.clamp(-most, most)
    }
}

/// A velocity that dies away evenly.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shove {
    velocity: Vec2,
    time_left: f32,
}

impl Shove {
    /// Seconds in which a shove dies away.
    const DURATION: f32 = 0.5;

    pub fn add(&mut self, velocity: Vec2) {
        *self = Self { velocity: self.velocity() + velocity, time_left: Self::DURATION };
    }

    pub fn is_over(&self) -> bool {
        self.time_left <= 0.0
    }

    pub fn velocity(&self) -> Vec2 {
        self.velocity * (self.time_left / Self::DURATION)
    }

    /// With a mover's own velocity, of which a strong shove leaves nothing.
    pub fn joined_by(&self, own: Vec2) -> Vec2 {
        let shove = self.velocity();
        shove + own.clamp_length_max((own.length() - shove.length()).max(0.0))
    }

    pub fn fade(&mut self, delta: f32) {
        self.time_left = (self.time_left - delta).max(0.0);
    }
}
