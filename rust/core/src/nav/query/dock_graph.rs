//! The graph of boarding links between platform navmeshes and the ground, and Dijkstra's algorithm over it.

use super::search::{Limits, Problem, Search, Visit};
use crate::base::NodeId;
use glam::Vec3;
use rustc_hash::FxHashMap;

/// Metres that the wait for a platform counts as.
const WAIT_COST: f32 = 10.0;

/// A place on the ground or on a platform navmesh, where one can step over to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoardingPoint {
    /// The platform, or `None` for the ground.
    pub platform_mesh: Option<NodeId>,
    /// The stop that the platform has to be at, and where that is. `None` is where it is now.
    pub stop: Option<(usize, Vec3)>,
    /// The connected component of the platform navmesh that the point is on.
    pub island: u32,
    /// The place, in the platform navmesh's own space.
    pub point: Vec3,
}

/// A step between two meshes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoardingLink {
    pub from: BoardingPoint,
    pub to: BoardingPoint,
    /// The vector from `from` to `to`, while their meshes meet.
    pub span: Vec3,
}

impl BoardingLink {
    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, span: -self.span }
    }

    /// What it costs to step aboard by it.
    pub(in crate::nav) fn boarding_cost(&self) -> f32 {
        self.span.length() + if self.to.stop.is_some() { WAIT_COST } else { WAIT_COST / 10.0 }
    }

    /// Whether another link is this one, found again within `tolerance` of its place.
    pub fn is_like(&self, other: &Self, tolerance: f32) -> bool {
        [(self.from, other.from), (self.to, other.to)].into_iter().all(|(a, b)| {
            BoardingPoint { point: b.point, ..a } == b && a.point.distance(b.point) < tolerance
        })
    }
}

/// A way over platform navmeshes: its first and last boarding links, and what it costs.
#[derive(Clone, Copy)]
pub(in crate::nav) struct Passage {
    pub first: BoardingLink,
    pub last: BoardingLink,
    pub cost: f32,
}

#[derive(Default)]
pub(in crate::nav) struct DockGraph {
    /// Each boarding link, once in each direction.
    boarding_links: Vec<BoardingLink>,
    by_platform_mesh: FxHashMap<NodeId, Vec<u32>>,
    search: Search<(BoardingPoint, Option<[u32; 2]>)>,
}

struct BoardingProblem<'a>(&'a [BoardingLink], &'a FxHashMap<NodeId, Vec<u32>>);

impl Problem for BoardingProblem<'_> {
    /// The point that the search has reached, and the first and last boarding links of the way there.
    type Entry = (BoardingPoint, Option<[u32; 2]>);

    fn expand(&mut self, from: Visit<Self::Entry>, search: &mut Search<Self::Entry>) {
        let (here, taken) = from.entry;
        for &node in here
            .platform_mesh
            .and_then(|platform_mesh| self.1.get(&platform_mesh))
            .into_iter()
            .flatten()
        {
            let BoardingLink { from: boarding_point, to, span } = self.0[node as usize];
            if boarding_point.island == here.island {
                let ride = match (here.stop, boarding_point.stop) {
                    (Some(a), Some(b)) if a.0 != b.0 => WAIT_COST + a.1.distance(b.1),
                    _ => 0.0,
                };
                let cost =
                    from.cost + here.point.distance(boarding_point.point) + ride + span.length();
                let entry = (to, Some([taken.map_or(node, |[first, _]| first), node]));
                search.offer(from.node, Visit { node, cost, entry }, || 0.0);
            }
        }
    }
}

impl DockGraph {
    pub fn rebuild(&mut self, docks: &[BoardingLink]) {
        self.boarding_links = docks.iter().flat_map(|&dock| [dock, dock.reversed()]).collect();
        self.by_platform_mesh.clear();
        for (boarding_link, number) in self.boarding_links.iter().zip(0..) {
            if let Some(platform_mesh) = boarding_link.from.platform_mesh {
                self.by_platform_mesh.entry(platform_mesh).or_default().push(number);
            }
        }
    }

    pub fn boarding_links(&self) -> &[BoardingLink] {
        &self.boarding_links
    }

    /// The ways from a place on a platform navmesh to the far end of each boarding link, cheapest first. None crosses the ground.
    pub fn passages_from(&mut self, start: BoardingPoint) -> Vec<Passage> {
        let Self { boarding_links, by_platform_mesh, search } = self;
        search.run(
            &mut BoardingProblem(boarding_links, by_platform_mesh),
            (start, None),
            Limits::default(),
        );
        let passage = |Visit { cost, entry, .. }: Visit<(BoardingPoint, Option<[u32; 2]>)>| {
            let [first, last] = entry.1?.map(|number| boarding_links[number as usize]);
            Some(Passage { first, last, cost })
        };
        search.settled().filter_map(passage).collect()
    }
}
