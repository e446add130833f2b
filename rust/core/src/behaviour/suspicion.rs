//! Suspicion that grows with sight and fades without it.

use crate::base::TIME_SLACK;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AlertState {
    #[default]
    Unaware = 0,
    Suspicious = 1,
    Alert = 2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlertRates {
    /// The suspicion that each second in sight adds.
    pub gain: f64,
    /// The suspicion that each second out of sight takes away.
    pub decay: f64,
    /// The level at which the guard is alert. It is above 0.
    pub threshold: f64,
    /// Seconds that ALERT outlasts the last stimulus.
    pub hold_time: f64,
}

impl Default for AlertRates {
    fn default() -> Self {
        Self { gain: 30.0, decay: 15.0, threshold: 100.0, hold_time: 0.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlertChange {
    Level(f64),
    State(AlertState),
}

/// The share of the threshold within which a level counts as having reached either end, so that
/// rounding cannot cost a tick.
const END_SLACK: f64 = 1e-7;

#[derive(Clone, Debug, Default)]
pub struct Suspicion {
    rates: AlertRates,
    level: f64,
    /// Seconds since the last stimulus.
    pub since_stimulus: f64,
    announced_level: f64,
    announced_state: AlertState,
}

impl Suspicion {
    pub fn rates(&self) -> AlertRates {
        self.rates
    }

    pub fn set_rates(&mut self, rates: AlertRates) {
        self.rates = rates;
        self.level = self.level.min(rates.threshold);
    }

    pub fn level(&self) -> f64 {
        self.level
    }

    pub fn ratio(&self) -> f64 {
        self.level / self.rates.threshold
    }

    pub fn state(&self) -> AlertState {
        if self.level >= self.rates.threshold {
            AlertState::Alert
        } else if self.level > 0.0 {
            AlertState::Suspicious
        } else {
            AlertState::Unaware
        }
    }

    /// Sets the level, which counts as a stimulus.
    pub fn set_level(&mut self, level: f64) {
        self.level = level.clamp(0.0, self.rates.threshold);
        self.since_stimulus = 0.0;
    }

    /// Adds to the level. A positive amount counts as a stimulus.
    pub fn add(&mut self, amount: f64) {
        let AlertRates { threshold, .. } = self.rates;
        let level = self.level + amount;
        if amount > 0.0 {
            self.set_level(if level >= threshold * (1.0 - END_SLACK) { threshold } else { level });
        } else if amount < 0.0 {
            self.level = if level <= threshold * END_SLACK { 0.0 } else { level };
        }
    }

    /// Lets time pass. `exposure` multiplies the gain, and is `None` if no target is seen. Infinity causes an alert at once.
    pub fn update(&mut self, exposure: Option<f64>, delta: f64) {
        if let Some(exposure) = exposure {
            self.since_stimulus = 0.0;
            let is_gradual = exposure.is_finite();
            return self.add(if is_gradual {
                self.rates.gain * exposure * delta
            } else {
                exposure
            });
        }
        self.since_stimulus += delta;
        if self.state() != AlertState::Alert {
            return self.add(-self.rates.decay * delta);
        }
        let past_hold = self.since_stimulus - self.rates.hold_time;
        if past_hold > TIME_SLACK {
            self.add(-self.rates.decay * past_hold.min(delta));
        }
    }

    pub fn has_changes(&self) -> bool {
        (self.announced_level, self.announced_state) != (self.level, self.state())
    }

    /// The next thing that the game has not been told.
    pub fn next_change(&mut self) -> Option<AlertChange> {
        if self.announced_level != self.level {
            self.announced_level = self.level;
            Some(AlertChange::Level(self.level))
        } else if self.announced_state != self.state() {
            self.announced_state = self.state();
            Some(AlertChange::State(self.announced_state))
        } else {
            None
        }
    }
}
