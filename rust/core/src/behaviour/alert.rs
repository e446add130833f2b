//! One guard's suspicion and memory, and what changes them.

use super::suspects::Suspects;
use super::suspicion::{AlertChange, AlertRates, AlertState, Suspicion};
use super::threats::{Attacker, Threats};
use crate::base::NodeId;
use crate::perception::Memory;
use glam::Vec3;
use smallvec::SmallVec;

/// Seconds for which a memory is not given up for one from a lesser source.
pub(super) const FRESH_TIME: f64 = 3.0;

/// The tags of the noises that raise the alarm at once, unless a game gives them a weight.
const ALARMING_NOISES: [&str; 3] = ["gunshot", "explosion", "scream"];

/// The factor on the loudness of a noise whose tag the game has given no weight.
pub fn default_noise_weight(tag: &str) -> f64 {
    if ALARMING_NOISES.contains(&tag) { f64::INFINITY } else { 1.0 }
}

/// Where a memory came from, the least trusted first. A game's report counts as sight.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Source {
    #[default]
    Noise,
    Squad,
    Sight,
}

/// What has last become of an alert's memory, which its guard has yet to take in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum News {
    Stimulus,
    Reset,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlertSettings {
    pub rates: AlertRates,
    /// The suspicion that a noise of loudness 1 adds.
    pub noise_suspicion: f64,
    /// Seconds for which the latest stimulus is remembered.
    pub memory_time: f64,
    /// Each target has a level of its own.
    pub per_target: bool,
    /// A target that is seen within this distance causes an alert at once.
    pub instant_range: f64,
    /// Suspicion grows in proportion to how well a target is seen.
    pub scales_by_visibility: bool,
}

impl Default for AlertSettings {
    fn default() -> Self {
        Self {
            rates: AlertRates::default(),
            noise_suspicion: 40.0,
            memory_time: 20.0,
            per_target: false,
            instant_range: 0.0,
            scales_by_visibility: false,
        }
    }
}

/// A target that is detected in one tick.
#[derive(Clone, Copy, Debug)]
pub struct SightStimulus {
    pub target: NodeId,
    /// How well the target is seen, which multiplies the gain. Infinity causes an alert at once.
    pub exposure: f64,
    pub priority: i64,
    pub distance: f32,
    /// Where the target was at the last look, if it was really in sight then.
    pub sighting: Option<Memory>,
}

#[derive(Clone, Debug, Default)]
pub struct Alert {
    /// The eyes and ears that feed this alert.
    pub detectors: SmallVec<[NodeId; 2]>,
    pub(crate) settings: AlertSettings,
    /// The alert's guard is cautious, so its suspicion rises twice as fast.
    pub(crate) is_cautious: bool,
    /// The guard's suspicion. With a level for each target, this is the highest.
    pub(crate) suspicion: Suspicion,
    pub(crate) suspects: Suspects,
    pub(crate) threats: Threats,
    /// Those whom the alert's guard follows or waits for. They are never suspected.
    pub(crate) friends: SmallVec<[NodeId; 2]>,
    /// `Some` while the remembered target is detected, and `Some(true)` if it was really in sight at the last look.
    pub(crate) contact: Option<bool>,
    pub(crate) news: Option<News>,
    pub(crate) memory: Option<Memory>,
    pub(crate) source: Source,
    /// The memory has come since the last step.
    is_memory_new: bool,
    resets: u32,
    /// The last stimulus came from the guard's squad.
    pub(crate) is_hearsay: bool,
    /// The game was last told that there is a memory.
    has_remembered: bool,
}

impl Alert {
    pub fn configure(&mut self, settings: AlertSettings) {
        self.settings = settings;
        self.suspects.configure(settings.per_target, settings.rates, &self.suspicion);
        self.suspicion.set_rates(settings.rates);
    }

    pub fn suspicion(&self) -> &Suspicion {
        &self.suspicion
    }

    pub fn memory(&self) -> Option<Memory> {
        self.memory
    }

    pub fn source(&self) -> Source {
        self.source
    }

    /// `Some` while the remembered target is detected, and `Some(true)` if it is really in sight.
    pub fn contact(&self) -> Option<bool> {
        self.contact
    }

    /// Whom the memory is of.
    pub fn target(&self) -> Option<NodeId> {
        self.memory?.target
    }

    /// Whether a node is one that the guard never suspects.
    pub fn trusts(&self, node: NodeId) -> bool {
        self.friends.contains(&node)
    }

    /// How much of the guard's suspicion is of one target.
    pub fn level_of(&self, target: NodeId) -> f64 {
        self.suspects.level_of(target, &self.suspicion)
    }

    /// The same as a share of the alert threshold.
    pub fn ratio_of(&self, target: NodeId) -> f64 {
        self.level_of(target) / self.settings.rates.threshold
    }

    /// What has last become of the memory since the previous call.
    pub fn take_news(&mut self) -> Option<News> {
        self.news.take()
    }

    pub(super) fn is_hearsay(&self) -> bool {
        self.is_hearsay
    }

    /// A count of resets, by which a squad tells that a caller has calmed down.
    pub(super) fn resets(&self) -> u32 {
        self.resets
    }

    /// Takes in a new memory. A fresh one from a better source is kept, and otherwise the newer.
    fn learn(&mut self, news: Memory, source: Source) {
        let is_better = |own: Memory| {
            let (better, lesser) = if source > self.source { (news, own) } else { (own, news) };
            if source != self.source && better.age < FRESH_TIME.max(lesser.age) {
                source > self.source
            } else {
                news.age < own.age || news.age == 0.0
            }
        };
        let is_distraction =
            self.threats.is_focused() && self.target().is_some_and(|own| news.target != Some(own));
        if !is_distraction && self.memory.is_none_or(is_better) {
            self.remember(news, source);
        }
    }

    fn remember(&mut self, news: Memory, source: Source) {
        if self.target() != news.target {
            self.contact = None;
            self.threats.note_new_target();
        }
        self.memory = Some(news);
        self.source = source;
        self.news = Some(News::Stimulus);
        self.is_memory_new = true;
    }

    /// Lets one tick pass. `stimuli` is `None` for a guard without detectors, whose suspicion the game updates.
    pub fn step(&mut self, stimuli: Option<&[SightStimulus]>, delta: f64) {
        let aged = self.memory.map(|memory| Memory { age: memory.age + delta, ..memory });
        self.memory = aged.filter(|memory| memory.age < self.settings.memory_time);
        self.contact = None;
        self.is_memory_new = false;
        self.threats.pass_time(delta as f32);
        let Some(stimuli) = stimuli else { return };
        self.is_hearsay &= stimuli.is_empty();
        self.suspects.update(&mut self.suspicion, stimuli, delta);
        if let Some(current) = self.target().filter(|_| self.threats.is_fighting) {
            self.follow_greatest_threat(current, stimuli);
        } else if let Some(seen) =
            self.most_pressing(stimuli, self.target()).and_then(|one| one.sighting)
        {
            self.learn(seen, Source::Sight);
        }
        self.is_memory_new = false;
        let known = self.target();
        let detected = stimuli.iter().find(|stimulus| Some(stimulus.target) == known);
        self.contact = detected.map(|stimulus| stimulus.sighting.is_some());
    }

    fn follow_greatest_threat(&mut self, current: NodeId, stimuli: &[SightStimulus]) {
        // With a level for each target, someone who is hardly suspected is no rival.
        let least_level = self.level_of(current).min(self.settings.rates.threshold);
        let is_enemy = |one: &&SightStimulus| {
            one.sighting.is_some() && self.level_of(one.target) >= least_level
        };
        match self.threats.choose(current, stimuli.iter().filter(is_enemy)) {
            Some(enemy) if enemy.target == Some(current) => self.learn(enemy, Source::Sight),
            Some(enemy) => self.remember(enemy, Source::Sight),
            None => {}
        }
    }

    /// The target in sight that matters most. There is none while the guard suspects an unseen one more.
    fn most_pressing(
        &self,
        stimuli: &[SightStimulus],
        known: Option<NodeId>,
    ) -> Option<SightStimulus> {
        let in_sight = stimuli.iter().filter(|stimulus| stimulus.sighting.is_some());
        let threshold = self.settings.rates.threshold;
        let rank = |SightStimulus { target, priority, distance, .. }: &&SightStimulus| {
            let level = self.level_of(*target);
            (
                level >= threshold,
                *priority,
                level.to_bits(),
                Some(*target) == known,
                !distance.to_bits(),
            )
        };
        let first = *in_sight.max_by_key(rank)?;
        let is_lost = |&known: &NodeId| {
            stimuli.iter().all(|stimulus| stimulus.target != known || stimulus.sighting.is_none())
        };
        let rival = known.filter(is_lost).map_or(0.0, |lost| self.level_of(lost));
        (self.level_of(first.target) >= rival).then_some(first)
    }

    /// Lets time pass with something seen this well, or with nothing.
    pub fn expose(&mut self, exposure: Option<f64>, delta: f64) {
        self.is_hearsay &= exposure.is_none();
        self.suspects.expose(&mut self.suspicion, exposure, delta);
    }

    pub fn set_level(&mut self, level: f64) {
        self.is_hearsay = false;
        self.suspects.set_level(&mut self.suspicion, level);
    }

    pub fn add(&mut self, amount: f64) {
        self.add_to(None, amount);
    }

    fn add_to(&mut self, target: Option<NodeId>, amount: f64) {
        self.is_hearsay &= amount <= 0.0;
        self.suspects.add(&mut self.suspicion, target, amount);
    }

    /// Takes in one event, which ranks as sight and replaces any memory. A sense that lasts gives
    /// `Detection`s instead, because suspicion decays in each tick that has none.
    pub fn report(&mut self, stimulus: Memory, amount: f64) {
        self.remember(stimulus, Source::Sight);
        self.add_to(stimulus.target, amount);
    }

    /// Takes in a hit from an attacker at this distance. A guard that is fighting someone else weighs the two in its next step.
    pub fn take_hit(&mut self, memory: Memory, distance: f32, damage: f32) {
        if memory.target.is_some() {
            self.threats.note_hit(Attacker { memory, damage, distance });
        }
        let is_busy =
            self.threats.is_fighting && self.target().is_some() && self.target() != memory.target;
        if !is_busy {
            self.remember(memory, Source::Sight);
        }
        self.add_to(memory.target, f64::INFINITY);
    }

    /// Turns from a target that has fallen or gone to whoever else has hit the guard lately. If nobody has, the
    /// fight ends, and the memory of the target yields to any newer one.
    pub fn give_up_target(&mut self) {
        if let Some(next) = self.threats.worst_recent_attacker() {
            return self.report(next, f64::INFINITY);
        }
        self.threats.is_fighting = false;
        self.source = Source::Noise;
    }

    /// Takes in a noise. The guard does not learn who made it. `maker` only lets a game show the suspicion of that character.
    pub fn hear(&mut self, position: Vec3, loudness: f64, maker: Option<NodeId>) {
        // An alarming noise has an infinite loudness. With a `noise_suspicion` of 0 the product is NaN, and
        // `max` turns that into 0.
        let gain = (self.settings.noise_suspicion * loudness).max(0.0);
        // A clatter counts for more than something that was half seen a moment ago.
        let outweighs_memory = self.contact != Some(true)
            && self.suspicion.state() != AlertState::Alert
            && gain > self.suspicion.level();
        if outweighs_memory {
            self.remember(Memory::at(position, None), Source::Noise);
        } else {
            self.learn(Memory::at(position, None), Source::Noise);
        }
        self.add_to(maker.filter(|_| !self.settings.per_target), gain);
        // A harmless glimpse does not outrank the noises that have raised the alarm.
        let is_alarming = self.suspicion.state() == AlertState::Alert && self.contact.is_none();
        let known =
            self.memory.and_then(|memory| memory.target).filter(|_| self.settings.per_target);
        if is_alarming
            && known.is_some_and(|known| self.level_of(known) < self.suspicion.level() / 2.0)
        {
            self.remember(Memory::at(position, None), Source::Noise);
        }
    }

    /// Takes in an alarm from the guard's squad.
    pub fn be_told(&mut self, word: Option<Memory>) {
        if word.and_then(|word| word.target).is_some_and(|target| self.trusts(target)) {
            return;
        }
        word.into_iter().for_each(|word| self.learn(word, Source::Squad));
        self.add_to(word.and_then(|word| word.target), f64::INFINITY);
        self.is_hearsay = true;
    }

    /// Takes in a civilian's warning. Unlike a squad's alarm, the guard passes this on.
    pub fn be_warned(&mut self, word: Memory) {
        // The warning's age is capped, because the civilian's run may have taken longer than `memory_time`.
        self.be_told(Some(Memory { age: word.age.min(self.settings.memory_time / 2.0), ..word }));
        self.is_hearsay = false;
    }

    /// Moves the memory with its level. `guard` is where the guard's character is now.
    pub fn shift(&mut self, by: Vec3, guard: Vec3) {
        self.threats.attackers.iter_mut().for_each(|attacker| attacker.memory.position += by);
        let Some(Memory { position, .. }) = &mut self.memory else { return };
        // A stimulus from between two ticks came either before the shift or after it. The nearer
        // of the two places is the likelier.
        let is_shifted_already =
            self.is_memory_new && position.distance(guard) < (*position + by).distance(guard);
        if !is_shifted_already {
            *position += by;
        }
    }

    pub fn reset(&mut self) {
        self.memory = None;
        self.threats = Threats::default();
        self.resets = self.resets.wrapping_add(1);
        self.contact = None;
        self.news = Some(News::Reset);
        self.suspects.set_level(&mut self.suspicion, 0.0);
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
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state_after(tag: &str, noise_suspicion: f64) -> AlertState {
        let mut alert = Alert::default();
        alert.configure(AlertSettings { noise_suspicion, ..AlertSettings::default() });
        alert.hear(Vec3::X, 0.01 * default_noise_weight(tag), None);
        alert.suspicion().state()
    }

    #[test]
    fn a_faint_gunshot_explosion_or_scream_raises_the_alarm_and_a_faint_step_does_not() {
        for tag in ["gunshot", "explosion", "scream"] {
            assert_eq!(state_after(tag, 40.0), AlertState::Alert, "{tag}");
        }
        assert_eq!(state_after("step", 40.0), AlertState::Suspicious);
    }

    #[test]
    fn an_alert_for_which_noises_count_for_nothing_ignores_a_gunshot() {
        assert_eq!(state_after("gunshot", 0.0), AlertState::Unaware);
    }
}
