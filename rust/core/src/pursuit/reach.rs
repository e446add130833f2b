//! Whether one patch can be reached from another, without a search of the polygons.

use super::costs::Costs;
use super::navmesh::NavMesh;
use super::patches::PatchRef;
use super::places::Place;
use rustc_hash::FxHashSet;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reachable {
    Yes,
    No,
    /// Only through tiles that have never been baked, if at all.
    Perhaps,
}

/// A flood of the known patches, which spreads toward the other end first.
#[derive(Default)]
struct Flood {
    seen: FxHashSet<PatchRef>,
    /// Nearness to the other end, and the patch.
    front: BinaryHeap<(i64, super::TileKey, u16)>,
    meets_unknown: bool,
}

impl Flood {
    fn restart(&mut self, from: PatchRef) {
        self.seen.clear();
        self.front.clear();
        self.seen.insert(from);
        self.front.push((0, from.tile, from.index));
        self.meets_unknown = false;
    }

    /// Spreads from one patch. Returns whether that met `other`.
    fn spread(
        &mut self,
        mesh: &NavMesh,
        costs: &Costs,
        backward: bool,
        toward: PatchRef,
        other: &Self,
    ) -> bool {
        let Some((_, tile, index)) = self.front.pop() else { return false };
        let mut met = false;
        mesh.for_each_neighbour(
            Place::Patch(PatchRef { tile, index }),
            costs,
            backward,
            |place, _| match place {
                Place::Unknown(_) => self.meets_unknown = true,
                Place::Patch(patch) if self.seen.insert(patch) => {
                    met |= other.seen.contains(&patch);
                    let gap =
                        [patch.tile.x - toward.tile.x, patch.tile.z - toward.tile.z].map(i64::from);
                    self.front.push((-gap[0] * gap[0] - gap[1] * gap[1], patch.tile, patch.index));
                }
                Place::Patch(_) => {}
            },
        );
        met
    }
}

/// Floods from both ends in turn, so an island at either end is found out at once.
#[derive(Default)]
pub(super) struct Reach {
    start: Option<PatchRef>,
    forward: Flood,
    backward: Flood,
    answers: Vec<(PatchRef, Reachable)>,
}

impl Reach {
    pub fn start_from(&mut self, start: PatchRef) {
        self.start = Some(start);
        self.forward.restart(start);
        self.answers.clear();
    }

    /// Whether the known ground round the start has an edge that has not been explored.
    pub fn can_explore(&mut self, mesh: &NavMesh, costs: &Costs, toward: super::TileKey) -> bool {
        while !self.forward.meets_unknown && !self.forward.front.is_empty() {
            self.forward.spread(
                mesh,
                costs,
                false,
                PatchRef { tile: toward, index: 0 },
                &self.backward,
            );
        }
        self.forward.meets_unknown
    }

    pub fn test(&mut self, mesh: &NavMesh, costs: &Costs, goal: PatchRef) -> Reachable {
        let Some(start) = self.start.filter(|_| !self.forward.seen.contains(&goal)) else {
            return Reachable::Yes;
        };
        if let Some(&(_, answer)) =
            self.answers.iter().rev().take(16).find(|(patch, _)| *patch == goal)
        {
            return answer;
        }
        self.backward.restart(goal);
        let answer = loop {
            let is_closed = |flood: &Flood| flood.front.is_empty() && !flood.meets_unknown;
            if is_closed(&self.forward) || is_closed(&self.backward) {
                break Reachable::No;
            }
            // With one side done, the other only has to show that it too borders the unknown.
            if self.forward.meets_unknown
                && self.backward.meets_unknown
                && (self.forward.front.is_empty() || self.backward.front.is_empty())
            {
                break Reachable::Perhaps;
            }
            if self.backward.spread(mesh, costs, true, start, &self.forward)
                || self.forward.spread(mesh, costs, false, goal, &self.backward)
            {
                break Reachable::Yes;
            }
        };
        self.answers.push((goal, answer));
        answer
    }
}
