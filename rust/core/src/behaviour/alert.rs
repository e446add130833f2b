//! One guard's suspicion and memory, and what changes them.

use super::suspicion::{AlertChange, AlertRates, Suspicion};
use crate::base::{NodePaths, saved_state};
use crate::perception::Memory;
use saved_state::Source;

/// Seconds for which a memory is not given up for one from a lesser source.
const FRESH_TIME: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlertSettings {
    pub rates: AlertRates,
    /// What a noise adds, times its loudness.
    pub noise_suspicion: f64,
    /// Seconds for which the latest stimulus is remembered.
    pub memory_time: f64,
}

impl Default for AlertSettings {
    fn default() -> Self {
        Self { rates: AlertRates::default(), noise_suspicion: 40.0, memory_time: 20.0 }
    }
}

/// What a guard's eyes tell it in one tick.
#[derive(Clone, Copy, Debug)]
pub enum Perceived {
    /// It has no detectors, and the game updates its suspicion.
    Manual,
    Nothing,
    /// A target is detected.
    Target {
        /// How well it is seen, from 0 to 1.
        exposure: f64,
        /// Where it was at the last look, if it was really in sight then.
        sighting: Option<Memory>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Alert {
    settings: AlertSettings,
    suspicion: Suspicion,
    memory: Option<Memory>,
    source: Source,
    resets: u32,
    /// Its last stimulus came from its squad.
    is_hearsay: bool,
    /// The game was last told that there is a memory.
    has_remembered: bool,
}

impl Alert {
    pub fn configure(&mut self, settings: AlertSettings) {
        self.settings = settings;
        self.suspicion.set_rates(settings.rates);
    }

    pub fn suspicion(&self) -> &Suspicion {
        &self.suspicion
    }

    pub fn memory(&self) -> Option<Memory> {
        self.memory
    }

    pub(super) fn is_hearsay(&self) -> bool {
        self.is_hearsay
    }

    /// Changes with each reset.
    pub(super) fn resets(&self) -> u32 {
        self.resets
    }

    /// Of two memories, a fresh one from a better source counts, and otherwise the newer.
    fn learn(&mut self, news: Memory, source: Source) {
        let is_better = |own: Memory| {
            let (better, lesser) = if source > self.source { (news, own) } else { (own, news) };
            if source != self.source && better.age < FRESH_TIME.max(lesser.age) {
                source > self.source
            } else {
                news.age < own.age || news.age == 0.0
            }
        };
        if self.memory.is_none_or(is_better) {
            (self.memory, self.source) = (Some(news), source);
        }
    }

    pub fn step(&mut self, perceived: Perceived, delta: f64) {
        let aged = self.memory.map(|memory| Memory { age: memory.age + delta, ..memory });
        self.memory = aged.filter(|memory| memory.age < self.settings.memory_time);
        match perceived {
            Perceived::Manual => {}
            Perceived::Nothing => self.expose(None, delta),
            Perceived::Target { exposure, sighting } => {
                sighting.into_iter().for_each(|seen| self.learn(seen, Source::Sight));
                self.expose(Some(exposure), delta);
            }
        }
    }

    /// Lets time pass with a target seen this well, or with none.
    pub fn expose(&mut self, exposure: Option<f64>, delta: f64) {
        self.is_hearsay &= exposure.is_none();
        self.suspicion.update(exposure, delta);
    }

    pub fn set_level(&mut self, level: f64) {
        self.is_hearsay = false;
        self.suspicion.set_level(level);
    }

    pub fn add(&mut self, amount: f64) {
        self.is_hearsay &= amount <= 0.0;
        self.suspicion.add(amount);
    }

    pub fn report(&mut self, stimulus: Memory, amount: f64) {
        (self.memory, self.source) = (Some(stimulus), Source::Sight);
        self.add(amount);
    }

    pub fn hear(&mut self, position: glam::Vec3, loudness: f64) {
        self.learn(Memory::at(position, None), Source::Noise);
        self.add(self.settings.noise_suspicion * loudness);
    }

    /// An alarm from its squad.
    pub fn be_told(&mut self, word: Option<Memory>) {
        word.into_iter().for_each(|word| self.learn(word, Source::Squad));
        self.is_hearsay = true;
        self.suspicion.set_level(f64::INFINITY);
    }

    pub fn reset(&mut self) {
        (self.memory, self.resets) = (None, self.resets.wrapping_add(1));
        self.suspicion.set_level(0.0);
    }

    /// Whether `next_change` or `take_forgetting` has anything to do.
    pub fn has_news(&self) -> bool {
        self.suspicion.has_changes() || self.has_remembered != self.memory.is_some()
    }

    pub fn next_change(&mut self) -> Option<AlertChange> {
        self.suspicion.next_change()
    }

    /// True once for each memory that has gone.
    pub fn take_forgetting(&mut self) -> bool {
        std::mem::replace(&mut self.has_remembered, self.memory.is_some()) && self.memory.is_none()
    }

    pub fn save(&self, paths: &impl NodePaths) -> saved_state::Alert {
        saved_state::Alert {
            level: saved_state::Number(self.suspicion.level()),
            since_stimulus: saved_state::Number(self.suspicion.since_stimulus),
            hearsay: self.is_hearsay,
            source: self.memory.map(|_| self.source),
            memory: self.memory.map(|memory| memory.save(paths)),
        }
    }

    pub fn load(&mut self, saved: &saved_state::Alert, paths: &impl NodePaths) {
        self.suspicion.set_level(saved.level.0);
        self.suspicion.since_stimulus = saved.since_stimulus.0.max(0.0);
        self.is_hearsay = saved.hearsay;
        self.memory = saved.memory.as_ref().map(|memory| Memory::load(memory, paths));
        // Version 1 has no source.
        self.source = saved.source.unwrap_or(match self.memory.and_then(|memory| memory.target) {
            _ if saved.hearsay => Source::Squad,
            Some(_) => Source::Sight,
            None => Source::Noise,
        });
    }
}
