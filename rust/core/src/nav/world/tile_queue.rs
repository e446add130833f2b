//! The priority queue of tiles to bake. The nearest to a focus, which is an agent or a goal, comes first.

use crate::nav::mesh::TileKey;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// How many of the foci a new request is measured against. Each of the others only hurries the tiles within
/// `RINGS` of it.
const SAMPLED_FOCI: usize = 8;
/// The distance in tiles within which a focus hurries new tiles.
const RINGS: i32 = 2;

/// The tiles that wait to be baked. New tiles and stale ones take turns, so that neither a vast level nor a
/// tile that keeps changing starves the other. The lists may name tiles that are no longer waiting.
#[derive(Default)]
pub(super) struct TileQueue {
    waiting: FxHashSet<TileKey>,
    /// Requests since the last `arrange`, and whether each is for a new tile.
    unarranged: Vec<(TileKey, bool)>,
    new: BinaryHeap<Reverse<(u64, TileKey)>>,
    /// The baked tiles that have changed, oldest first. One that changes again while it waits keeps its
    /// place.
    stale: VecDeque<TileKey>,
    is_turn_of_stale: bool,
    foci: Vec<TileKey>,
}

impl TileQueue {
    pub fn request(&mut self, key: TileKey, is_new: bool) {
        if self.waiting.insert(key) {
            self.unarranged.push((key, is_new));
        }
    }

    pub fn contains(&self, key: TileKey) -> bool {
        self.waiting.contains(&key)
    }

    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    pub fn retain(&mut self, is_wanted: impl Fn(TileKey) -> bool) {
        self.waiting.retain(|&key| is_wanted(key));
    }

    /// Puts the latest requests in order, and draws forward the new tiles round foci that have moved.
    pub fn arrange(
        &mut self,
        foci: impl Iterator<Item = TileKey>,
        is_new: impl Fn(TileKey) -> bool,
    ) {
        if self.waiting.is_empty() {
            *self = Self::default();
            return;
        }
        let mut foci = Vec::from_iter(foci);
        foci.sort_unstable();
        foci.dedup();
        let sample = || foci.iter().step_by(foci.len().div_ceil(SAMPLED_FOCI).max(1));
        let distance = |key: TileKey| sample().map(|focus| focus.distance_squared(key)).min();
        let (new, mut stale): (Vec<_>, Vec<_>) = self.unarranged.drain(..).partition(|tile| tile.1);
        stale.sort_by_cached_key(|&(key, _)| (distance(key), key));
        self.stale.extend(stale.into_iter().map(|(key, _)| key));
        self.new.extend(new.iter().map(|&(key, _)| Reverse((distance(key).unwrap_or(0), key))));
        let is_unheeded = |focus: &&TileKey| {
            !new.is_empty() && foci.len() > SAMPLED_FOCI || self.foci.binary_search(focus).is_err()
        };
        for &focus in
            foci.iter().filter(is_unheeded).filter(|_| !self.new.is_empty()).collect::<Vec<_>>()
        {
            let near = focus.around(RINGS).keys().filter(|&key| is_new(key));
            self.new.extend(near.map(|key| Reverse((focus.distance_squared(key), key))));
        }
        self.foci = foci;
    }

    pub fn pop(&mut self) -> Option<TileKey> {
        let new = std::iter::from_fn(|| Some(self.new.pop()?.0.1));
        let stale = std::iter::from_fn(|| self.stale.pop_front());
        let is_waiting = |key: &TileKey| self.waiting.remove(key);
        self.is_turn_of_stale = !self.is_turn_of_stale;
        if self.is_turn_of_stale {
            stale.chain(new).find(is_waiting)
        } else {
            new.chain(stale).find(is_waiting)
        }
    }
}
