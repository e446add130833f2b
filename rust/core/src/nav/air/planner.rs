//! Plans a flight, with weighted A* over the boxes from both ends.
//!
//! The sky has no edge, so a search from outside would never learn that a goal is shut in, and would flood a wide
//! space before it found a small window. The search with the shorter open list therefore gets each turn. That is
//! the one which is hemmed in: it soon finds its way out, or runs dry.
//!
//! A box's slivers are put off, as in partial-expansion A*. Few ways need them, and they are most of its neighbours.

use super::locate::INSET;
use super::map::{AirQuery, BoxId, BoxRef};
use super::portal::Portal;
use super::smoothing::length_of;
use super::tile::BoxKinds;
use crate::base::tuning;
use crate::nav::mesh::{LinkKind, NONE, TileKey};
use crate::nav::query::{Path, PathStatus, Problem, Search, Visit};
use glam::{Vec3, Vec3A};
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
        /// The share of a flight's length by which it has to bring the flier nearer to a goal that cannot be reached.
        detour_weight: f32 = 0.3,
        /// Voxels that are added to the estimate for a box's slivers. With more, narrow gaps are found later.
        sliver_delay: f32 = 60.0,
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
    /// The box has been expanded already, and this entry stands for the slivers that were left out then.
    pub is_for_slivers: bool,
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

    #[inline(always)]
    pub fn number(&mut self, one: BoxRef) -> u32 {
        let first = match self.last {
            Some((key, first)) if key == one.key => first,
            _ => *self.firsts.entry(one.key).or_insert_with(|| {
                // Each box has a second number, for its slivers.
                let count = 2 * one.tile.boxes.len() as u32;
                self.count += count;
                self.count - count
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
        let corners = own.corners();
        let start = Vec3A::from(from.entry.point);
        let aim = self.goal.map_or(start, Vec3A::from);
        let rate = costs.rate(own.zone()) * map.settings.voxel();
        let delay = SEARCH.sliver_delay;
        let kinds = if from.entry.is_for_slivers {
            BoxKinds::Slivers
        } else if own.is_sliver() || aim.distance(aim.max(corners[0]).min(corners[1])) < delay {
            BoxKinds::All
        } else {
            let node = from.node + own.tile.boxes.len() as u32;
            let entry = Entry { is_for_slivers: true, ..from.entry };
            let estimate = || (aim.distance(start) + delay) * self.estimate_rate;
            search.offer(search.parent_of(from.node), Visit { node, entry, ..from }, estimate);
            BoxKinds::Wide
        };
        map.for_each_neighbour(own, kinds, |next| {
            let node = self.numbering.number(next);
            if search.is_settled(node) {
                return;
            }
            let portal = Portal::between_corners(corners, next.corners());
            let point = portal.rough_crossing(start, aim);
            let toll = match (own.zone(), next.zone()) {
                (None, None) => 0.0,
                (own, next) if self.is_backward => costs.toll(next, own, -portal.normal()),
                (own, next) => costs.toll(own, next, portal.normal()),
            };
            let cost = from.cost + rate * start.distance(point) + toll;
            let entry = Entry { id: next.id(), point: point.into(), is_for_slivers: false };
            let estimate = || aim.distance(point) * self.estimate_rate;
            search.offer(from.node, Visit { node, cost, entry }, estimate);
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
        let goal = query.locate_voxels(
            to,
            query.leeway_of(request.to, request.snap_distance) / settings.voxel(),
        );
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
                let entry = Entry { id: own.id(), point, is_for_slivers: false };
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
        // By distance alone, the nearest place to a shut room would be under its floor, round the level's edge.
        let remoteness = |visit: &Visit<Entry>| {
            let end = query.map.get(visit.entry.id).nearest(aims[0], 0.0);
            let way = visit.cost / query.map.settings.voxel() + visit.entry.point.distance(end);
            (end.distance(aims[0]) + SEARCH.detour_weight * way).to_bits()
        };
        let nearest = searches[0].settled().min_by_key(remoteness).map_or(0, |visit| visit.node);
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
