//! The links that one agent has failed to cross, so that it tries them otherwise and then no more.

use super::floor_id::FloorId;
use super::link::Link;
use crate::nav::mesh::LinkKind;

/// Pixels of running that a link costs more after one miss.
const TOLL: f32 = 150.0;
/// Seconds for which it shuns a link after the second miss. Each further one doubles that.
const SHUNNED: f32 = 60.0;
const MAX_REMEMBERED: usize = 64;

struct Miss {
    from: FloorId,
    link: Link,
    count: u32,
    shunned_for: f32,
}

#[derive(Default)]
pub(crate) struct Misses {
    known: Vec<Miss>,
    /// The links that it has set out on for the goal that it has now.
    attempts: Vec<(FloorId, FloorId, LinkKind)>,
}

impl Misses {
    fn find(&self, from: FloorId, link: &Link) -> Option<usize> {
        self.known.iter().position(|miss| miss.from == from && miss.link == *link)
    }

    pub fn count(&self, from: FloorId, link: &Link) -> u32 {
        self.find(from, link).map_or(0, |index| self.known[index].count)
    }

    pub fn toll(&self, from: FloorId, link: &Link) -> f32 {
        let toll =
            |index: usize| if self.known[index].shunned_for > 0.0 { f32::INFINITY } else { TOLL };
        self.find(from, link).map_or(0.0, toll)
    }

    pub fn add(&mut self, from: FloorId, link: &Link) {
        let count = self.find(from, link).map_or(0, |index| self.known.remove(index).count) + 1;
        let shunned_for = if count > 1 { SHUNNED * 2f32.powi(count as i32 - 2) } else { 0.0 };
        if self.known.len() == MAX_REMEMBERED {
            self.known.remove(0);
        }
        self.known.push(Miss { from, link: link.clone(), count, shunned_for });
    }

    /// One that it has come back to twice is taking it round in a circle, though each crossing went well.
    pub fn note_attempt(&mut self, from: FloorId, link: &Link) {
        let attempt = (from, link.to, link.kind());
        if self.attempts.iter().filter(|&&other| other == attempt).count() > 1 {
            self.add(from, link);
        }
        if self.attempts.len() == MAX_REMEMBERED {
            self.attempts.remove(0);
        }
        self.attempts.push(attempt);
    }

    /// For when something else has sent it back.
    pub fn forget_attempts(&mut self) {
        self.attempts.clear();
    }

    /// Returns whether some link may be tried again.
    pub fn age(&mut self, delta: f32) -> bool {
        let shunned = self.known.iter_mut().filter(|miss| miss.shunned_for > 0.0);
        shunned.fold(false, |any, miss| {
            miss.shunned_for -= delta;
            any || miss.shunned_for <= 0.0
        })
    }
}
