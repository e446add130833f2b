//! A flow field: the way to the nearest of some goals from everywhere on a mesh.
//!
//! Each polygon has a cell with its ways, which are the edges and links that lead toward a goal. Two
//! wavefronts write those cells. A short one follows each move of a goal, and a long one covers the mesh,
//! with a budget of edges for each tick. A way leads only to cells of its own wavefront or of a later one,
//! which rules out cycles.

use super::congestion::{Census, Congestion};
use super::costs::Costs;
use super::view::MeshQuery;
use super::wavefront::{FieldContext, Wavefront, WavefrontCell};
use super::way::{Bearing, Lane};
use crate::nav::mesh::{Location, PolygonRef};
use glam::{Vec3, Vec3Swizzles};

/// The number of ways round each goal that the short wavefront renews when a goal moves.
const NEAR_WAYS: usize = 128;
/// The most ways that the short wavefront renews for all goals together.
const MAX_NEAR_WAYS: usize = 1024;
/// The number of updates after which the field is renewed anyway, because costs change without notice.
const MAX_AGE: u32 = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlowFieldGoal {
    pub point: Vec3,
    pub ground: Option<Location>,
}

/// A short wavefront follows the goals at once, while a long one goes over the whole mesh.
#[derive(Default)]
pub struct FlowField {
    cells: Vec<WavefrontCell>,
    goals: Vec<Option<FlowFieldGoal>>,
    revision: u32,
    congestion: Congestion,
    near: Wavefront,
    far: Wavefront,
    wavefronts: u64,
    is_spreading: bool,
    /// Updates until the next long wavefront is due.
    rest: u32,
    /// Cells from before this wavefront count no more.
    oldest_wavefront: u64,
    /// The number and revision of the last long wavefront that has ended.
    finished: Option<(u64, u32)>,
}

impl FlowField {
    /// Follows the goals, and settles at most `budget` ways of the long wavefront. A goal must keep its index
    /// from update to update.
    pub fn update(
        &mut self,
        mesh: MeshQuery,
        costs: &Costs,
        goals: &[Option<FlowFieldGoal>],
        budget: usize,
    ) {
        let has_changed = self.goals != goals || self.revision != mesh.revision();
        if has_changed {
            self.congestion.unsettle();
        }
        let context = &mut FieldContext {
            mesh,
            costs,
            goals,
            congestion: &self.congestion,
            cells: &mut self.cells,
        };
        self.rest = if has_changed { 0 } else { self.rest.saturating_sub(1) };
        if self.rest == 0 && !self.is_spreading {
            self.wavefronts += 1;
            self.far.start(self.wavefronts, context);
            self.is_spreading = true;
            self.rest = MAX_AGE;
        } else if has_changed {
            self.wavefronts += 1;
            self.near.start(self.wavefronts, context);
            self.near.advance((NEAR_WAYS * goals.len()).min(MAX_NEAR_WAYS), context);
        }
        if self.is_spreading && self.far.advance(budget, context) {
            let last = self.finished.replace((self.far.number, self.far.revision));
            // A rebake can cut a wavefront short, so what it has missed gets one more chance.
            let is_whole = self.far.revision == mesh.revision();
            self.oldest_wavefront =
                last.filter(|_| !is_whole).map_or(self.far.number, |last| last.0);
            self.is_spreading = false;
            self.cells.shrink_to_fit();
        }
        self.revision = mesh.revision();
        goals.clone_into(&mut self.goals);
    }

    /// Takes in a count of the congestion. `walked` is how far a traveller could have come since the last.
    pub fn follow_census(&mut self, census: &Census, mesh: MeshQuery, walked: f32) {
        if self.congestion.follow(census, mesh, walked) {
            self.rest = 0;
        }
    }

    /// Returns where to go from a location, or `None` if no way leads to a goal or to the ground near one.
    #[inline]
    pub fn bearing(&self, at: Location, lane: Lane) -> Option<Bearing> {
        let cell = self.cells.get(at.polygon.index as usize);
        let cell = cell.filter(|cell| {
            cell.salt == at.polygon.salt && cell.wavefront >= self.oldest_wavefront
        })?;
        let ways = cell.ways.iter().map(|way| (way.sample(at.point.xz(), cell.rate).cost, way));
        let best = match &cell.ways[..] {
            [only] => only,
            _ => ways.min_by(|a, b| a.0.total_cmp(&b.0))?.1,
        };
        Some(best.bearing(at.point.xz(), cell.rate, lane))
    }

    /// Whether a wavefront has had the chance to get to a polygon.
    pub fn has_tried(&self, polygon: PolygonRef) -> bool {
        self.finished.is_some_and(|(_, revision)| revision.wrapping_sub(polygon.salt) as i32 >= 0)
    }
}
