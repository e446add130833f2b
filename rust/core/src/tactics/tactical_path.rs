//! Tactical pathfinding: A* over a fine grid, in which ground that is exposed or dangerous costs more.
//!
//! The result is a few points to walk through. An agent finds its own way from each to the next.

use super::position_query::PositionQuery;
use crate::nav::graph::GraphSearch;
use crate::nav::mesh::{Location, NONE};
use crate::nav::query::{Limits, Outcome, Problem, Search, Visit};
use glam::Vec3;
use rustc_hash::FxHashMap;

/// How many points of the grid one straight leg may replace. Each try costs a walk along the leg.
const MAX_SKIPPED: usize = 6;

/// What one kind of tactical path seeks and avoids.
pub(super) trait PathRules {
    /// What each metre costs at a place, on top of the walk itself. Infinity bars the place.
    fn penalty(&self, place: Vec3) -> f32;
    fn is_goal(&self, place: Vec3, penalty: f32) -> bool;
    /// The cost from a place to a goal. A guess that is too high makes the search faster and the path worse.
    fn estimate(&self, place: Vec3) -> f32;
}

/// How finely and how far a path is sought.
pub(super) struct PathScope {
    /// Metres between the points of the grid.
    pub spacing: f32,
    pub max_nodes: usize,
    pub max_cost: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathPoint {
    pub place: Vec3,
    /// The place is fit to wait at: it has no penalty, and the ground after it has one.
    pub is_shelter: bool,
}

#[derive(Clone, Debug)]
pub struct TacticalPath {
    /// The start is left out.
    pub points: Vec<PathPoint>,
    /// False if the search found no goal, and the path ends as near to one as it got.
    pub is_complete: bool,
}

#[derive(Clone, Copy)]
struct GridNode {
    at: Location,
    penalty: f32,
}

struct TacticalProblem<'a, R> {
    graph_search: &'a GraphSearch<'a>,
    rules: &'a R,
    spacing: f32,
    nodes: Vec<GridNode>,
    /// The index of each node, by its polygon and its point. So each penalty is worked out once.
    indices: FxHashMap<(u32, [u32; 3]), u32>,
}

impl<R: PathRules> Problem for TacticalProblem<'_, R> {
    type Entry = u32;

    fn expand(&mut self, from: Visit<u32>, search: &mut Search<u32>) {
        let Self { graph_search, rules, spacing, nodes, indices } = self;
        let GridNode { at: start, penalty: first_penalty } = nodes[from.entry as usize];
        graph_search.for_each_local_step(start, *spacing, |at, cost| {
            let key = (at.polygon.index, at.point.to_array().map(f32::to_bits));
            let node = *indices.entry(key).or_insert_with(|| {
                nodes.push(GridNode { at, penalty: rules.penalty(at.point) });
                nodes.len() as u32 - 1
            });
            let penalty = nodes[node as usize].penalty;
            if penalty.is_finite() {
                // A start that is barred can still be left.
                let mean = if first_penalty.is_finite() {
                    first_penalty.midpoint(penalty)
                } else {
                    penalty
                };
                let cost = from.cost + cost + mean * start.point.distance(at.point);
                search.offer(from.node, Visit { node, cost, entry: node }, || {
                    rules.estimate(at.point)
                });
            }
        });
    }

    fn cost_to_finish(&self, &node: &u32) -> Option<f32> {
        let GridNode { at, penalty } = self.nodes[node as usize];
        let is_goal =
            self.rules.is_goal(at.point, penalty) && self.graph_search.graph().is_fit_to_stand(at);
        is_goal.then_some(0.0)
    }
}

impl PositionQuery<'_> {
    /// The cheapest path to a goal under some rules. `None` if there is no ground near `from`.
    pub(super) fn find_tactical_path(
        &mut self,
        from: Vec3,
        rules: &impl PathRules,
        PathScope { spacing, max_nodes, max_cost }: PathScope,
    ) -> Option<TacticalPath> {
        let at = self.context.graph.ground_at(from)?;
        let start = GridNode { at, penalty: rules.penalty(at.point) };
        let graph_search = &self.search.reborrow();
        let mut problem = TacticalProblem {
            graph_search,
            rules,
            spacing,
            nodes: vec![start],
            indices: FxHashMap::default(),
        };
        let mut search = Search::default();
        let outcome = search.run(&mut problem, 0, Limits { max_nodes: Some(max_nodes), max_cost });
        let nodes = problem.nodes;
        let end = if let Outcome::Found { node, .. } = outcome {
            node
        } else {
            let left = |visit: &Visit<u32>| rules.estimate(nodes[visit.entry as usize].at.point);
            let nearest = search.settled().min_by(|a, b| left(a).total_cmp(&left(b)));
            nearest.map_or(NONE, |visit| visit.node)
        };
        let mut trail = Vec::from_iter(search.trail_from(end).map(|node| nodes[node as usize]));
        trail.retain(|node| self.context.graph.is_fit_to_stand(node.at));
        trail.push(start);
        trail.reverse();
        let points = self.straighten(&trail, rules, spacing);
        Some(TacticalPath { points, is_complete: matches!(outcome, Outcome::Found { .. }) })
    }

    /// String pulling: drops each point that a straight walk can skip at no greater penalty. Shelters are kept.
    fn straighten(
        &self,
        trail: &[GridNode],
        rules: &impl PathRules,
        spacing: f32,
    ) -> Vec<PathPoint> {
        let is_shelter = |index: usize| {
            trail[index].penalty == 0.0
                && trail.get(index + 1).is_some_and(|next| next.penalty > 0.0)
        };
        let is_shortcut = |first: usize, last: usize| {
            let [from, to] = [trail[first].at, trail[last].at];
            let allowed =
                trail[first + 1..last].iter().map(|node| node.penalty).fold(f32::MAX, f32::min);
            let count = (2.0 * from.point.distance(to.point) / spacing) as u32 + 1;
            let mut samples =
                (1..count).map(|step| from.point.lerp(to.point, step as f32 / count as f32));
            let end = self.context.graph.walk_straight(from, to.point - from.point);
            end.is_some_and(|end| end.point.distance(to.point) < spacing / 2.0)
                && samples.all(|place| rules.penalty(place) <= allowed)
        };
        let mut points = Vec::new();
        let mut kept = 0;
        for index in 1..trail.len() {
            let is_last = index + 1 == trail.len();
            if is_last
                || is_shelter(index)
                || index - kept > MAX_SKIPPED
                || !is_shortcut(kept, index + 1)
            {
                points.push(PathPoint {
                    place: trail[index].at.point,
                    is_shelter: is_shelter(index),
                });
                kept = index;
            }
        }
        points
    }
}
