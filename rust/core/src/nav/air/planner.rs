//! Plans a flight, with weighted A* over the boxes from both ends.
//!
//! The sky has no edge, so a search from outside would never learn that a goal is shut in, and would flood a wide
//! space before it found a small window. The search with the shorter open list therefore gets each turn. That is
//! the one which is hemmed in: it soon finds its way out, or runs dry.

use super::locate::INSET;
use super::map::{AirQuery, BoxId, BoxRef};
use super::smoothing::length_of;
use crate::base::tuning;
use crate::nav::mesh::{LinkKind, NONE, TileKey};
use crate::nav::query::{Path, PathStatus, Problem, Search, Visit};
use glam::Vec3;
use rustc_hash::FxHashMap;

tuning! {
    /// How far a search goes.
    SEARCH: AirSearchTuning {
        /// The factor on the straight distance that is left. More is faster, and takes longer ways.
        heuristic_weight: f32 = 1.3,
        /// The boxes that the search from the start expands before the other begins. Most flights need no more.
        head_start: usize = 24,
        /// The boxes that the search from the start expands at least, to get near a goal that cannot be reached.
        min_effort: usize = 400,
        /// The boxes after which a search asks the coarse graph whether there is any way.
        doubt_after: usize = 1000,
        /// The most boxes that one plan expands. A longer way is planned in parts.
        max_nodes: usize = 100_000,
    }
}

/// Lengths are metres.
#[derive(Clone, Copy)]
pub struct AirPathRequest {
    pub from: Vec3,
    pub to: Vec3,
    /// How far the goal may be from the free space.
    pub snap_distance: f32,
    /// The height over the ground that the path keeps where there is room. 0 takes the shortest way.
    pub hover_height: f32,
}

/// A box, and the point at which a way enters it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub id: BoxId,
    pub point: Vec3,
}

/// Gives the boxes of the tiles that a search meets small numbers.
#[derive(Default)]
pub(super) struct Numbering {
    firsts: FxHashMap<TileKey, u32>,
    count: u32,
    last: Option<(TileKey, u32)>,
}

impl Numbering {
    pub fn clear(&mut self) {
        self.firsts.clear();
        self.count = 0;
        self.last = None;
    }

    #[inline]
    pub fn number(&mut self, one: BoxRef) -> u32 {
        let first = match self.last {
            Some((key, first)) if key == one.key => first,
            _ => *self.firsts.entry(one.key).or_insert_with(|| {
                self.count += one.tile.boxes.len() as u32;
                self.count - one.tile.boxes.len() as u32
            }),
        };
        self.last = Some((one.key, first));
        first + one.index as u32
    }

    /// `None` for a box of a tile that the search has not met.
    pub fn known(&self, one: BoxRef) -> Option<u32> {
        Some(self.firsts.get(&one.key)? + one.index as u32)
    }
}

/// The face that two boxes share.
#[derive(Clone, Copy)]
pub(super) struct Portal {
    /// The corners of the face, moved a little into the second box and away from its own edges.
    low: Vec3,
    high: Vec3,
    /// The unit direction from the first box into the second.
    normal: Vec3,
}

impl Portal {
    #[inline]
    pub fn between(from: BoxRef, to: BoxRef) -> Self {
        let [low, high] = [from.low().max(to.low()), from.high().min(to.high())];
        let is_across = low.cmpeq(high);
        let sign = Vec3::select(to.low().cmpeq(low), Vec3::ONE, Vec3::NEG_ONE);
        let normal = Vec3::select(is_across, sign, Vec3::ZERO);
        Self {
            low: low + Vec3::select(is_across, normal, Vec3::ONE) * INSET,
            high: high + Vec3::select(is_across, normal, Vec3::NEG_ONE) * INSET,
            normal,
        }
    }

    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    /// About the point of the face at which the way from one point to another is shortest.
    #[inline]
    pub fn crossing(&self, from: Vec3, to: Vec3) -> Vec3 {
        let [before, after] = [from, to].map(|end| end.distance(end.max(self.low).min(self.high)));
        let [depth, rest] = [from, to].map(|end| (end - self.low).dot(self.normal).abs());
        let onto_face = |share: f32| from.lerp(to, share).max(self.low).min(self.high);
        // The first guess is right if the straight line meets the face, and the second if the way bends at an edge.
        let [direct, bent] =
            [depth / (depth + rest + 1e-6), before / (before + after + 1e-6)].map(onto_face);
        let length = |point: Vec3| from.distance(point) + point.distance(to);
        if length(direct) <= length(bent) { direct } else { bent }
    }
}

/// A search toward a point, or without one a flood. Its costs are metres.
pub(super) struct BoxProblem<'a> {
    pub query: AirQuery<'a>,
    pub numbering: &'a mut Numbering,
    pub goal: Option<Vec3>,
    /// The estimated cost of each voxel to the goal.
    pub estimate_rate: f32,
    /// The search runs against the way that is flown.
    pub is_backward: bool,
}

impl Problem for BoxProblem<'_> {
    type Entry = Entry;

    fn expand(&mut self, from: Visit<Entry>, search: &mut Search<Entry>) {
        let AirQuery { map, costs, .. } = self.query;
        let own = map.get(from.entry.id);
        let start = from.entry.point;
        let rate = costs.rate(own.zone()) * map.settings.voxel();
        map.for_each_neighbour(own, |next| {
            let node = self.numbering.number(next);
            if search.is_settled(node) {
                return;
            }
            let portal = Portal::between(own, next);
            let point = portal.crossing(start, self.goal.unwrap_or(start));
            let toll = if self.is_backward {
                costs.toll(next.zone(), own.zone(), -portal.normal)
            } else {
                costs.toll(own.zone(), next.zone(), portal.normal)
            };
            let cost = from.cost + rate * start.distance(point) + toll;
            let estimate =
                || self.goal.map_or(0.0, |goal| goal.distance(point) * self.estimate_rate);
            search.offer(
                from.node,
                Visit { node, cost, entry: Entry { id: next.id(), point } },
                estimate,
            );
        });
    }
}

/// The memory of searches, which is reused for the next.
#[derive(Default)]
pub struct AirPlanner {
    pub(super) searches: [Search<Entry>; 2],
    pub(super) numbering: Numbering,
    /// The boxes that have been expanded since this was last reset.
    pub work: usize,
}

impl AirPlanner {
    /// The path to a goal, or to as near as there is a way. It is empty if there is no free space near the start.
    pub fn find_path(&mut self, query: AirQuery, request: AirPathRequest) -> Path {
        let settings = &query.map.settings;
        let [from, to] = [request.from, request.to].map(|point| settings.to_voxels(point));
        let Some(start) = query.locate_voxels(from, f32::MAX) else { return Path::default() };
        let goal = query.locate_voxels(to, request.snap_distance / settings.voxel());
        let least_rate = least_rate_near(query, request);
        let is_direct = |&(_, end): &(BoxRef, Vec3)| {
            let least_cost = start.1.distance(end) * settings.voxel() * least_rate;
            query.cast_voxels(start.1, end).whole_cost() <= least_cost * 1.001
        };
        let work_before = self.work;
        let (points, status) = if let Some((_, end)) = goal.filter(is_direct) {
            (vec![start.1, end], PathStatus::Complete)
        } else {
            let (corridor, status) = self.search(query, start, (goal, to), least_rate);
            let end = corridor[corridor.len() - 1].nearest(goal.map_or(to, |(_, end)| end), INSET);
            (query.pull_string(&corridor, [start.1, end]), status)
        };
        let points = query.keep_height(points, request.hover_height / settings.voxel());
        let cost = points.windows(2).map(|leg| query.cast_voxels(leg[0], leg[1]).cost).sum();
        let points = Vec::from_iter(points.into_iter().map(|point| settings.to_metres(point)));
        Path {
            link_kinds: vec![LinkKind::Walk; points.len() - 1],
            length: length_of(&points),
            visited_nodes: self.work - work_before,
            points,
            cost,
            status,
        }
    }

    /// Starts the searches afresh, each at its own box.
    pub(super) fn restart(&mut self, ends: [Option<(BoxRef, Vec3)>; 2]) {
        self.numbering.clear();
        for (search, end) in self.searches.iter_mut().zip(ends) {
            search.restart();
            if let Some((own, point)) = end {
                let entry = Entry { id: own.id(), point };
                search.offer(
                    NONE,
                    Visit { node: self.numbering.number(own), cost: 0.0, entry },
                    || 0.0,
                );
            }
        }
    }

    /// The boxes from the start to the goal, or else toward `aim`.
    pub(super) fn search<'a>(
        &mut self,
        query: AirQuery<'a>,
        start: (BoxRef, Vec3),
        (goal, aim): (Option<(BoxRef, Vec3)>, Vec3),
        least_rate: f32,
    ) -> (Vec<BoxRef<'a>>, PathStatus) {
        self.restart([Some(start), goal]);
        let Self { searches, numbering, work } = self;
        let aims = [goal.map_or(aim, |(_, end)| end), start.1];
        let estimate_rate = SEARCH.heuristic_weight * least_rate * query.map.settings.voxel();
        let boxes_to = |search: &Search<Entry>, node: u32| {
            Vec::from_iter(search.trail_from(node).map(|entry| query.map.get(entry.id)))
        };
        let mut status = PathStatus::Partial;
        let mut is_goal_shut_in = false;
        for turn in 0..SEARCH.max_nodes {
            is_goal_shut_in = is_goal_shut_in
                || searches[1].peek().is_none()
                || turn == SEARCH.doubt_after
                    && goal.is_some_and(|(end, _)| query.is_cut_off([start.0, end]));
            let has_tried_enough =
                is_goal_shut_in && searches[0].settled().len() >= SEARCH.min_effort;
            if has_tried_enough || searches[0].peek().is_none() {
                status = PathStatus::Unreachable;
                break;
            }
            let is_backward = !is_goal_shut_in
                && turn >= SEARCH.head_start
                && searches[1].open_count() < searches[0].open_count();
            let side = usize::from(is_backward);
            let Some((_, node)) = searches[side].peek() else { continue };
            if searches[1 - side].cost_of(node).is_finite() {
                let mut corridor = boxes_to(&searches[0], node);
                corridor.reverse();
                corridor.extend(boxes_to(&searches[1], node).into_iter().skip(1));
                return (corridor, PathStatus::Complete);
            }
            let goal = Some(aims[side]);
            searches[side].advance(&mut BoxProblem {
                query,
                numbering,
                goal,
                estimate_rate,
                is_backward,
            });
            *work += 1;
        }
        let gap = |visit: &Visit<Entry>| {
            query.map.get(visit.entry.id).nearest(aims[0], 0.0).distance_squared(aims[0]).to_bits()
        };
        let nearest = searches[0].settled().min_by_key(gap).map_or(0, |visit| visit.node);
        let mut corridor = boxes_to(&searches[0], nearest);
        corridor.reverse();
        (corridor, status)
    }
}

/// The least that a metre costs anywhere that a flight might pass.
fn least_rate_near(query: AirQuery, AirPathRequest { from, to, .. }: AirPathRequest) -> f32 {
    let middle = from.midpoint(to);
    let near = query.map.terrains.iter().filter(|(_, bounds)| {
        middle.distance(middle.clamp(bounds.mins, bounds.maxs)) < from.distance(to)
    });
    near.map(|(terrain, _)| (query.costs.terrain)(terrain).0).fold(1.0, f32::min)
}
