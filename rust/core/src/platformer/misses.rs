//! The links that one agent has failed to cross, so that it tries them otherwise and then no more.

use super::map::{FloorId, Link};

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
pub(super) struct Misses(Vec<Miss>);

impl Misses {
    fn find(&self, from: FloorId, link: &Link) -> Option<usize> {
        self.0.iter().position(|miss| miss.from == from && miss.link == *link)
    }

    pub fn count(&self, from: FloorId, link: &Link) -> u32 {
        self.find(from, link).map_or(0, |index| self.0[index].count)
    }

    pub fn toll(&self, from: FloorId, link: &Link) -> f32 {
        let toll =
            |index: usize| if self.0[index].shunned_for > 0.0 { f32::INFINITY } else { TOLL };
        self.find(from, link).map_or(0.0, toll)
    }

    pub fn add(&mut self, from: FloorId, link: &Link) {
        let count = self.find(from, link).map_or(0, |index| self.0.remove(index).count) + 1;
        let shunned_for = if count > 1 { SHUNNED * 2f32.powi(count as i32 - 2) } else { 0.0 };
        if self.0.len() == MAX_REMEMBERED {
            self.0.remove(0);
        }
        self.0.push(Miss { from, link: link.clone(), count, shunned_for });
    }

    /// Returns whether some link may be tried again.
    pub fn age(&mut self, delta: f32) -> bool {
        let shunned = self.0.iter_mut().filter(|miss| miss.shunned_for > 0.0);
        shunned.fold(false, |any, miss| {
            miss.shunned_for -= delta;
            any || miss.shunned_for <= 0.0
        })
    }
}
