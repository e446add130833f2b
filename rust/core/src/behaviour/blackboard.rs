//! The squad blackboard: what guards that work together know between them. A lone guard has its own.

use super::attack_tokens::AttackTokens;
use super::bounding::IncomingFire;
use super::occupancy_map::OccupancyMap;
use crate::base::{NodeId, OrderedSet, tuning};
use crate::perception::Memory;
use glam::Vec3;

tuning! {
    /// How guards share their searches.
    SHARING: SharingTuning {
        /// Metres between two memories within which one search serves both.
        same_search_distance: f32 = 6.0,
        /// Seconds by which a search may be older than a memory, and still serve it.
        same_search_age: f32 = 4.0,
        /// Seconds for which a search outlasts its last searcher, who may come back to it.
        search_lease: f32 = 10.0,
        /// Seconds for which a hunt outlasts its last hunter's tick. It has to cover the longest tick.
        hunt_lease: f32 = 0.25,
    }
}

#[derive(Default)]
pub struct Blackboard {
    pub(crate) searches: Vec<OccupancyMap>,
    /// The id of the next search to begin.
    pub(crate) next_search: u32,
    /// The evidence that has been found, and so alarms nobody again.
    pub evidence: OrderedSet<NodeId>,
    /// Seconds since the last find.
    pub(crate) since_evidence: Option<f32>,
    /// Seconds since a guard was last chasing, or searching after a chase.
    pub(crate) since_hunt: Option<f32>,
    pub(crate) tokens: AttackTokens,
    /// `Some` while the guards are under fire.
    pub(crate) fire: Option<IncomingFire>,
}

impl Blackboard {
    pub fn step(&mut self, delta: f32) {
        self.since_evidence = self.since_evidence.map(|time| time + delta);
        self.since_hunt =
            self.since_hunt.map(|time| time + delta).filter(|&time| time < SHARING.hunt_lease);
        self.searches.retain_mut(|map| {
            map.age += delta;
            map.unused_for += delta;
            map.unused_for < SHARING.search_lease
        });
        self.tokens.step(delta);
        self.fire.take_if(|fire| !fire.pass_time(delta));
    }

    pub(crate) fn note_hit(&mut self) {
        self.fire.get_or_insert_default().since_hit = 0.0;
    }

    /// Whether any guard is chasing, or searching after a chase.
    pub(super) fn is_hunting(&self) -> bool {
        self.since_hunt.is_some()
    }

    pub fn search(&self, id: u32) -> Option<&OccupancyMap> {
        self.searches.iter().find(|map| map.id == id)
    }

    /// Gives a search to work on, and renews its lease.
    pub(super) fn use_search(&mut self, id: u32) -> Option<&mut OccupancyMap> {
        let map = self.searches.iter_mut().find(|map| map.id == id)?;
        map.unused_for = 0.0;
        Some(map)
    }

    /// The search that another guard has begun from this memory, or from a later one near it.
    pub(super) fn search_from(&self, memory: &Memory) -> Option<u32> {
        let fits = |map: &&OccupancyMap| {
            map.origin.distance(memory.position) < SHARING.same_search_distance
                && map.age < memory.age as f32 + SHARING.same_search_age
        };
        self.searches.iter().rfind(fits).map(|map| map.id)
    }

    /// Returns the new search's id.
    pub(super) fn begin_search(&mut self, map: OccupancyMap) -> u32 {
        let id = self.next_search;
        self.next_search = id.wrapping_add(1);
        self.searches.push(OccupancyMap { id, ..map });
        id
    }

    /// Frees the place that a guard had claimed, for other searchers to go to.
    pub(super) fn leave_searches(&mut self, guard: NodeId) {
        self.searches.iter_mut().for_each(|map| map.release(guard));
    }

    /// Moves the searches with their level.
    pub(crate) fn shift(&mut self, by: Vec3) {
        self.searches.iter_mut().for_each(|map| map.shift(by));
    }
}
