//! Whom a guard's suspicion is of: with one level for all of them, or a level for each.

use super::alert::SightStimulus;
use super::suspicion::{AlertRates, Suspicion};
use crate::base::NodeId;

/// A level for each suspect. Each method also keeps `whole`, the guard's overall suspicion, up to date.
#[derive(Clone, Debug, Default)]
pub(crate) struct Suspects {
    pub per_target: bool,
    /// `None` stands for nobody in particular. With one level for all, only the names count.
    pub levels: Vec<(Option<NodeId>, Suspicion)>,
}

impl Suspects {
    pub fn configure(&mut self, per_target: bool, rates: AlertRates, whole: &Suspicion) {
        if std::mem::replace(&mut self.per_target, per_target) != per_target {
            self.levels.iter_mut().for_each(|(_, own)| *own = whole.clone());
            self.levels.extend((self.levels.is_empty()).then(|| (None, whole.clone())));
        }
        self.levels.iter_mut().for_each(|(_, own)| own.set_rates(rates));
    }

    pub fn level_of(&self, target: NodeId, whole: &Suspicion) -> f64 {
        let found = self.levels.iter().find(|(suspect, _)| *suspect == Some(target));
        found.map_or(0.0, |(_, own)| if self.per_target { own } else { whole }.level())
    }

    pub fn entry(&mut self, target: Option<NodeId>, whole: &Suspicion) -> &mut Suspicion {
        let index = self.levels.iter().position(|(suspect, _)| *suspect == target);
        let index = index.unwrap_or_else(|| {
            let mut own = Suspicion::default();
            own.set_rates(whole.rates());
            self.levels.push((target, own));
            self.levels.len() - 1
        });
        &mut self.levels[index].1
    }

    fn settle(&mut self, whole: &mut Suspicion) {
        if !self.per_target {
            return self.levels.retain(|_| whole.level() > 0.0);
        }
        self.levels.retain(|(_, own)| own.level() > 0.0);
        let rank = |own: &&Suspicion| (own.level().to_bits(), !own.since_stimulus.to_bits());
        let highest = self.levels.iter().map(|(_, own)| own).max_by_key(rank);
        let since = highest.map_or(whole.since_stimulus, |own| own.since_stimulus);
        whole.set_level(highest.map_or(0.0, Suspicion::level));
        whole.since_stimulus = since;
    }

    pub fn update(&mut self, whole: &mut Suspicion, stimuli: &[SightStimulus], delta: f64) {
        stimuli.iter().for_each(|stimulus| _ = self.entry(Some(stimulus.target), whole));
        if self.per_target {
            for (suspect, own) in &mut self.levels {
                let stimulus = stimuli.iter().find(|stimulus| Some(stimulus.target) == *suspect);
                own.update(stimulus.map(|stimulus| stimulus.exposure), delta);
            }
        } else {
            whole.update(stimuli.iter().map(|stimulus| stimulus.exposure).reduce(f64::max), delta);
        }
        self.settle(whole);
    }

    /// Lets time pass while nobody in particular is seen this well, or while nothing is.
    pub fn expose(&mut self, whole: &mut Suspicion, exposure: Option<f64>, delta: f64) {
        if self.per_target {
            self.entry(None, whole);
            for (suspect, own) in &mut self.levels {
                own.update(exposure.filter(|_| suspect.is_none()), delta);
            }
        } else {
            whole.update(exposure, delta);
        }
        self.settle(whole);
    }

    pub fn set_level(&mut self, whole: &mut Suspicion, level: f64) {
        whole.set_level(level);
        if self.per_target {
            self.levels.iter_mut().for_each(|(_, own)| own.set_level(own.level().min(level)));
            self.entry(None, whole).set_level(level);
        }
        self.settle(whole);
    }

    /// Without a target, a gain comes on top of the highest level, and a loss is everyone's.
    pub fn add(&mut self, whole: &mut Suspicion, target: Option<NodeId>, amount: f64) {
        let highest = whole.level();
        match target {
            _ if !self.per_target => {
                if target.is_some() {
                    self.entry(target, whole);
                }
                whole.add(amount);
            }
            Some(_) => self.entry(target, whole).add(amount),
            None if amount > 0.0 => {
                let own = self.entry(None, whole);
                own.set_level(highest);
                own.add(amount);
            }
            None => self.levels.iter_mut().for_each(|(_, own)| own.add(amount)),
        }
        self.settle(whole);
    }
}
