//! A short way round bodies that stand still, which the mesh does not show: weighted A* over a lattice
//! of points round the traveller, and then string pulling.

use super::filtered::FilteredMesh;
use super::planner::Planner;
use super::search::{Limits, Outcome, Problem, Search, Visit};
use crate::base::{flat_distance, nearest_on_segment, on_plane};
use crate::nav::mesh::Location;
use glam::{IVec2, Vec3, Vec3Swizzles};

/// The number of lattice points from the traveller to each side of the lattice.
const HALF_WIDTH: i32 = 24;
/// The search gives up after expanding this many points.
const MAX_NODES: usize = 500;

/// Someone in the way, and how far the traveller's middle has to keep from theirs.
#[derive(Clone, Copy)]
pub struct Disc {
    pub center: Vec3,
    pub radius: f32,
}

struct Lattice<'a> {
    mesh: &'a FilteredMesh<'a>,
    origin: Vec3,
    spacing: f32,
    discs: &'a [Disc],
    goal: Disc,
}

impl Lattice<'_> {
    /// Whether a segment keeps clear of all discs. One that starts too near a disc only has to come no
    /// nearer.
    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.discs.iter().all(|disc| {
            let least = disc.radius.min(flat_distance(from, disc.center)) - 1e-4;
            flat_distance(nearest_on_segment(from, to, disc.center), disc.center) >= least
        })
    }
}

impl Problem for Lattice<'_> {
    type Entry = Location;

    fn expand(&mut self, from: Visit<Location>, search: &mut Search<Location>) {
        let here = ((from.entry.point - self.origin).xz() / self.spacing).round().as_ivec2();
        for cell in (0..9).map(|at| here + IVec2::new(at % 3 - 1, at / 3 - 1)) {
            let node = ((cell.y + HALF_WIDTH) * (2 * HALF_WIDTH + 1) + cell.x + HALF_WIDTH) as u32;
            let point = self.origin + on_plane(cell.as_vec2() * self.spacing);
            if cell == here
                || cell.abs().max_element() > HALF_WIDTH
                || search.is_settled(node)
                || !self.is_clear(from.entry.point, point)
            {
                continue;
            }
            let entry = self.mesh.slide(from.entry, point);
            if flat_distance(entry.point, point) < self.spacing / 8.0 {
                let cost = from.cost + flat_distance(from.entry.point, point);
                let rest = flat_distance(point, self.goal.center) - self.goal.radius;
                search.offer(from.node, Visit { node, cost, entry }, || rest * 1.5);
            }
        }
    }

    fn cost_to_finish(&self, at: &Location) -> Option<f32> {
        let is_there = flat_distance(at.point, self.goal.center) <= self.goal.radius
            && self.mesh.walk_straight(*at, self.goal.center).is_some();
        is_there.then_some(0.0)
    }
}

impl Planner {
    /// Returns the corners of a way between the discs into `goal`, last first. It looks within 18 agent
    /// radii.
    pub fn detour(
        &mut self,
        mesh: &FilteredMesh,
        from: Location,
        discs: &[Disc],
        goal: Disc,
    ) -> Option<Vec<Vec3>> {
        let spacing = 0.3 * mesh.query.settings.scale();
        let goal = Disc { radius: goal.radius.max(spacing), ..goal };
        let lattice = &mut Lattice { mesh, origin: from.point, spacing, discs, goal };
        let outcome =
            self.lattice.run(lattice, from, Limits { max_nodes: Some(MAX_NODES), max_cost: None });
        self.work += 4 * self.lattice.settled().len();
        let Outcome::Found { node, .. } = outcome else { return None };
        let trail = Vec::from_iter(self.lattice.trail_from(node).chain([from]));
        let mut corners = vec![trail[0]];
        for pair in trail.windows(2).skip(1) {
            let to = corners[corners.len() - 1].point;
            let back = pair[1];
            if !lattice.is_clear(back.point, to) || mesh.walk_straight(back, to).is_none() {
                corners.push(pair[0]);
            }
        }
        Some(corners.into_iter().map(|corner| corner.point).collect())
    }
}
