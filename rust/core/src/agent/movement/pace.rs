//! Keeps an agent that has caught up with a moving goal at its stop distance, so that it does not stop and start.

use super::{MoveRequest, Spiral};
use crate::base::tuning;
use glam::{Vec3, Vec3Swizzles};

tuning! {
    /// How an agent matches its goal's speed.
    PACE: PaceSettings {
        /// Seconds over which the goal's velocity is averaged. A goal that is moved in `_process` skips ticks.
        smoothing: f32 = 0.05,
        /// Seconds without a move after which the goal stands.
        still_time: f32 = 0.06,
        /// The share of the stop distance a second under which a goal does not count as leaving.
        least_speed: f32 = 0.05,
        /// Metres a second that are added for each metre by which the agent is behind. With more, it surges.
        gain: f32 = 4.0,
        /// The share of its stop distance that the agent aims for meanwhile. At 1 it would brake in every tick.
        aim_share: f32 = 0.25,
    }
}

/// How fast a goal moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    last_place: Option<Vec3>,
    velocity: Vec3,
    still_for: f32,
}

impl Pace {
    /// Notes where the goal is in this tick. `drift` gives the velocity of the floor under the agent.
    pub fn observe(&mut self, place: Vec3, delta: f32, drift: impl FnOnce() -> Vec3) {
        let step = place - self.last_place.replace(place).unwrap_or(place);
        let had_stood = self.still_for >= PACE.still_time;
        self.still_for = if step == Vec3::ZERO { self.still_for + delta } else { 0.0 };
        // One step after a rest may be a teleport, which says nothing of a speed.
        if had_stood || !(step / delta).length().is_finite() {
            self.velocity = Vec3::ZERO;
        } else {
            let velocity = if step == Vec3::ZERO { step } else { step / delta - drift() };
            self.velocity = self.velocity.lerp(velocity, 1.0 - (-delta / PACE.smoothing).exp());
        }
    }

    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    pub fn is_moving(&self) -> bool {
        self.velocity != Vec3::ZERO
    }

    /// The request of an agent that has arrived, while its goal is leaving. `gap` leads to the goal, and
    /// `distance` is how long that is to stay.
    pub fn keep_up(&self, request: MoveRequest, gap: Vec3, distance: f32) -> MoveRequest {
        let (direction, length) = gap.xz().normalize_and_length();
        let leaving = self.velocity.xz().dot(direction);
        let speed = leaving + PACE.gain * (length - distance);
        if leaving.min(speed) < PACE.least_speed * distance {
            return request;
        }
        // In a side view a speed of 0 stands for the map's, which is no limit here.
        let speed = if request.speed > 0.0 { speed.min(request.speed) } else { speed };
        let approach = Spiral {
            stop_distance: PACE.aim_share * request.approach.stop_distance,
            ..request.approach
        };
        MoveRequest { speed, approach, has_arrived: false, ..request }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DELTA: f32 = 1.0 / 60.0;

    #[test]
    fn a_steady_goal_is_measured_though_it_skips_every_other_tick() {
        let mut pace = Pace::default();
        for tick in 0..60 {
            pace.observe(Vec3::X * (tick / 2 * 2) as f32 * 3.0 * DELTA, DELTA, || Vec3::ZERO);
        }
        assert!((pace.velocity.x - 3.0).abs() < 0.6, "{pace:?}");
    }

    #[test]
    fn a_teleport_is_no_pace() {
        let mut pace = Pace::default();
        for tick in 0..20 {
            pace.observe(if tick < 10 { Vec3::ZERO } else { Vec3::X }, DELTA, || Vec3::ZERO);
            assert!(!pace.is_moving());
        }
    }
}
