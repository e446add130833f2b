//! Tells whether an obstacle would cut the last way between two places, without placing it.
//!
//! The obstacle is grown by the agent's radius. In the tiles that it touches, it cuts each polygon into *pieces*, one
//! for each stretch of the polygon's rim that it leaves free. A bidirectional flood then goes over those pieces, and over
//! the regions of all the other tiles.

use super::costs::Costs;
use super::planner::Planner;
use super::region_graph::RouteNode;
use super::view::MeshQuery;
use crate::collision::Aabb;
use crate::nav::mesh::{Location, NONE, Outline, RegionRef, TileKey, TileRange};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The sides of the polygon that stands for the grown obstacle, whose corners are round.
const SIDES: usize = 16;

/// The ground that an obstacle would take from the mesh.
struct Footprint {
    /// Each side's outward normal, and how far out that side lies.
    sides: [(Vec2, f32); SIDES],
    /// The box of that ground.
    bounds: Aabb,
}

impl Footprint {
    fn of(obstacle: &Aabb, mesh: MeshQuery) -> Self {
        let settings = mesh.settings;
        let radius = settings.agent_radius;
        let sides = std::array::from_fn(|side| {
            let normal = Vec2::from_angle(side as f32 * std::f32::consts::TAU / SIDES as f32);
            (
                normal,
                (normal * obstacle.mins.xz()).max(normal * obstacle.maxs.xz()).element_sum()
                    + radius,
            )
        });
        // An agent passes under an obstacle that hangs high enough, and steps over a low one.
        let [under, over] = if settings.plane.is_some() {
            [1.0, 1.0]
        } else {
            [settings.agent_height, -settings.max_step]
        };
        let bounds = Aabb::new(
            obstacle.mins - Vec3::new(radius, under, radius),
            obstacle.maxs + Vec3::new(radius, over, radius),
        );
        Self { sides, bounds }
    }

    /// The shares of a segment between which it is covered.
    fn covered_part(&self, from: Vec3, to: Vec3) -> Option<[f32; 2]> {
        if from.min(to).cmpgt(self.bounds.maxs).any() || from.max(to).cmplt(self.bounds.mins).any()
        {
            return None;
        }
        let [mut start, mut end] = [0.0f32, 1.0];
        for &(normal, distance) in &self.sides {
            let [outside, slope] = [from.xz().dot(normal) - distance, (to - from).xz().dot(normal)];
            if slope > 0.0 {
                end = end.min(-outside / slope);
            } else if slope < 0.0 {
                start = start.max(-outside / slope);
            } else if outside > 0.0 {
                return None;
            }
        }
        (start <= end).then_some([start, end])
    }

    /// The places on a polygon's rim at which a covered stretch ends. A place is an edge's number and a share of that edge.
    fn cuts_in(&self, outline: &Outline) -> SmallVec<[f32; 4]> {
        let edges = outline.edges().zip(0u16..);
        let ends = edges.filter_map(|((a, b), edge)| Some((self.covered_part(a, b)?[1], edge)));
        ends.filter(|&(end, _)| end < 1.0).map(|(end, edge)| f32::from(edge) + end).collect()
    }

    /// The number of the piece of a polygon that a free point of it lies in.
    fn piece_at(&self, outline: &Outline, point: Vec3) -> u8 {
        let cuts = self.cuts_in(outline);
        if cuts.len() < 2 {
            return 0;
        }
        // The way straight out from the side that the point is furthest beyond is free, and leads to the piece's rim.
        let beyond = |&(normal, distance): &(Vec2, f32)| point.xz().dot(normal) - distance;
        let away = self
            .sides
            .iter()
            .max_by(|a, b| beyond(a).total_cmp(&beyond(b)))
            .map_or(Vec2::X, |side| side.0);
        let crossings = outline.edges().zip(0u16..).filter_map(|((a, b), edge)| {
            let (run, offset) = ((b - a).xz(), (point - a).xz());
            let [share, reach] =
                [offset.perp_dot(away), offset.perp_dot(run)].map(|part| part / run.perp_dot(away));
            ((-1e-3..=1.001).contains(&share) && reach > -1e-3)
                .then_some((reach, f32::from(edge) + share.clamp(0.0, 1.0)))
        });
        let place = crossings.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |crossing| crossing.1);
        (cuts.partition_point(|&cut| cut <= place) % cuts.len()) as u8
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Ground {
    /// A polygon of a touched tile, and one of its pieces.
    Piece(u32, u8),
    Untouched(RouteNode),
}

struct CutMesh<'a> {
    mesh: MeshQuery<'a>,
    costs: &'a Costs,
    footprint: Footprint,
    tiles: TileRange,
    /// The polygons of the touched tiles that border on each untouched region. They are listed when first needed.
    borders: Option<FxHashMap<RegionRef, SmallVec<[u32; 8]>>>,
}

impl CutMesh<'_> {
    fn region_of(&self, polygon: u32) -> RegionRef {
        let own = self.mesh.polygon(polygon);
        RegionRef { tile: own.tile, index: own.region }
    }

    /// `None` if the point is covered.
    fn ground_at(&self, polygon: u32, point: Vec3) -> Option<Ground> {
        let own = self.mesh.polygon(polygon);
        if !self.tiles.contains(own.tile) {
            return Some(Ground::Untouched(RouteNode::Region(self.region_of(polygon))));
        }
        let is_free = self.footprint.covered_part(point, point).is_none();
        is_free.then(|| Ground::Piece(polygon, self.footprint.piece_at(&own.outline, point)))
    }

    /// Visits the piece of a polygon at which each of its ways starts, and the ground that this leads to.
    fn for_each_way(&self, polygon: u32, is_backward: bool, mut visit: impl FnMut(Ground, Ground)) {
        let mesh = self.mesh;
        let own = mesh.polygon(polygon);
        let exits =
            mesh.graph.exits(polygon).iter().filter(|exit| exit.twin != NONE || !is_backward);
        let arrivals = own.arriving_links.iter().copied().filter(|_| is_backward);
        for portal in
            exits.map(|exit| exit.portal).chain(arrivals).map(|number| mesh.portal(number))
        {
            let is_outward = portal.from == polygon;
            let other = if is_outward { portal.to } else { portal.from };
            let [here, there] = [own.terrain, mesh.polygon(other).terrain];
            let entry = if is_backward {
                self.costs.entry(there, here)
            } else {
                self.costs.entry(here, there)
            };
            let link = portal.link.and_then(|id| mesh.link(id));
            if !entry.is_finite()
                || link.is_some_and(|placed| !self.costs.allows(placed.link.flags))
            {
                continue;
            }
            let mut join = |near: Vec3, far: Vec3| {
                if let Some((start, end)) =
                    self.ground_at(polygon, near).zip(self.ground_at(other, far))
                {
                    visit(start, end);
                }
            };
            match (link, is_outward) {
                (Some(_), true) => join(portal.left, portal.arrival),
                (Some(_), false) => join(portal.arrival, portal.left),
                (None, _) => {
                    let [start, end] =
                        self.footprint.covered_part(portal.left, portal.right).unwrap_or([1.0; 2]);
                    let free = [(start > 0.0, start / 2.0), (end < 1.0, end.midpoint(1.0))];
                    for (_, share) in free.into_iter().filter(|part| part.0) {
                        let point = portal.left.lerp(portal.right, share);
                        join(point, point);
                    }
                }
            }
        }
    }

    fn list_borders(&self) -> FxHashMap<RegionRef, SmallVec<[u32; 8]>> {
        let mut borders = FxHashMap::<_, SmallVec<_>>::default();
        let touched =
            self.mesh.baked_tiles_in(self.tiles).filter_map(|key| self.mesh.graph.tile(key));
        for &(_, polygon) in touched.flat_map(|tile| &tile.polygons) {
            let exits = self.mesh.graph.exits(polygon).iter().map(|exit| exit.to);
            let arrivals = self
                .mesh
                .polygon(polygon)
                .arriving_links
                .iter()
                .map(|&link| self.mesh.portal(link).from);
            for region in exits.chain(arrivals).map(|other| self.region_of(other)) {
                if !self.tiles.contains(region.tile) {
                    borders.entry(region).or_default().push(polygon);
                }
            }
        }
        borders
    }

    fn neighbours(&mut self, ground: Ground, is_backward: bool, found: &mut Vec<Ground>) {
        let node = match ground {
            Ground::Piece(polygon, _) => {
                return self.for_each_way(polygon, is_backward, |start, end| {
                    found.extend((start == ground).then_some(end))
                });
            }
            Ground::Untouched(node) => node,
        };
        let mut meets_touched = false;
        self.mesh.for_each_neighbour(node, self.costs, is_backward, |other, _| {
            if self.tiles.contains(other.tile()) {
                meets_touched = true;
            } else if matches!(other, RouteNode::Region(_)) {
                found.push(Ground::Untouched(other));
            }
        });
        let (true, RouteNode::Region(region)) = (meets_touched, node) else { return };
        let borders = self.borders.take().unwrap_or_else(|| self.list_borders());
        for &polygon in borders.get(&region).into_iter().flatten() {
            self.for_each_way(polygon, !is_backward, |piece, end| {
                found.extend((end == ground).then_some(piece))
            });
        }
        self.borders = Some(borders);
    }

    fn place_of(&self, ground: Ground) -> Vec3 {
        match ground {
            Ground::Piece(polygon, _) => self.mesh.polygon(polygon).outline.corners[0],
            Ground::Untouched(node) => self.mesh.settings.tile_bounds(node.tile()).center(),
        }
    }

    /// Floods from both ends in turn, each toward the other, so an end that is shut in is found out at once.
    fn connects(&mut self, ends: [Location; 2]) -> bool {
        let [Some(start), Some(goal)] =
            ends.map(|end| self.ground_at(end.polygon.index, end.point))
        else {
            return false;
        };
        let mut seen = [start, goal].map(|ground| FxHashSet::from_iter([ground]));
        let mut all = vec![start, goal];
        let mut open = [0, 1].map(|index| BinaryHeap::from([Reverse((0, index))]));
        let mut found = Vec::new();
        for side in [0, 1].into_iter().cycle() {
            let Some(Reverse((_, index))) = open[side].pop() else { break };
            if seen[1 - side].contains(&all[index]) {
                return true;
            }
            self.neighbours(all[index], side == 1, &mut found);
            for next in found.drain(..).filter(|&next| seen[side].insert(next)) {
                let distance = self.place_of(next).xz().distance_squared(ends[1 - side].point.xz());
                open[side].push(Reverse((distance.to_bits(), all.len())));
                all.push(next);
            }
        }
        false
    }
}

impl MeshQuery<'_> {
    fn baked_tiles_in(self, range: TileRange) -> impl Iterator<Item = TileKey> {
        let is_small = range.count() <= self.tile_count() as u64;
        let by_key = is_small.then(|| range.keys());
        let by_scan =
            (!is_small).then(|| self.baked_tiles().filter(move |&key| range.contains(key)));
        by_key.into_iter().flatten().chain(by_scan.into_iter().flatten())
    }

    /// Whether no way would be left between two points with an obstacle in a box, or no room to stand at either.
    pub fn would_block(self, obstacle: &Aabb, ends: [Vec3; 2], costs: &Costs) -> bool {
        let [Some(start), Some(goal)] =
            ends.map(|end| self.locate_goal(end, Planner::SNAP_DISTANCE))
        else {
            return true;
        };
        let footprint = Footprint::of(obstacle, self);
        let tiles = self.settings.tiles_near(&footprint.bounds, 0.0);
        !CutMesh { mesh: self, costs, footprint, tiles, borders: None }.connects([start, goal])
    }
}
