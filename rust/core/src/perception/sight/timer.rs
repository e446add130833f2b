//! Tells when a detector is next due. Timers are staggered by the golden ratio, so that the work spreads over
//! the ticks.

use crate::base::TIME_SLACK;

/// A detector's own clock, which stands still while the detector is paused.
#[derive(Clone, Copy, Debug)]
pub struct UpdateTimer {
    now: f64,
    interval: f64,
    next_regular: f64,
    next_extra: f64,
    next_audit: f64,
    phase: f32,
}

impl UpdateTimer {
    /// Timers with consecutive `serial`s fall due evenly over the interval, however many there are.
    pub fn new(serial: u32, interval: f64) -> Self {
        /// The golden ratio's fraction, as a share of 2³².
        const GOLDEN_TURN: u32 = 0x9E37_79B9;
        let phase = serial.wrapping_mul(GOLDEN_TURN) as f32 / u32::MAX as f32;
        let mut timer = Self {
            now: 0.0,
            interval: -1.0,
            next_regular: 0.0,
            next_extra: f64::INFINITY,
            next_audit: 0.0,
            phase,
        };
        timer.set_interval(interval);
        timer
    }

    pub fn now(&self) -> f64 {
        self.now
    }

    /// Sets the seconds between regular updates. 0 or less is every tick.
    pub fn set_interval(&mut self, interval: f64) {
        let interval = interval.max(0.0);
        if interval != self.interval {
            self.interval = interval;
            self.next_regular = self.now + interval * f64::from(self.phase);
        }
    }

    /// Asks for one update at `time`, besides the regular ones.
    pub fn wake_at(&mut self, time: f64) {
        self.next_extra = self.next_extra.min(time);
    }

    /// Seconds until the next regular update, and until an extra one if any is asked for.
    pub fn waits(&self) -> (f64, Option<f64>) {
        (
            self.next_regular - self.now,
            self.next_extra.is_finite().then(|| (self.next_extra - self.now).max(0.0)),
        )
    }

    pub fn set_waits(&mut self, regular: f64, extra: Option<f64>) {
        self.next_regular = self.now + regular.clamp(0.0, self.interval);
        self.next_extra = self.now + extra.unwrap_or(f64::INFINITY);
    }

    /// Whether the engine is due to check the collision cache's answers, which miss an edit that gave no notice. That is
    /// so once or twice a second, at different times for different timers.
    pub fn takes_audit(&mut self) -> bool {
        let is_due = self.next_audit <= self.now;
        if is_due {
            self.next_audit = self.now + 0.5 + 0.4 * f64::from(self.phase);
        }
        is_due
    }

    /// Has the next update checked too, because the collision cache has been wrong.
    pub fn audit_again(&mut self) {
        self.next_audit = self.now;
    }

    /// Moves on by one tick and tells whether an update is due.
    pub fn advance(&mut self, delta: f64) -> bool {
        self.now += delta;
        let horizon = self.now + TIME_SLACK;
        let regular = self.next_regular <= horizon;
        if regular {
            self.next_regular = (self.next_regular + self.interval).max(self.now);
        }
        let due = regular || self.next_extra <= horizon;
        if due {
            self.next_extra = f64::INFINITY;
        }
        due
    }
}
