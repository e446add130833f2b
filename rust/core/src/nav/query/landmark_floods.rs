//! Picks a mesh's landmarks, and measures the distance from each to the ends of every portal.
//!
//! Each landmark is the point furthest from those before it, in the largest connected part of the mesh. Its flood is
//! Dijkstra's over the edges between polygons, with distances carried across a polygon as a flow field's are. The
//! work is done on a copy of the portals and in small steps, so that any thread can do it at any pace.

use super::search::{Problem, Search, Visit};
use super::way::{Gate, Way, WaySample};
use crate::nav::mesh::{Distances, LANDMARKS, LandmarkTable, NONE, PortalCopy};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const UNREACHED: WaySample = WaySample { cost: f32::INFINITY, beyond_turn: 0.0, side: 0.0 };

/// An edge between two polygons. A link counts as a polygon, with an edge of no length at each end.
#[derive(Clone, Copy)]
struct Edge {
    corners: [u32; 2],
    polygons: [u32; 2],
}

#[derive(Default)]
struct EdgeGraph {
    corners: Vec<Vec2>,
    corner_numbers: FxHashMap<[u32; 3], u32>,
    edges: Vec<Edge>,
    edges_of_polygon: Vec<SmallVec<[u32; 6]>>,
}

impl EdgeGraph {
    fn corner(&mut self, point: Vec3) -> u32 {
        *self.corner_numbers.entry(point.to_array().map(f32::to_bits)).or_insert_with(|| {
            self.corners.push(point.xz());
            self.corners.len() as u32 - 1
        })
    }

    fn add_edge(&mut self, edge: Edge) {
        edge.polygons.iter().for_each(|&polygon| {
            self.edges_of_polygon[polygon as usize].push(self.edges.len() as u32)
        });
        self.edges.push(edge);
    }

    /// Adds a portal, and returns the corners at which it is left.
    fn add_portal(
        &mut self,
        &PortalCopy { polygons: [from, to], ends, is_link, .. }: &PortalCopy,
    ) -> [u32; 2] {
        let corners = ends.map(|end| self.corner(end));
        if is_link {
            let link = self.edges_of_polygon.len() as u32;
            self.edges_of_polygon.push(SmallVec::new());
            self.add_edge(Edge { corners: [corners[0]; 2], polygons: [from, link] });
            self.add_edge(Edge { corners: [corners[1]; 2], polygons: [link, to] });
            return [corners[1]; 2];
        }
        if from < to {
            self.add_edge(Edge { corners, polygons: [from, to] });
        }
        corners
    }

    fn neighbours(&self, edge: u32) -> impl Iterator<Item = u32> {
        let polygons = self.edges[edge as usize].polygons;
        polygons
            .into_iter()
            .flat_map(|polygon| self.edges_of_polygon[polygon as usize].iter().copied())
    }

    /// The edges of the largest connected part.
    fn largest_part(&self) -> Vec<u32> {
        let mut is_seen = vec![false; self.edges.len()];
        let mut largest = Vec::new();
        for first in 0..self.edges.len() as u32 {
            let mut is_new = |edge: &u32| !std::mem::replace(&mut is_seen[*edge as usize], true);
            let mut part = Vec::from_iter([first].into_iter().filter(&mut is_new));
            let mut done = 0;
            while let Some(&edge) = part.get(done) {
                part.extend(self.neighbours(edge).filter(&mut is_new));
                done += 1;
            }
            if part.len() > largest.len() {
                largest = part;
            }
        }
        largest
    }
}

/// One landmark's flood. Its nodes are edges, and its costs are kept for their corners.
struct Flood<'a> {
    graph: &'a EdgeGraph,
    samples: &'a mut [WaySample],
}

impl Problem for Flood<'_> {
    type Entry = ();

    fn expand(&mut self, from: Visit<()>, search: &mut Search<()>) {
        let Self { graph, samples } = self;
        let corners = graph.edges[from.node as usize].corners.map(|corner| corner as usize);
        let way = Way::unfold(
            corners.map(|at| graph.corners[at]),
            corners.map(|at| samples[at]),
            1.0,
            0,
            Gate::Edge,
        );
        for node in graph.neighbours(from.node) {
            if search.is_settled(node) {
                continue;
            }
            let costs = graph.edges[node as usize].corners.map(|corner| {
                let sample = way.sample(graph.corners[corner as usize], 1.0);
                let known = &mut samples[corner as usize];
                if sample.cost < known.cost {
                    *known = sample;
                }
                known.cost
            });
            search.offer(
                from.node,
                Visit { node, cost: costs[0].midpoint(costs[1]), entry: () },
                || 0.0,
            );
        }
    }
}

pub(in crate::nav) struct LandmarkFloods {
    pub portals: Vec<PortalCopy>,
    pub table: LandmarkTable,
    graph: EdgeGraph,
    /// The edges among which landmarks are picked, each with its distance from the nearest so far.
    candidates: Vec<(u32, f32)>,
    search: Search<()>,
    samples: Vec<WaySample>,
    portals_added: usize,
    /// The first flood starts anywhere, and serves only to find the first landmark.
    floods_begun: usize,
}

impl LandmarkFloods {
    pub fn new(portals: Vec<PortalCopy>) -> Self {
        let mut graph = EdgeGraph::default();
        let polygon_count =
            portals.iter().flat_map(|portal| portal.polygons).max().map_or(0, |last| last + 1);
        graph.edges_of_polygon.resize(polygon_count as usize, SmallVec::new());
        let portal_count = portals.last().map_or(0, |last| last.number + 1);
        let table =
            LandmarkTable { distances: Vec::new(), ends: vec![[NONE; 2]; portal_count as usize] };
        let search = Search::default();
        Self {
            portals,
            table,
            graph,
            candidates: Vec::new(),
            search,
            samples: Vec::new(),
            portals_added: 0,
            floods_begun: 0,
        }
    }

    /// Goes on for about so many portals. Returns whether the table is complete.
    pub fn advance(&mut self, work: usize) -> bool {
        for _ in 0..work {
            if let Some(portal) = self.portals.get(self.portals_added) {
                self.table.ends[portal.number as usize] = self.graph.add_portal(portal);
                self.portals_added += 1;
            } else if self.search.peek().is_some() {
                self.search.advance(&mut Flood { graph: &self.graph, samples: &mut self.samples });
            } else if !self.begin_next_flood() {
                return true;
            }
        }
        false
    }

    /// Records the flood that has ended. Returns false if that was the last.
    fn begin_next_flood(&mut self) -> bool {
        if self.floods_begun == 0 {
            self.candidates =
                self.graph.largest_part().into_iter().map(|edge| (edge, f32::INFINITY)).collect();
            self.table.distances.resize(self.graph.corners.len(), Distances::default());
        } else {
            self.record_flood();
        }
        let furthest = self.candidates.iter().max_by_key(|(_, distance)| distance.to_bits());
        let Some(&(node, _)) = furthest.filter(|_| self.floods_begun <= LANDMARKS) else {
            self.forget_other_parts();
            return false;
        };
        self.floods_begun += 1;
        self.samples.clear();
        self.samples.resize(self.graph.corners.len(), UNREACHED);
        let corners = self.graph.edges[node as usize].corners.map(|corner| corner as usize);
        for corner in corners {
            let cost = self.graph.corners[corner].distance(self.graph.corners[corners[0]]);
            self.samples[corner] = WaySample { cost, ..UNREACHED };
        }
        self.search.restart();
        self.search.offer(NONE, Visit { node, cost: 0.0, entry: () }, || 0.0);
        true
    }

    fn record_flood(&mut self) {
        let landmark = self.floods_begun.checked_sub(2);
        for (edge, nearest) in &mut self.candidates {
            let distance = self.search.cost_of(*edge);
            *nearest = if self.floods_begun > 2 { nearest.min(distance) } else { distance };
        }
        let Some(landmark) = landmark else { return };
        for (distances, sample) in self.table.distances.iter_mut().zip(&self.samples) {
            distances.0[landmark / 4][landmark % 4] = sample.cost;
        }
    }

    fn forget_other_parts(&mut self) {
        let is_reached = |corner: &u32| {
            self.samples.get(*corner as usize).is_some_and(|sample| sample.cost.is_finite())
        };
        for ends in self.table.ends.iter_mut().filter(|ends| !ends.iter().all(is_reached)) {
            *ends = [NONE; 2];
        }
    }
}
