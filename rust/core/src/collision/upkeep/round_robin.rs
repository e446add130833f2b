//! Visits a set of things in turn at a steady pace, and some of them ahead of their turn.

use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::hash::Hash;

/// Seconds. A round is never shorter, so a small set costs next to nothing.
const MIN_ROUND: f64 = 1.0;
/// Seconds within which everything that was hurried is visited.
pub(super) const HURRY_TIME: f64 = 0.5;

struct Member {
    index: usize,
    is_hurried: bool,
}

pub struct RoundRobin<K> {
    /// The keys before `next` have had their turn in this round.
    order: Vec<K>,
    members: FxHashMap<K, Member>,
    next: usize,
    round_age: f64,
    hurried: VecDeque<K>,
    hurried_per_tick: usize,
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
        }
    }
}

impl<K: Copy + Eq + Hash> RoundRobin<K> {
    pub fn insert(&mut self, key: K) {
        self.members.entry(key).or_insert_with(|| {
            self.order.push(key);
            Member { index: self.order.len() - 1, is_hurried: false }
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

    /// What to visit in this tick: a share of the hurried, and up to `steady` others.
    pub fn take_due(&mut self, delta: f64, steady: usize) -> Vec<K> {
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
        due.extend(&self.order[std::mem::replace(&mut self.next, end)..end]);
        due
    }
}
