//! What guards that work together know between them. A lone guard has one to itself.

use super::search_map::SearchMap;
use crate::base::saved_state::{self, Number};
use crate::base::{NodeId, NodePaths, OrderedSet};
use crate::perception::Memory;
use glam::Vec3;

/// Two leads are one if they are within these metres and seconds of each other.
const SAME_LEAD: (f32, f32) = (6.0, 4.0);
/// Seconds for which a search outlasts its last searcher, and a place in an attack its holder.
const SEARCH_LEASE: f32 = 10.0;
const ATTACK_LEASE: f32 = 0.5;
/// Metres by which a guard has to be nearer to take another's place in an attack.
const OVERTAKING: f32 = 3.0;
/// Seconds after which an attacker makes way for one that has waited, if that is within these metres.
const TURN: (f32, f32) = (8.0, 6.0);

/// A guard's wish to attack.
#[derive(Clone, Copy)]
pub(super) struct Bid {
    pub guard: NodeId,
    pub target: NodeId,
    /// How far it is from being in range.
    pub distance: f32,
    pub has_waited: bool,
}

#[derive(Clone, Copy)]
struct Attacker {
    guard: NodeId,
    target: NodeId,
    distance: f32,
    held_for: f32,
    unused_for: f32,
}

#[derive(Default)]
pub struct Watch {
    searches: Vec<SearchMap>,
    next_search: u32,
    /// What has been found.
    pub evidence: OrderedSet<NodeId>,
    pub(super) since_evidence: Option<f32>,
    pub(super) since_hunt: Option<f32>,
    attackers: Vec<Attacker>,
    /// It has been shifted in this tick.
    is_shifted: bool,
}

impl Watch {
    pub fn step(&mut self, delta: f32) {
        self.is_shifted = false;
        self.since_evidence = self.since_evidence.map(|time| time + delta);
        self.since_hunt = self.since_hunt.map(|time| time + delta).filter(|&time| time < 0.25);
        self.searches.retain_mut(|map| {
            (map.age, map.unused_for) = (map.age + delta, map.unused_for + delta);
            map.unused_for < SEARCH_LEASE
        });
        self.attackers.retain_mut(|attacker| {
            (attacker.held_for, attacker.unused_for) =
                (attacker.held_for + delta, attacker.unused_for + delta);
            attacker.unused_for < ATTACK_LEASE
        });
    }

    /// Whether any guard is chasing, or searching after a chase.
    pub(super) fn is_hunting(&self) -> bool {
        self.since_hunt.is_some()
    }

    pub fn search(&self, id: u32) -> Option<&SearchMap> {
        self.searches.iter().find(|map| map.id == id)
    }

    pub(super) fn use_search(&mut self, id: u32) -> Option<&mut SearchMap> {
        let map = self.searches.iter_mut().find(|map| map.id == id)?;
        map.unused_for = 0.0;
        Some(map)
    }

    /// The search that another guard has begun from this lead, or from a later one near it.
    pub(super) fn search_from(&self, lead: &Memory) -> Option<u32> {
        let fits = |map: &&SearchMap| {
            map.origin.distance(lead.position) < SAME_LEAD.0
                && map.age < lead.age as f32 + SAME_LEAD.1
        };
        self.searches.iter().rfind(fits).map(|map| map.id)
    }

    pub(super) fn begin_search(&mut self, mut map: SearchMap) -> u32 {
        (map.id, self.next_search) = (self.next_search, self.next_search.wrapping_add(1));
        self.searches.push(map);
        self.next_search.wrapping_sub(1)
    }

    pub(super) fn leave_search(&mut self, id: u32, guard: NodeId) {
        self.searches.iter_mut().filter(|map| map.id == id).for_each(|map| map.release(guard));
    }

    /// For how long a guard has been one of the `limit` that may attack a target. It stays so by asking again.
    pub(super) fn take_turn(&mut self, bid: Bid, limit: usize) -> Option<f32> {
        let Bid { guard, target, distance, has_waited } = bid;
        if limit == 0 {
            return Some(f32::MAX);
        }
        let before = self.attackers.extract_if(.., |other| other.guard == guard).last();
        let held_for = before.filter(|own| own.target == target).map_or(0.0, |own| own.held_for);
        let rivals =
            || self.attackers.iter().enumerate().filter(|(_, other)| other.target == target);
        if rivals().count() >= limit {
            // One at a time, so that the attack does not let up.
            let is_due =
                has_waited && distance < TURN.1 && rivals().all(|(_, other)| other.held_for > 2.0);
            let yields = |other: &Attacker| {
                other.distance > distance + OVERTAKING && other.held_for > 2.0
                    || is_due && other.held_for > TURN.0
            };
            let oldest = rivals()
                .filter(|(_, other)| yields(other))
                .max_by(|a, b| a.1.held_for.total_cmp(&b.1.held_for));
            self.attackers.remove(oldest?.0);
        }
        self.attackers.push(Attacker { guard, target, distance, held_for, unused_for: 0.0 });
        Some(held_for)
    }

    /// Once in a tick, however many guards ask.
    pub(super) fn shift(&mut self, by: Vec3) {
        if !std::mem::replace(&mut self.is_shifted, true) {
            self.searches.iter_mut().for_each(|map| map.shift(by));
        }
    }

    /// `None` if there is nothing to save.
    pub fn save(&self, paths: &impl NodePaths) -> Option<saved_state::Watch> {
        let attacker = |attacker: &Attacker| {
            Some(saved_state::Attacker {
                guard: paths.path_of(attacker.guard)?,
                target: paths.path_of(attacker.target)?,
                distance: attacker.distance.into(),
                held_for: attacker.held_for.into(),
                unused_for: attacker.unused_for.into(),
            })
        };
        let saved = saved_state::Watch {
            searches: self.searches.iter().map(|map| map.save(paths)).collect(),
            next_search: Number(self.next_search.into()),
            evidence: self.evidence.iter().filter_map(|&node| paths.path_of(node)).collect(),
            since_evidence: self.since_evidence.map(Number::from),
            since_hunt: self.since_hunt.map(Number::from),
            attackers: self.attackers.iter().filter_map(attacker).collect(),
        };
        (saved != saved_state::Watch::default()).then_some(saved)
    }

    pub fn load(saved: Option<&saved_state::Watch>, paths: &impl NodePaths) -> Self {
        let Some(saved) = saved else { return Self::default() };
        let attacker = |saved: &saved_state::Attacker| {
            Some(Attacker {
                guard: paths.node_at(&saved.guard)?,
                target: paths.node_at(&saved.target)?,
                distance: saved.distance.0 as f32,
                held_for: saved.held_for.seconds(),
                unused_for: saved.unused_for.seconds(),
            })
        };
        Self {
            searches: saved.searches.iter().map(|map| SearchMap::load(map, paths)).collect(),
            next_search: saved.next_search.0 as u32,
            evidence: saved.evidence.iter().filter_map(|path| paths.node_at(path)).collect(),
            since_evidence: saved.since_evidence.map(Number::seconds),
            since_hunt: saved.since_hunt.map(Number::seconds),
            attackers: saved.attackers.iter().filter_map(attacker).collect(),
            is_shifted: false,
        }
    }
}
