//! Round-robin scheduling: a map whose keys take turns, in an order that insertions and removals keep.
//!
//! Two queues hold the turns of this round and of the next. Removal is lazy: a removed key's turn stays
//! in its queue, and is skipped because no member has its ticket. Every operation takes amortised
//! constant time.

use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::hash::Hash;

/// A place in a queue. The ticket tells it from the place of an earlier member with the same key.
#[derive(Clone, Copy)]
struct QueuedTurn<K> {
    key: K,
    ticket: u64,
}

struct Ticketed<V> {
    ticket: u64,
    value: V,
}

pub struct RoundRobin<K, V = ()> {
    members: FxHashMap<K, Ticketed<V>>,
    this_round: VecDeque<QueuedTurn<K>>,
    next_round: VecDeque<QueuedTurn<K>>,
    last_ticket: u64,
}

impl<K, V> Default for RoundRobin<K, V> {
    fn default() -> Self {
        Self {
            members: FxHashMap::default(),
            this_round: VecDeque::new(),
            next_round: VecDeque::new(),
            last_ticket: 0,
        }
    }
}

impl<K: Copy + Eq + Hash> QueuedTurn<K> {
    fn is_live<V>(&self, members: &FxHashMap<K, Ticketed<V>>) -> bool {
        members.get(&self.key).is_some_and(|member| member.ticket == self.ticket)
    }
}

impl<K: Copy + Eq + Hash, V> RoundRobin<K, V> {
    /// Adds a key whose turn comes after one turn of every other key, so newcomers never starve the
    /// rest. A key that is already a member keeps its place and its value.
    pub fn insert(&mut self, key: K, value: V) {
        let turn = self.admit(key, value);
        self.next_round.extend(turn);
    }

    /// Adds a key as `insert` does, but gives it the last turn of the current round.
    pub fn insert_in_this_round(&mut self, key: K, value: V) {
        let turn = self.admit(key, value);
        self.this_round.extend(turn);
    }

    fn admit(&mut self, key: K, value: V) -> Option<QueuedTurn<K>> {
        if self.contains(key) {
            return None;
        }
        self.last_ticket += 1;
        self.members.insert(key, Ticketed { ticket: self.last_ticket, value });
        Some(QueuedTurn { key, ticket: self.last_ticket })
    }

    pub fn remove(&mut self, key: K) -> Option<V> {
        let removed = self.members.remove(&key)?;
        if self.this_round.len() + self.next_round.len() > 2 * self.members.len() {
            self.this_round.retain(|turn| turn.is_live(&self.members));
            self.next_round.retain(|turn| turn.is_live(&self.members));
        }
        Some(removed.value)
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn contains(&self, key: K) -> bool {
        self.members.contains_key(&key)
    }

    pub fn get(&self, key: K) -> Option<&V> {
        self.members.get(&key).map(|member| &member.value)
    }

    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.members.get_mut(&key).map(|member| &mut member.value)
    }

    /// Lists the members in the order of their coming turns.
    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.this_round.iter().chain(&self.next_round).filter_map(|turn| {
            let member = self.members.get(&turn.key)?;
            (member.ticket == turn.ticket).then_some((turn.key, &member.value))
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.iter().map(|(key, _)| key)
    }

    /// Visits the values in the order of their coming turns, without using those turns up.
    pub fn for_each_mut(&mut self, mut visit: impl FnMut(&mut V)) {
        for turn in self.this_round.iter().chain(&self.next_round) {
            if let Some(member) = self.members.get_mut(&turn.key)
                && member.ticket == turn.ticket
            {
                visit(&mut member.value);
            }
        }
    }

    /// Takes the next turn, and begins a new round if need be. Returns `None` only without members.
    pub fn next_turn(&mut self) -> Option<K> {
        let mut next = None;
        self.take_turns(1, |key, _| next = Some(key));
        next
    }

    /// Visits the members that have the next `count` turns, but none twice.
    pub fn take_turns(&mut self, count: usize, mut visit: impl FnMut(K, &mut V)) {
        let mut left = count.min(self.len());
        while left > 0 {
            let Some(turn) = self.this_round.pop_front() else {
                self.begin_round();
                continue;
            };
            if let Some(member) = self.members.get_mut(&turn.key)
                && member.ticket == turn.ticket
            {
                self.next_round.push_back(turn);
                visit(turn.key, &mut member.value);
                left -= 1;
            }
        }
    }

    /// Takes the next turn of the current round. Returns `None` once that round is over.
    pub fn next_in_round(&mut self) -> Option<K> {
        loop {
            let turn = self.this_round.pop_front()?;
            if turn.is_live(&self.members) {
                self.next_round.push_back(turn);
                return Some(turn.key);
            }
        }
    }

    /// Begins the next round if the current one is over, and returns whether it was.
    pub fn begin_round(&mut self) -> bool {
        let is_over = !self.this_round.iter().any(|turn| turn.is_live(&self.members));
        if is_over {
            self.this_round.clear();
            std::mem::swap(&mut self.this_round, &mut self.next_round);
        }
        is_over
    }
}
