//! Threat assessment: which of several enemies a guard fights. Lengths are in the scene's units.
//!
//! An enemy's score grows with its recent hits and its nearness, and falls if the guard cannot get at it. Both
//! count by their logarithm, so that a game's units of damage and of length do not matter.

use super::alert::SightStimulus;
use crate::base::{NodeId, tuning};
use crate::perception::Memory;

tuning! {
    /// How enemies are ranked.
    THREAT: ThreatTuning {
        /// Seconds for which a guard keeps a new target, whatever else happens.
        min_focus_time: f32 = 2.05,
        /// The score by which an enemy has to beat the present target. With less, equal ones take turns.
        switch_margin: f32 = 0.5,
        /// The score of each step of `priority`. It is so high that nothing else outweighs one.
        priority_weight: f64 = 1000.0,
        hit_weight: f32 = 3.0,
        nearness_weight: f32 = 0.6,
        /// The score lost by an enemy that the guard can neither reach nor shoot.
        out_of_reach_penalty: f32 = 2.0,
        /// Seconds for which an enemy counts as out of reach, after which the guard may try it again.
        out_of_reach_time: f32 = 6.0,
        /// Seconds in which hits lose half their weight.
        hit_half_life: f32 = 4.0,
        /// Seconds after a hit for which an attacker competes even though it is not seen.
        unseen_time: f64 = 3.0,
        /// Seconds after a hit for which an attacker is the next to be fought, if the guard's target falls.
        grudge_time: f64 = 15.0,
        /// Seconds after a hit at which an attacker is forgotten.
        memory_time: f64 = 30.0,
    }
}

/// Someone who has hit the guard.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attacker {
    /// Who it is, and where and when it last hit.
    pub memory: Memory,
    /// The sum of its hits, which fades.
    pub damage: f32,
    pub distance: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Threats {
    /// The guard is in a fight. Otherwise it attends to whoever it suspects most.
    pub is_fighting: bool,
    /// Seconds for which the guard has to keep its target.
    pub focus_left: f32,
    pub attackers: Vec<Attacker>,
    /// An enemy that the guard could not get at, and the seconds for which that counts.
    pub out_of_reach: Option<(NodeId, f32)>,
}

impl Threats {
    pub fn pass_time(&mut self, delta: f32) {
        self.focus_left = (self.focus_left - delta).max(0.0);
        self.out_of_reach = self
            .out_of_reach
            .map(|(enemy, left)| (enemy, left - delta))
            .filter(|&(_, left)| left > 0.0);
        self.attackers.retain_mut(|attacker| {
            attacker.damage *= (-delta / THREAT.hit_half_life).exp2();
            attacker.memory.age += f64::from(delta);
            attacker.memory.age < THREAT.memory_time
        });
    }

    pub fn note_hit(&mut self, mut attacker: Attacker) {
        let earlier =
            self.attackers.extract_if(.., |other| other.memory.target == attacker.memory.target);
        attacker.damage += earlier.map(|earlier| earlier.damage).sum::<f32>();
        self.attackers.push(attacker);
    }

    pub fn note_new_target(&mut self) {
        self.focus_left = THREAT.min_focus_time;
    }

    pub fn note_out_of_reach(&mut self, enemy: NodeId) {
        self.out_of_reach = Some((enemy, THREAT.out_of_reach_time));
    }

    /// Where the one that has done the most damage lately was at its last hit.
    pub fn worst_recent_attacker(&self) -> Option<Memory> {
        let recent = self.attackers.iter().filter(|one| one.memory.age < THREAT.grudge_time);
        recent.max_by(|a, b| a.damage.total_cmp(&b.damage)).map(|one| one.memory)
    }

    /// Whether the guard has to keep its target for now.
    pub fn is_focused(&self) -> bool {
        self.is_fighting && self.focus_left > 0.0
    }

    fn score(&self, enemy: Option<NodeId>, priority: i64, distance: f32) -> f64 {
        let hits = self.attackers.iter().find(|attacker| attacker.memory.target == enemy);
        let is_out_of_reach = self.out_of_reach.is_some_and(|(other, _)| Some(other) == enemy);
        let score = THREAT.hit_weight * hits.map_or(0.0, |attacker| attacker.damage.ln_1p())
            - THREAT.nearness_weight * distance.max(1.0).ln()
            - if is_out_of_reach { THREAT.out_of_reach_penalty } else { 0.0 };
        THREAT.priority_weight * priority as f64 + f64::from(score)
    }

    /// Where the enemy is that the guard is to fight, of those in sight and those that have just hit it.
    /// `None` leaves the guard with what it knows of its `current` target.
    pub fn choose<'a>(
        &self,
        current: NodeId,
        in_sight: impl Iterator<Item = &'a SightStimulus> + Clone,
    ) -> Option<Memory> {
        let seen = in_sight.clone().filter_map(|one| {
            Some((one.sighting?, self.score(Some(one.target), one.priority, one.distance)))
        });
        let is_unseen = |attacker: &&Attacker| {
            attacker.memory.age < THREAT.unseen_time
                && in_sight.clone().all(|one| Some(one.target) != attacker.memory.target)
        };
        let unseen = self.attackers.iter().filter(is_unseen).map(|attacker| {
            (attacker.memory, self.score(attacker.memory.target, 0, attacker.distance))
        });
        let with_margin = |(memory, score): (Memory, f64)| {
            if memory.target == Some(current) {
                Some((memory, score + f64::from(THREAT.switch_margin)))
            } else {
                (!self.is_focused()).then_some((memory, score))
            }
        };
        let best = seen.chain(unseen).filter_map(with_margin).max_by(|a, b| a.1.total_cmp(&b.1));
        best.map(|(memory, _)| memory)
    }
}
