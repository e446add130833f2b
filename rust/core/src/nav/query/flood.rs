//! A Dijkstra flood: the cost of everywhere that can be reached from one point, up to a limit.
//!
//! It carries a funnel through each portal, so it gives the cost of any point without making a path.
//! Occupancy maps and position queries start from one.

use super::costs::Costs;
use super::planner::Planner;
use super::portal_funnel::Funnel;
use super::search::{Limits, Problem, Search, Visit};
use super::view::MeshQuery;
use crate::base::{flat_distance, nearest_on_segment};
use crate::nav::mesh::{Across, Location, NONE};
use glam::Vec3;

/// The most points that a lattice has.
pub const MAX_LATTICE: usize = 65_536;

/// Metres by which a point at a wall is moved into its polygon.
const INSET: f32 = 0.02;

struct FloodProblem<'a> {
    mesh: MeshQuery<'a>,
    costs: &'a Costs,
}

impl Problem for FloodProblem<'_> {
    type Entry = Funnel;

    fn expand(&mut self, from: Visit<Funnel>, search: &mut Search<Funnel>) {
        for exit in self.mesh.graph.exits(from.entry.polygon) {
            let is_way_back = exit.twin == from.node && exit.twin != NONE;
            if !is_way_back && !search.is_settled(exit.portal) {
                let nearest = |funnel: &Funnel, a, b| nearest_on_segment(a, b, funnel.apex);
                let (entry, crossing_point) =
                    from.entry.beyond((self.mesh, self.costs), exit, nearest);
                let cost = entry.cost_to(crossing_point);
                search.offer(from.node, Visit { node: exit.portal, cost, entry }, || 0.0);
            }
        }
    }
}

/// A point of the mesh, and what the way there costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reached {
    pub at: Location,
    pub cost: f32,
}

/// The result of a flood. Which ground is connected is exact, but costs behind obstacles are not. One can be
/// too high, because a portal keeps only the way that gets to it first. It can be too low, because a funnel
/// keeps only one corner on each side.
pub struct DijkstraFlood<'a> {
    mesh: MeshQuery<'a>,
    search: &'a Search<Funnel>,
    start: Vec3,
    max_cost: f32,
    /// The funnel of each way into a polygon, sorted by polygon.
    funnels: Vec<Funnel>,
}

impl Planner {
    /// Floods outward up to `max_cost`. `from` must have been located in the mesh as it is now.
    pub fn flood<'a>(
        &'a mut self,
        (mesh, costs): (MeshQuery<'a>, &Costs),
        from: Location,
        max_cost: f32,
    ) -> DijkstraFlood<'a> {
        let first = Funnel::starting_at(mesh, costs, from);
        let limits = Limits { max_nodes: None, max_cost: Some(max_cost) };
        self.flood_search.run(&mut FloodProblem { mesh, costs }, first, limits);

        let mut funnels = Vec::from_iter(self.flood_search.settled().map(|visit| visit.entry));
        funnels.push(first);
        funnels.sort_unstable_by_key(|funnel| (funnel.polygon, funnel.portal));
        DijkstraFlood { mesh, search: &self.flood_search, start: from.point, max_cost, funnels }
    }
}

fn cheapest(funnels: &[Funnel], point: Vec3) -> Option<(&Funnel, f32)> {
    funnels.iter().map(|funnel| (funnel, funnel.cost_to(point))).min_by(|a, b| a.1.total_cmp(&b.1))
}

impl DijkstraFlood<'_> {
    fn funnels_of(&self, at: Location) -> &[Funnel] {
        let first = self.funnels.partition_point(|funnel| funnel.polygon < at.polygon.index);
        let rest = &self.funnels[first..];
        let is_own = |funnel: &&Funnel| funnel.polygon == at.polygon.index;
        &rest[..rest.iter().take_while(is_own).count()]
    }

    fn reach(&self, funnels: &[Funnel], point: Vec3) -> Option<Reached> {
        let (funnel, cost) = cheapest(funnels, point).filter(|&(_, cost)| cost <= self.max_cost)?;
        Some(Reached { at: self.mesh.graph.location(funnel.polygon, point), cost })
    }

    /// Returns the cost of a location, or `None` if the flood has not reached it.
    pub fn cost_to(&self, at: Location) -> Option<f32> {
        self.mesh.outline(at.polygon)?;
        Some(self.reach(self.funnels_of(at), at.point)?.cost)
    }

    /// The turns on the way to a location, with both ends.
    pub fn way_to(&self, at: Location) -> Vec<Vec3> {
        let mut way = vec![at.point];
        if let Some((funnel, _)) = cheapest(self.funnels_of(at), at.point) {
            way.push(funnel.corner_toward(at.point));
            way.extend(self.search.trail_from(funnel.portal).map(|funnel| funnel.apex));
        }
        way.push(self.start);
        way.dedup();
        way.reverse();
        way
    }

    /// The polygons that are fit to stand in: nobody stops in a doorway, or in the way of a lift.
    fn floors(&self) -> impl Iterator<Item = &[Funnel]> {
        let all = self.funnels.chunk_by(|a, b| a.polygon == b.polygon);
        all.filter(|funnels| self.mesh.graph.zone_of(funnels[0].polygon).is_none())
    }

    /// The part of a polygon's box that may be within the cost.
    fn span_of(&self, funnels: &[Funnel]) -> (Vec3, Vec3) {
        let bounds = self.mesh.polygon(funnels[0].polygon).outline.bounds();
        let mut low = Vec3::MAX;
        let mut high = Vec3::MIN;
        for funnel in funnels {
            let reach = (self.max_cost - funnel.apex_cost) / funnel.rate;
            low = low.min(funnel.apex - reach);
            high = high.max(funnel.apex + reach);
        }
        (low.max(bounds.mins), high.min(bounds.maxs))
    }

    /// Returns the square metres that the flood has reached, or somewhat more.
    pub fn area(&self) -> f32 {
        let area = |funnels: &[Funnel]| {
            let (low, high) = self.span_of(funnels);
            let size = (high - low).max(Vec3::ZERO);
            self.mesh.polygon(funnels[0].polygon).outline.area().min(size.x * size.z)
        };
        self.floors().map(area).sum()
    }

    /// Returns the points of the world's square lattice that the flood reaches, or `None` if they may be too
    /// many.
    pub fn lattice(&self, spacing: f32) -> Option<Vec<Reached>> {
        let is_within_limit = self.area() <= MAX_LATTICE as f32 * spacing * spacing;
        if !is_within_limit {
            return None;
        }
        let mut points = Vec::new();
        for funnels in self.floors() {
            let outline = &self.mesh.polygon(funnels[0].polygon).outline;
            let (low, high) = self.span_of(funnels);
            // The lattice is set off from round numbers, so that no point is on the seam between two
            // polygons.
            let lines = |low: f32, high: f32, phase: f32| {
                let [first, last] = [low, high].map(|end| end / spacing - phase);
                (first.ceil() as i64..=last.floor() as i64)
                    .map(move |index| (index as f32 + phase) * spacing)
            };
            for x in lines(low.x, high.x, 0.5013) {
                let column = lines(low.z, high.z, 0.4971).map(|z| Vec3::new(x, 0.0, z));
                let inside = column.filter(|&point| outline.contains(point));
                points.extend(inside.filter_map(|at| self.reach(funnels, outline.grounded(at))));
            }
        }
        Some(points)
    }

    /// Points along the mesh's rim, at most `spacing` apart, each with the unit direction of the wall
    /// or drop beside it. `faces` chooses edges by a point of theirs and that direction.
    pub fn rim(&self, spacing: f32, faces: impl Fn(Vec3, Vec3) -> bool) -> Vec<(Reached, Vec3)> {
        let mut points = Vec::new();
        for funnels in self.floors() {
            let index = funnels[0].polygon;
            let polygon = self.mesh.polygon(index);
            for ((a, b), &across) in polygon.outline.edges().zip(&polygon.across) {
                let outward = Vec3::new(b.z - a.z, 0.0, a.x - b.x).normalize_or_zero();
                if matches!(across, Across::Polygon(_)) || !(faces(a, outward) || faces(b, outward))
                {
                    continue;
                }
                let count = (flat_distance(a, b) / spacing).ceil().min(256.0);
                let along = (0..count as u32).map(|step| a.lerp(b, (step as f32 + 0.5) / count));
                for point in along.filter(|&at| across == Across::Wall || !self.is_open(index, at))
                {
                    let point = polygon.outline.nearest(point - outward * INSET);
                    points.extend(self.reach(funnels, point).map(|reached| (reached, outward)));
                }
            }
        }
        points
    }

    /// Whether a portal leaves a polygon at a point of its outline.
    fn is_open(&self, polygon: u32, point: Vec3) -> bool {
        self.mesh.graph.exits(polygon).iter().filter(|exit| exit.twin != NONE).any(|exit| {
            let portal = self.mesh.portal(exit.portal);
            flat_distance(nearest_on_segment(portal.left, portal.right, point), point) < INSET
        })
    }
}
