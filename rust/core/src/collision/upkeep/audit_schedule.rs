//! Schedules audits: a round-robin at a steady pace, with a priority queue for urgent keys.

use super::AUDIT_PERIOD;
use crate::base::{RoundRobin, UniqueQueue};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

/// The shortest round, in seconds. It makes a small set cost next to nothing.
const MIN_ROUND: f64 = 1.0;
/// Every hurried key is visited within this many seconds.
const HURRY_TIME: f64 = 0.5;

/// Returns the seconds between two checks of something that matters. The rest of the audit period is left
/// for the work. The time varies with the key, so that keys first met in one tick fall due in different ones.
pub(super) fn revisit_time(key: impl Hash) -> f64 {
    let spread = (rustc_hash::FxBuildHasher.hash_one(key) % 64) as f64 / 64.0;
    (AUDIT_PERIOD - 2.0 * HURRY_TIME) * (1.0 - spread / 3.0)
}

/// Keeps `attend` from hurrying one key again and again.
#[derive(Default)]
struct AuditCooldown {
    /// The key has been attended to, and need not be again before this time, in seconds.
    ends_at: f64,
    /// The key will be hurried when the cooldown ends.
    is_deferred: bool,
}

pub struct AuditSchedule<K> {
    members: RoundRobin<K, AuditCooldown>,
    /// Seconds since the current round began.
    round_age: f64,
    hurried: UniqueQueue<K>,
    hurried_per_tick: usize,
    /// The deferred keys, by the bits of the time at which they are to be hurried.
    deferred: BTreeMap<u64, Vec<K>>,
    /// Seconds since the schedule was made.
    now: f64,
}

impl<K> Default for AuditSchedule<K> {
    fn default() -> Self {
        Self {
            members: RoundRobin::default(),
            round_age: 0.0,
            hurried: UniqueQueue::default(),
            hurried_per_tick: 0,
            deferred: BTreeMap::new(),
            now: 0.0,
        }
    }
}

impl<K: Copy + Eq + Hash> AuditSchedule<K> {
    pub fn insert(&mut self, key: K) {
        self.members.insert_in_this_round(key, AuditCooldown::default());
    }

    pub fn remove(&mut self, key: K) {
        self.members.remove(key);
    }

    pub fn contains(&self, key: K) -> bool {
        self.members.contains(key)
    }

    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.members.keys()
    }

    /// Has a key visited within `HURRY_TIME`. A key that is not a member is ignored.
    pub fn hurry(&mut self, key: K) {
        if self.contains(key) {
            self.hurried.push(key);
        }
    }

    /// Hurries a key, but only once in an audit period, however many of the places that matter it touches.
    pub fn attend(&mut self, key: K) {
        if let Some(cooldown) = self.members.get_mut(key)
            && !cooldown.is_deferred
        {
            cooldown.is_deferred = true;
            self.deferred.entry(cooldown.ends_at.to_bits()).or_default().push(key);
        }
    }

    /// Returns the keys to visit in this tick: a share of the hurried ones, and then up to `steady` others.
    pub fn take_due(&mut self, delta: f64, steady: usize) -> Vec<K> {
        self.now += delta;
        self.hurry_deferred();
        let needed = (self.hurried.len() as f64 * delta / HURRY_TIME).ceil() as usize;
        self.hurried_per_tick = self.hurried_per_tick.max(needed).min(self.hurried.len());
        let hurried = std::iter::from_fn(|| self.hurried.pop()).take(self.hurried_per_tick);
        let mut due = Vec::from_iter(hurried.filter(|&key| self.members.contains(key)));

        self.round_age += delta;
        if self.round_age >= MIN_ROUND && self.members.begin_round() {
            self.round_age = 0.0;
        }
        for _ in 0..steady {
            let Some(key) = self.members.next_in_round() else { break };
            if self.members.get(key).is_some_and(|cooldown| cooldown.ends_at <= self.now) {
                due.push(key);
            }
        }
        due
    }

    /// Hurries the deferred keys whose cooldown has ended.
    fn hurry_deferred(&mut self) {
        while let Some(earliest) = self.deferred.first_entry()
            && *earliest.key() <= self.now.to_bits()
        {
            for key in earliest.remove() {
                if let Some(cooldown) = self.members.get_mut(key) {
                    let ends_at = self.now + revisit_time(key);
                    *cooldown = AuditCooldown { ends_at, is_deferred: false };
                    self.hurried.push(key);
                }
            }
        }
    }
}
