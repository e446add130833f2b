//! The links that one agent has failed to cross. It tries such a link from another take-off, and then
//! avoids it for a while.

use super::floor_id::FloorId;
use super::link::SideLink;
use crate::base::tuning;
use crate::nav::mesh::LinkKind;

tuning! {
    /// What a failed crossing does to a link's cost.
    MISSES: MissSettings {
        /// Pixels of running that a link costs more after one miss. More sends the agent a long way
        /// round after bad luck.
        toll: f32 = 150.0,
        /// Seconds for which a link is avoided after the second miss. Each further miss doubles it. Less
        /// repeats a hopeless jump.
        shun_time: f32 = 60.0,
        /// How many misses and attempts are kept. Each link that a search meets is compared with all the
        /// misses.
        max_remembered: usize = 64,
    }
}

struct Miss {
    from: FloorId,
    link: SideLink,
    count: u32,
    shunned_for: f32,
}

#[derive(Default)]
pub(crate) struct Misses {
    known: Vec<Miss>,
    /// The links that the agent has set out on for its present goal.
    attempts: Vec<(FloorId, FloorId, LinkKind)>,
}

impl Misses {
    fn find(&self, from: FloorId, link: &SideLink) -> Option<usize> {
        self.known.iter().position(|miss| miss.from == from && miss.link == *link)
    }

    pub fn count(&self, from: FloorId, link: &SideLink) -> u32 {
        self.find(from, link).map_or(0, |index| self.known[index].count)
    }

    pub fn toll(&self, from: FloorId, link: &SideLink) -> f32 {
        let toll = |index: usize| {
            if self.known[index].shunned_for > 0.0 { f32::INFINITY } else { MISSES.toll }
        };
        self.find(from, link).map_or(0.0, toll)
    }

    pub fn add(&mut self, from: FloorId, link: &SideLink) {
        let count = self.find(from, link).map_or(0, |index| self.known.remove(index).count) + 1;
        let shunned_for =
            if count > 1 { MISSES.shun_time * 2f32.powi(count as i32 - 2) } else { 0.0 };
        if self.known.len() == MISSES.max_remembered {
            self.known.remove(0);
        }
        self.known.push(Miss { from, link: link.clone(), count, shunned_for });
    }

    /// Notes the start of a crossing. A third start on one link counts as a miss, because the agent is
    /// going round in a circle.
    pub fn note_attempt(&mut self, from: FloorId, link: &SideLink) {
        let attempt = (from, link.to, link.kind());
        if self.attempts.iter().filter(|&&other| other == attempt).count() > 1 {
            self.add(from, link);
        }
        if self.attempts.len() == MISSES.max_remembered {
            self.attempts.remove(0);
        }
        self.attempts.push(attempt);
    }

    /// Forgets the attempts, because a shove or a new goal explains why the agent comes back.
    pub fn forget_attempts(&mut self) {
        self.attempts.clear();
    }

    /// Lets time pass. Returns whether some link may now be tried again.
    pub fn age(&mut self, delta: f32) -> bool {
        let shunned = self.known.iter_mut().filter(|miss| miss.shunned_for > 0.0);
        shunned.fold(false, |any, miss| {
            miss.shunned_for -= delta;
            any || miss.shunned_for <= 0.0
        })
    }
}
