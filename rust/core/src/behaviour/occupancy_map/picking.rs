//! Picks the cell that a searcher goes to next, by branch and bound.
//!
//! A cell's score needs the length of the walk to it, and so a flood. The straight line gives a bound on that
//! score. The flood is widened only while a cell beyond it could still beat the best one within it.

use super::cells::Cell;
use super::tuning::OCCUPANCY;
use super::{OccupancyMap, SearchGoal};
use crate::base::{NodeId, OrderedMap, flat_distance};
use crate::nav::graph::{Flood, Graph};
use crate::tactics::PositionQuery;
use glam::{IVec3, Vec3};

/// A guard that asks where to go next.
#[derive(Clone, Copy)]
pub(in crate::behaviour) struct Searcher {
    pub guard: NodeId,
    pub feet: Vec3,
    /// A unit direction.
    pub facing: Vec3,
    pub speed: f32,
    /// Metres of path that the map covers, if it is a territory and not a search.
    pub roam_radius: Option<f32>,
}

/// A cell, with the parts of its score that need no flood.
struct Candidate<'a> {
    cell: &'a Cell,
    /// The odds of the cell's whole block.
    block_odds: f32,
    /// From 0 at another searcher's goal to 1 well away from all of those.
    separation: f32,
    /// The metres that the trip counts for besides its length.
    overhead: f32,
    distance: f32,
    /// The score is no higher than this.
    bound: f32,
}

/// What the scores of one pick have in common.
struct Scoring {
    searcher: Searcher,
    age: f32,
    scale: f32,
    /// The longest walk that is considered.
    max_walk: f32,
}

impl Scoring {
    /// The score of a candidate whose odds are taken at the end of one walk, and whose cost is that of another.
    fn score(&self, candidate: &Candidate, walk_for_odds: f32, walk_for_cost: f32) -> f32 {
        let arrival = self.age + walk_for_odds / self.searcher.speed.max(0.1);
        let cost = walk_for_cost.max(candidate.distance) / self.scale + candidate.overhead;
        (candidate.cell.odds(arrival) * candidate.block_odds).sqrt() * candidate.separation / cost
    }

    /// The most that a candidate scores if the walk to it is at least `min_walk`. Odds only grow with time.
    fn bound(&self, candidate: &Candidate, min_walk: f32) -> f32 {
        self.score(candidate, self.max_walk, min_walk)
    }

    /// `None` if the flood has not reached the candidate.
    fn score_in(&self, candidate: &Candidate, flood: &Flood, graph: Graph) -> Option<f32> {
        let ground = graph.locate(candidate.cell.place, 0.2 * self.scale, 0.5 * self.scale);
        let Some(ground) = ground else { return Some(0.0) };
        flood.cost_to(ground).map(|walk| self.score(candidate, walk, walk))
    }
}

impl OccupancyMap {
    /// Claims the place where the most is left for the least walking, away from other searchers.
    pub(in crate::behaviour) fn pick(
        &mut self,
        searcher: Searcher,
        query: &mut PositionQuery,
    ) -> Option<SearchGoal> {
        self.release(searcher.guard);
        let scoring = self.scoring(searcher, query);
        let &Cell { place, spot, .. } = best(self.candidates(&scoring), &scoring, query)?;
        self.claims.insert(searcher.guard, place);
        Some(SearchGoal { place, spot })
    }

    fn scoring(&self, searcher: Searcher, query: &PositionQuery) -> Scoring {
        let scale = query.context.graph.thinking_scale();
        let max_walk = match searcher.roam_radius {
            Some(radius) => {
                searcher.feet.distance(self.origin) + 2.0 * Self::territory_reach(radius, scale)
            }
            None => searcher.feet.distance(self.origin) + OCCUPANCY.max_reach * scale,
        };
        Scoring { searcher, age: self.age, scale, max_walk }
    }

    fn candidates(&self, scoring: &Scoring) -> Vec<Candidate<'_>> {
        let &Scoring { searcher: Searcher { feet, facing, .. }, age, scale, .. } = scoring;
        let runs = Vec::from_iter(self.cells.runs(scale));
        let mut blocks = OrderedMap::<IVec3, f32>::default();
        for &(block, run) in &runs {
            let odds = run.iter().map(|cell| cell.odds(age.max(cell.delay)));
            *blocks.entry(block).or_default() += odds.sum::<f32>();
        }
        let mut candidates = Vec::with_capacity(self.cells.iter().len());
        for (block, run) in runs {
            let block_odds = blocks[&block];
            for cell in run.iter().filter(|cell| !cell.was_just_seen(age)) {
                let separation_from = |claim: &Vec3| {
                    let apart =
                        flat_distance(*claim, cell.place) + 3.0 * (claim.y - cell.place.y).abs();
                    (apart / scale / OCCUPANCY.searcher_spacing).min(1.0).powi(2)
                };
                let turn = 1.0 - facing.dot((cell.place - feet).with_y(0.0).normalize_or_zero());
                let candidate = Candidate {
                    cell,
                    block_odds,
                    separation: self.claims.values().map(separation_from).product(),
                    overhead: OCCUPANCY.turn_cost * turn + OCCUPANCY.trip_cost,
                    distance: flat_distance(feet, cell.place),
                    bound: 0.0,
                };
                candidates.push(Candidate { bound: scoring.bound(&candidate, 0.0), ..candidate });
            }
        }
        candidates
    }
}

fn best<'a>(
    mut open: Vec<Candidate<'a>>,
    scoring: &Scoring,
    query: &mut PositionQuery,
) -> Option<&'a Cell> {
    let graph = query.context.graph;
    let (mut best_score, mut best_cell) = (0.0, None);
    let mut reach = 0.0f32;
    // The most promising candidate goes first, since a good score rules out most of the others unseen.
    while let Some(first) = (0..open.len()).max_by(|&a, &b| open[a].bound.total_cmp(&open[b].bound))
        && reach < scoring.max_walk
    {
        open.swap(0, first);
        let likely_walk = open[0].distance + OCCUPANCY.block_size * scoring.scale;
        reach = likely_walk.max(1.5 * reach).min(scoring.max_walk);
        let flood = query.flood(scoring.searcher.feet, reach)?;
        open.retain_mut(|candidate| {
            if candidate.bound <= best_score {
                return false;
            }
            let is_in_reach = candidate.distance <= reach;
            let Some(score) =
                is_in_reach.then(|| scoring.score_in(candidate, &flood, graph)).flatten()
            else {
                candidate.bound = scoring.bound(candidate, reach);
                return true;
            };
            if score > best_score {
                (best_score, best_cell) = (score, Some(candidate.cell));
            }
            false
        });
        open.retain(|candidate| candidate.bound > best_score);
    }
    best_cell
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random_testing::{Scatter, for_seeds};
    use crate::perception::Memory;
    use crate::tactics::position_tests::{wall, with_position_query};

    #[test]
    fn the_pick_is_the_best_of_all_cells_by_one_whole_flood() {
        for_seeds(12, |random| {
            let mut any_wall = |index: u32| {
                let (corner, length) = (random.place(11.0), random.between(2.0, 9.0));
                let [width, depth] = if index < 5 { [length, 0.4] } else { [0.4, length] };
                wall(corner.x, corner.z, width, depth)
            };
            with_position_query((0..10).map(&mut any_wall).collect(), &[], |query| {
                let mut feet = random.place(12.0);
                let memory = Memory { position: feet, velocity: Vec3::X, age: 1.0, target: None };
                let mut map = OccupancyMap::spread(&memory, feet, &[], query);
                for step in 0..20 {
                    let guard = NodeId(step % 3);
                    let searcher =
                        Searcher { guard, feet, facing: Vec3::Z, speed: 2.0, roam_radius: None };
                    let place = map.pick(searcher, query).expect("a place to search").place;
                    map.release(guard);
                    let (scoring, graph) = (map.scoring(searcher, query), query.context.graph);
                    let flood = query.flood(feet, scoring.max_walk).unwrap();
                    let score = |cell| scoring.score_in(cell, &flood, graph).unwrap_or(0.0);
                    let all = map.candidates(&scoring);
                    let picked = all.iter().find(|candidate| candidate.cell.place == place);
                    let highest = all.iter().map(score).fold(0.0, f32::max);
                    assert!(score(picked.unwrap()) > 0.99 * highest);

                    feet = place;
                    map.claims.insert(guard, place);
                    map.age += 2.0;
                    map.cells.within(place, 4.0).for_each(|cell| cell.cleared_at = Some(map.age));
                }
            });
        });
    }
}
