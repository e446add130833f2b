//! Arriving and turning, for everything that moves a character. Directions are in the XZ plane.

use glam::{Vec2, Vec3, Vec3Swizzles};

/// Metres above or below a goal at which a mover still counts as beside it.
pub const ARRIVAL_HEIGHT: f32 = 2.0;

/// An arrival ends when the gap has grown by this factor.
const REOPENING: f32 = 1.1;

/// What lies between a mover and its goal.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// From the mover to the goal itself.
    pub straight: Vec3,
    /// From the mover to the nearest place to the goal that it can stand on. `None` while a way round
    /// leads there, or while it has no path.
    pub walkable: Option<Vec3>,
    /// It has no path yet, as after a load or while its map bakes.
    pub is_waiting: bool,
}

impl Gap {
    /// For a mover that needs no path.
    pub fn direct(straight: Vec3) -> Self {
        Self { straight, walkable: Some(straight), is_waiting: false }
    }
}

/// Whether a mover is at its goal. Once there, it stays so until the gap has reopened by a tenth.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrival {
    /// The distance on the plane and the height beyond which the arrival ends.
    holds_within: Option<Vec2>,
    touch_distance: f32,
    /// From the goal to the nearest place that the mover can stand on, when that was last known.
    standoff: Vec3,
    /// It comes from a saved state, and takes its limits from the first gap that it is given.
    is_restored: bool,
}

impl Arrival {
    pub fn is_reached(&self) -> bool {
        self.holds_within.is_some() || self.is_restored
    }

    /// How far from its goal a mover that has arrived is to stay.
    pub fn resting_distance(&self, stop_distance: f32) -> f32 {
        stop_distance.max(self.touch_distance) + self.standoff()
    }

    /// How far it is on the plane from the goal to the nearest place that the mover can stand on.
    pub fn standoff(&self) -> f32 {
        self.standoff.xz().length()
    }

    /// An arrival that was announced before a save.
    pub fn restored() -> Self {
        Self { is_restored: true, ..Self::default() }
    }

    /// Ends an arrival if the goal has been moved to a `gap` that is too wide for it.
    pub fn recheck(&mut self, gap: Vec3, stop_distance: f32) {
        if self.is_reached() {
            self.judge(Some(gap), stop_distance, false);
        }
    }

    /// Returns true on arriving, and not while the arrival lasts. A wait for a path does not end it.
    pub fn update(&mut self, gap: Gap, stop_distance: f32, touching: bool) -> bool {
        let is_kept = gap.is_waiting && self.is_reached();
        let last_known = is_kept.then_some(gap.straight + self.standoff);
        let has_arrived = self.judge(gap.walkable.or(last_known), stop_distance, touching);
        if let Some(walkable) = gap.walkable {
            self.standoff = walkable - gap.straight;
        }
        has_arrived
    }

    fn judge(&mut self, gap: Option<Vec3>, stop_distance: f32, touching: bool) -> bool {
        let Some(gap) = gap.filter(|_| stop_distance > 0.0) else {
            *self = Self::default();
            return false;
        };
        if std::mem::take(&mut self.is_restored) {
            self.judge(Some(gap), stop_distance, true);
            return false;
        }
        let gap = Vec2::new(gap.xz().length(), gap.y.abs());
        if let Some(limits) = self.holds_within {
            let distance = limits.x.min(stop_distance.max(self.touch_distance) * REOPENING);
            if gap.x > distance || gap.y > limits.y {
                *self = Self::default();
            }
        } else if touching || is_within(gap.x, stop_distance) && gap.y <= ARRIVAL_HEIGHT {
            self.touch_distance = if touching { gap.x } else { 0.0 };
            self.holds_within = Some(gap.max(Vec2::new(stop_distance, ARRIVAL_HEIGHT)) * REOPENING);
            return true;
        }
        false
    }
}

/// Allows for the rounding in a step that was meant to end exactly at `stop_distance`.
pub fn is_within(distance: f32, stop_distance: f32) -> bool {
    distance <= stop_distance.max(0.0) * 1.001 + 1e-4
}

/// The angle to turn by in `delta` seconds, from X toward Z, to bring `facing` round to `wanted`
/// the short way. `rate` is the share of the remaining turn made per 1/60 s.
pub fn turn_toward(facing: Vec2, wanted: Vec2, rate: f32, delta: f32) -> f32 {
    if facing.length_squared() < 1e-12 || wanted.length_squared() < 1e-12 {
        return 0.0;
    }
    let remaining = facing.perp_dot(wanted).atan2(facing.dot(wanted));
    remaining * (1.0 - (1.0 - rate).powf(delta * 60.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arrival_repeats_only_after_the_gap_reopens_by_a_tenth() {
        let mut arrival = Arrival::default();
        let fired = [2.0, 1.0, 0.5, 1.09, 1.0, 1.11, 1.0]
            .map(|x| arrival.update(Gap::direct(Vec3::X * x), 1.0, false));
        assert_eq!(fired, [false, true, false, false, false, false, true]);
    }

    #[test]
    fn touching_counts_at_any_distance_and_height_counts_otherwise() {
        let mut arrival = Arrival::default();
        assert!(!arrival.update(Gap::direct(Vec3::Y * 2.1), 1.0, false));
        assert!(!arrival.update(Gap::direct(Vec3::ZERO), 0.0, true));
        assert!(arrival.update(Gap::direct(Vec3::X * 3.0), 1.0, true));
        arrival.update(Gap::direct(Vec3::X * 3.2), 1.0, false);
        assert!(arrival.is_reached());
    }

    #[test]
    fn an_arrival_outlasts_a_wait_for_a_path_unless_the_goal_moves_off() {
        let waiting = |x: f32| Gap { straight: Vec3::X * x, walkable: None, is_waiting: true };
        // The goal is half a metre inside a wall.
        let there = Gap { walkable: Some(Vec3::X), is_waiting: false, ..waiting(1.5) };
        let mut arrival = Arrival::default();
        assert!(!arrival.update(waiting(0.5), 1.0, false));
        assert!(arrival.update(there, 1.0, false));
        for mut arrival in [arrival, Arrival::restored()] {
            assert!(!arrival.update(waiting(1.5), 1.0, false));
            assert!(!arrival.update(there, 1.0, false));
            assert!(arrival.is_reached());
            arrival.update(waiting(3.0), 1.0, false);
            assert!(!arrival.is_reached());
        }
    }

    #[test]
    fn turning_goes_the_short_way_at_one_pace_for_any_tick_rate() {
        for rate in [30, 60, 120] {
            let mut angle = 3.0;
            for _ in 0..rate / 10 {
                angle += turn_toward(
                    Vec2::from_angle(angle),
                    Vec2::from_angle(-3.0),
                    0.2,
                    1.0 / rate as f32,
                );
            }
            let expected = 3.0 + (std::f32::consts::TAU - 6.0) * (1.0 - 0.8f32.powi(6));
            assert!((angle - expected).abs() < 1e-4, "{angle} at {rate}");
        }
    }
}
