//! Visits a set of things in turn at a steady pace, and some of them ahead of their turn.

use super::AUDIT_PERIOD;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, Hash};

/// Seconds. A round is never shorter, so a small set costs next to nothing.
const MIN_ROUND: f64 = 1.0;
/// Seconds within which everything that was hurried is visited.
const HURRY_TIME: f64 = 0.5;

/// Seconds between two checks of something that matters. The rest of the audit period is for the work, and
/// things that were first met in one tick fall due in different ones.
pub(super) fn revisit_time(key: impl Hash) -> f64 {
    let spread = (rustc_hash::FxBuildHasher.hash_one(key) % 64) as f64 / 64.0;
    (AUDIT_PERIOD - 2.0 * HURRY_TIME) * (1.0 - spread / 3.0)
}

struct Member {
    index: usize,
    is_hurried: bool,
    /// It has been attended to, and need not be again until this time.
    rests_until: f64,
    is_deferred: bool,
}

pub struct RoundRobin<K> {
    /// The keys before `next` have had their turn in this round.
    order: Vec<K>,
    members: FxHashMap<K, Member>,
    next: usize,
    round_age: f64,
    hurried: VecDeque<K>,
    hurried_per_tick: usize,
    /// By the bits of the time at which they are to be hurried.
    deferred: BTreeMap<u64, Vec<K>>,
    now: f64,
}

impl<K> Default for RoundRobin<K> {
    fn default() -> Self {
        Self {
            order: Vec::new(),
            members: FxHashMap::default(),
            next: 0,
            round_age: 0.0,
            hurried: VecDeque::new(),
            hurried_per_tick: 0,
            deferred: BTreeMap::new(),
            now: 0.0,
        }
    }
}

impl<K: Copy + Eq + Hash> RoundRobin<K> {
    pub fn insert(&mut self, key: K) {
        self.members.entry(key).or_insert_with(|| {
            self.order.push(key);
            Member {
                index: self.order.len() - 1,
                is_hurried: false,
                rests_until: 0.0,
                is_deferred: false,
            }
        });
    }

    pub fn remove(&mut self, key: K) {
        let Some(Member { mut index, .. }) = self.members.remove(&key) else { return };
        // The gap is closed in two moves, so that nobody misses a turn.
        if index < self.next {
            self.next -= 1;
            self.fill(index, self.next);
            index = self.next;
        }
        self.fill(index, self.order.len() - 1);
        self.order.pop();
    }

    fn fill(&mut self, gap: usize, from: usize) {
        if gap != from {
            self.order[gap] = self.order[from];
            self.members.entry(self.order[gap]).and_modify(|member| member.index = gap);
        }
    }

    pub fn contains(&self, key: K) -> bool {
        self.members.contains_key(&key)
    }

    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.order.iter().copied()
    }

    /// Has no effect on what is not a member.
    pub fn hurry(&mut self, key: K) {
        if let Some(member) = self.members.get_mut(&key).filter(|member| !member.is_hurried) {
            member.is_hurried = true;
            self.hurried.push_back(key);
        }
    }

    /// Hurries it, but only once in an audit period, however many of the places that matter it touches.
    pub fn attend(&mut self, key: K) {
        if let Some(member) = self.members.get_mut(&key).filter(|member| !member.is_deferred) {
            member.is_deferred = true;
            self.deferred.entry(member.rests_until.to_bits()).or_default().push(key);
        }
    }

    fn hurry_the_rested(&mut self) {
        while let Some(rested) =
            self.deferred.first_entry().filter(|first| *first.key() <= self.now.to_bits())
        {
            for key in rested.remove() {
                if let Some(member) = self.members.get_mut(&key) {
                    (member.is_deferred, member.rests_until) =
                        (false, self.now + revisit_time(key));
                    self.hurry(key);
                }
            }
        }
    }

    /// What to visit in this tick: a share of the hurried, and up to `steady` others.
    pub fn take_due(&mut self, delta: f64, steady: usize) -> Vec<K> {
        self.now += delta;
        self.hurry_the_rested();
        let needed = (self.hurried.len() as f64 * delta / HURRY_TIME).ceil() as usize;
        self.hurried_per_tick = self.hurried_per_tick.max(needed).min(self.hurried.len());
        let mut due: Vec<K> = self.hurried.drain(..self.hurried_per_tick).collect();
        due.retain(|key| {
            self.members.get_mut(key).is_some_and(|member| std::mem::take(&mut member.is_hurried))
        });
        self.round_age += delta;
        if self.next == self.order.len() && self.round_age >= MIN_ROUND {
            (self.next, self.round_age) = (0, 0.0);
        }
        let end = (self.next + steady).min(self.order.len());
        let turns = self.order[std::mem::replace(&mut self.next, end)..end].iter();
        due.extend(turns.filter(|key| self.members[key].rests_until <= self.now));
        due
    }
}
