//! A wavefront: one Dijkstra search outward from a flow field's goals, which can be spread over many ticks
//! while the mesh changes.
//!
//! It keeps the cost at both ends of an edge, and puts a virtual source where their circles meet, as the fast
//! marching method does. So the ways over open ground are straight lines.

use super::congestion::Congestion;
use super::costs::Costs;
use super::flow_field::FlowFieldGoal;
use super::search::{Problem, Search, Visit};
use super::view::MeshQuery;
use super::way::{Gate, Way, WaySample};
use crate::nav::mesh::{LinkKind, Location, NONE, PolygonRef};
use glam::{Vec2, Vec3Swizzles};
use slab::Slab;
use smallvec::SmallVec;

/// Those who cannot get to a goal gather on the ground within this many metres of it. It scales with the
/// agent.
const GATHER_DISTANCE: f32 = 6.0;
/// Stepping into costlier ground counts as this many more metres of it, so that nobody cuts its corners.
const COSTLIER_GROUND_PENALTY: f32 = 0.2;

/// A polygon's ways, all from one wavefront. They lead only to polygons of that wavefront or a later one, so
/// wavefronts can share the cells without making a cycle.
#[derive(Default)]
pub(super) struct WavefrontCell {
    pub salt: u32,
    pub wavefront: u64,
    /// The cost of a metre in the polygon.
    pub rate: f32,
    pub ways: SmallVec<[Way; 2]>,
}

/// A way whose ends may yet be reached more cheaply.
struct OpenWay {
    polygon: PolygonRef,
    edge: [Vec2; 2],
    ends: [WaySample; 2],
    way: Way,
}

#[derive(Default)]
pub(super) struct Wavefront {
    pub number: u64,
    /// The mesh's revision when the wavefront started.
    pub revision: u32,
    /// The search, whose entries are indices into `open_ways`.
    search: Search<u32>,
    open_ways: Slab<OpenWay>,
    /// The ground round the goals, nearest last, which seeds the places that cannot reach a goal. It is
    /// listed once the search from the goals has ended.
    fallback_seeds: Option<Vec<(Location, u16)>>,
}

pub(super) struct FieldContext<'a> {
    pub mesh: MeshQuery<'a>,
    pub costs: &'a Costs,
    pub goals: &'a [Option<FlowFieldGoal>],
    pub congestion: &'a Congestion,
    pub cells: &'a mut Vec<WavefrontCell>,
}

impl Wavefront {
    pub fn start(&mut self, number: u64, context: &mut FieldContext) {
        self.number = number;
        self.revision = context.mesh.revision();
        self.fallback_seeds = None;
        self.search.restart();
        self.open_ways.clear();
        for (goal, index) in context.goals.iter().zip(0..) {
            if let Some(ground) = goal.and_then(|goal| goal.ground) {
                self.seed(ground, index, context);
            }
        }
    }

    fn seed(&mut self, at: Location, goal: u16, context: &mut FieldContext) {
        let way = Way::at_point(at.point.xz(), 0.0, goal, Gate::End);
        WavefrontProblem { context, open_ways: &mut self.open_ways, wavefront: self.number }
            .spread(at.polygon, way, &mut self.search);
    }

    /// Settles this many ways at most. Returns whether it has covered all that it can.
    pub fn advance(&mut self, ways: usize, context: &mut FieldContext) -> bool {
        for _ in 0..ways {
            if self.search.peek().is_some() {
                self.search.advance(&mut WavefrontProblem {
                    context,
                    open_ways: &mut self.open_ways,
                    wavefront: self.number,
                });
                continue;
            }
            let Some((at, goal)) =
                self.fallback_seeds.get_or_insert_with(|| fallback_seeds(context)).pop()
            else {
                return true;
            };
            let is_covered = |cell: &WavefrontCell| {
                cell.salt == at.polygon.salt && cell.wavefront >= self.number
            };
            if !context.cells.get(at.polygon.index as usize).is_some_and(is_covered) {
                self.seed(at, goal, context);
            }
        }
        false
    }
}

fn fallback_seeds(context: &FieldContext) -> Vec<(Location, u16)> {
    let reach = GATHER_DISTANCE * context.mesh.settings.scale();
    let mut found = Vec::new();
    for (goal, index) in context
        .goals
        .iter()
        .zip(0..)
        .filter_map(|(goal, index)| Some((goal.as_ref()?.point, index)))
    {
        let near = context.mesh.graph.locations_near(goal, reach, reach);
        let open = near.filter(|&at| !context.mesh.is_closed_to(at, goal));
        found.extend(open.map(|at| (at.point.distance(goal), (at, index))));
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, seed)| seed).collect()
}

struct WavefrontProblem<'a, 'b> {
    context: &'a mut FieldContext<'b>,
    open_ways: &'a mut Slab<OpenWay>,
    wavefront: u64,
}

impl Problem for WavefrontProblem<'_, '_> {
    type Entry = u32;

    fn expand(&mut self, from: Visit<u32>, search: &mut Search<u32>) {
        let OpenWay { polygon, way, .. } = self.open_ways.remove(from.entry as usize);

        self.spread(polygon, way, search);
    }
}

impl WavefrontProblem<'_, '_> {
    /// Gives a polygon a way, and offers that to the edges and links which lead into it.
    fn spread(&mut self, at: PolygonRef, way: Way, search: &mut Search<u32>) {
        let FieldContext { mesh, costs, congestion, .. } = *self.context;
        let Some(polygon) = mesh.graph.resolve(at) else { return };
        let travel = costs.travel(polygon.terrain);
        let rate = travel * congestion.factor_on(at.index);
        self.record(at, rate, way);
        let sample = |point: Vec2, toll: f32| {
            let WaySample { cost, beyond_turn, side } = way.sample(point, rate);
            WaySample { cost: cost + toll, beyond_turn: beyond_turn + toll, side }
        };
        for exit in mesh.graph.exits(at.index).iter().filter(|exit| exit.twin != NONE) {
            let node = exit.portal.min(exit.twin);
            let toll = costs.entry(exit.terrain, polygon.terrain);
            if toll.is_finite() && !search.is_settled(node) {
                let portal = mesh.portal(exit.portal);
                let edge = [portal.right.xz(), portal.left.xz()];
                let door = mesh.graph.terrains().zones().threshold(exit.terrain, polygon.terrain);
                let gate = door.map_or(Gate::Edge, |door| Gate::Door(door.0));
                let penalty =
                    (travel - costs.travel(exit.terrain)).max(0.0) * COSTLIER_GROUND_PENALTY;
                let ends = edge.map(|end| sample(end, toll + penalty));
                let way = Way::unfold(edge, ends, rate, way.goal, gate);
                self.offer(
                    node,
                    OpenWay { polygon: mesh.graph.reference(exit.to), edge, ends, way },
                    rate,
                    search,
                );
            }
        }
        for &node in &polygon.arriving_links {
            let portal = mesh.portal(node);
            let placed = portal.link.and_then(|id| mesh.link(id));
            let Some(placed) = placed.filter(|placed| {
                placed.link.kind != LinkKind::Platform && costs.allows(placed.link.flags)
            }) else {
                continue;
            };
            let toll =
                portal.toll + costs.entry(mesh.polygon(portal.from).terrain, polygon.terrain);
            let end = sample(portal.arrival.xz(), toll);
            if toll.is_finite() && !search.is_settled(node) {
                let way =
                    Way::at_point(portal.left.xz(), end.cost, way.goal, Gate::Link(placed.id));
                let open_way = OpenWay {
                    polygon: mesh.graph.reference(portal.from),
                    edge: [portal.left.xz(); 2],
                    ends: [end; 2],
                    way,
                };
                self.offer(node, open_way, rate, search);
            }
        }
    }

    fn record(&mut self, at: PolygonRef, rate: f32, way: Way) {
        let cells = &mut *self.context.cells;
        let index = at.index as usize;
        if index >= cells.capacity() {
            cells.reserve_exact(
                (index + index / 8).max(self.context.mesh.polygon_count()) + 1 - cells.len(),
            );
        }
        cells.resize_with(cells.len().max(index + 1), WavefrontCell::default);
        let cell = &mut cells[index];
        if cell.salt != at.salt || cell.wavefront < self.wavefront {
            cell.salt = at.salt;
            cell.wavefront = self.wavefront;
            cell.rate = rate;
            cell.ways.clear();
        }
        if cell.wavefront == self.wavefront {
            cell.ways.push(way);
        }
    }

    /// Offers a way over an edge. An edge is crossed in one direction only, and each of its ends keeps the
    /// cheapest offer from that side.
    fn offer(&mut self, node: u32, mut open_way: OpenWay, rate: f32, search: &mut Search<u32>) {
        let known = search.trail_from(node).next();
        let entry = known.unwrap_or(self.open_ways.vacant_key() as u32);
        let Some(old) = self.open_ways.get_mut(entry as usize) else {
            search.offer(NONE, Visit { node, cost: open_way.way.rank(), entry }, || 0.0);
            self.open_ways.insert(open_way);
            return;
        };
        let is_cheaper = open_way.way.mean_cost() < old.way.mean_cost();
        if old.polygon == open_way.polygon {
            let ends = [0, 1].map(|end| {
                if open_way.ends[end].cost < old.ends[end].cost {
                    open_way.ends[end]
                } else {
                    old.ends[end]
                }
            });
            let goal = if is_cheaper { open_way.way.goal } else { old.way.goal };
            open_way.ends = ends;
            open_way.way = Way::unfold(open_way.edge, ends, rate, goal, open_way.way.gate);
        } else if !is_cheaper {
            return;
        }
        search.offer(NONE, Visit { node, cost: open_way.way.rank(), entry }, || 0.0);
        *old = open_way;
    }
}
