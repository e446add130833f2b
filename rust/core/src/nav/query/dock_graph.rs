//! The ways from deck to deck and from a deck to the ground.

use super::search::{Limits, Problem, Search, Visit};
use crate::base::NodeId;
use glam::Vec3;
use rustc_hash::FxHashMap;

/// Metres that the wait for a platform counts as.
const WAIT_COST: f32 = 10.0;

/// A place on the ground or on a deck, where one can step over to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quay {
    /// The platform, or `None` for the ground.
    pub deck: Option<NodeId>,
    /// The stop that the platform has to be at, and where that is. `None` is where it is now.
    pub stop: Option<(usize, Vec3)>,
    /// Which of the deck's connected pieces.
    pub island: u32,
    /// In the deck's own space.
    pub point: Vec3,
}

/// A step between two meshes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gangway {
    pub from: Quay,
    pub to: Quay,
    /// From the one to the other, while they meet.
    pub span: Vec3,
}

impl Gangway {
    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, span: -self.span }
    }

    /// What it costs to step aboard by it.
    pub(in crate::nav) fn boarding_cost(&self) -> f32 {
        self.span.length() + if self.to.stop.is_some() { WAIT_COST } else { WAIT_COST / 10.0 }
    }

    /// Whether it is the same one, found again a little aside.
    pub fn is_like(&self, other: &Self, tolerance: f32) -> bool {
        [(self.from, other.from), (self.to, other.to)].into_iter().all(|(a, b)| {
            Quay { point: b.point, ..a } == b && a.point.distance(b.point) < tolerance
        })
    }
}

/// A way over decks: its first and last gangways, and what it costs.
#[derive(Clone, Copy)]
pub(in crate::nav) struct Passage {
    pub first: Gangway,
    pub last: Gangway,
    pub cost: f32,
}

#[derive(Default)]
pub(in crate::nav) struct DockGraph {
    /// Both ways of each.
    gangways: Vec<Gangway>,
    by_deck: FxHashMap<NodeId, Vec<u32>>,
    search: Search<(Quay, Option<[u32; 2]>)>,
}

struct Spreading<'a>(&'a [Gangway], &'a FxHashMap<NodeId, Vec<u32>>);

impl Problem for Spreading<'_> {
    /// Where it has got to, by which first and last gangways.
    type Entry = (Quay, Option<[u32; 2]>);

    fn expand(&mut self, from: Visit<Self::Entry>, search: &mut Search<Self::Entry>) {
        let (here, taken) = from.entry;
        for &node in here.deck.and_then(|deck| self.1.get(&deck)).into_iter().flatten() {
            let Gangway { from: quay, to, span } = self.0[node as usize];
            if quay.island == here.island {
                let ride = match (here.stop, quay.stop) {
                    (Some(a), Some(b)) if a.0 != b.0 => WAIT_COST + a.1.distance(b.1),
                    _ => 0.0,
                };
                let cost = from.cost + here.point.distance(quay.point) + ride + span.length();
                let entry = (to, Some([taken.map_or(node, |[first, _]| first), node]));
                search.offer(from.node, Visit { node, cost, entry }, || 0.0);
            }
        }
    }
}

impl DockGraph {
    pub fn rebuild(&mut self, docks: &[Gangway]) {
        self.gangways = docks.iter().flat_map(|&dock| [dock, dock.reversed()]).collect();
        self.by_deck.clear();
        for (gangway, number) in self.gangways.iter().zip(0..) {
            if let Some(deck) = gangway.from.deck {
                self.by_deck.entry(deck).or_default().push(number);
            }
        }
    }

    pub fn gangways(&self) -> &[Gangway] {
        &self.gangways
    }

    /// The ways from a place on a deck to the far end of each gangway, cheapest first. None crosses the ground.
    pub fn passages_from(&mut self, start: Quay) -> Vec<Passage> {
        let Self { gangways, by_deck, search } = self;
        search.run(&mut Spreading(gangways, by_deck), (start, None), Limits::default());
        let passage = |Visit { cost, entry, .. }: Visit<(Quay, Option<[u32; 2]>)>| {
            let [first, last] = entry.1?.map(|number| gangways[number as usize]);
            Some(Passage { first, last, cost })
        };
        search.settled().filter_map(passage).collect()
    }
}
