//! The cells of an occupancy map, and how those near a point are found without reading them all.

use super::tuning::OCCUPANCY;
use crate::base::NodeId;
use glam::{IVec3, Vec3};
use parry3d::bounding_volume::Aabb;
use std::slice::{Iter, IterMut};

/// The cells in a row that share one bounding box.
const CHUNK: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub place: Vec3,
    /// Seconds that the target needs to get here.
    pub delay: f32,
    pub weight: f32,
    /// The map's age when the cell was last seen empty.
    pub cleared_at: Option<f32>,
    /// The hiding spot here. Such a cell is cleared only by opening the spot.
    pub spot: Option<NodeId>,
}

impl Cell {
    pub(super) fn odds(&self, age: f32) -> f32 {
        let regrown =
            self.cleared_at.map_or(1.0, |then| ((age - then) / OCCUPANCY.regrowth_time).powi(2));
        if age < self.delay { 0.0 } else { self.weight * regrown }
    }

    /// Whether the cell was seen too lately to be gone to again.
    pub(super) fn was_just_seen(&self, age: f32) -> bool {
        self.cleared_at.is_some_and(|then| age - then < OCCUPANCY.revisit_time)
    }

    /// The block of cells that one visit is taken to reveal together.
    pub(super) fn block(&self, scale: f32) -> IVec3 {
        (self.place / scale / Vec3::new(OCCUPANCY.block_size, 2.0, OCCUPANCY.block_size)
            + Vec3::Y / 4.0)
            .floor()
            .as_ivec3()
    }
}

/// Cells in any order. The boxes are small, and so of most use, when neighbours follow each other.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    all: Vec<Cell>,
    bounds: Vec<Aabb>,
}

impl From<Vec<Cell>> for Cells {
    fn from(all: Vec<Cell>) -> Self {
        let bound = |chunk: &[Cell]| Aabb::from_points(chunk.iter().map(|cell| cell.place));
        Self { bounds: all.chunks(CHUNK).map(bound).collect(), all }
    }
}

impl Cells {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn iter(&self) -> Iter<'_, Cell> {
        self.all.iter()
    }

    /// The caller must leave the cells' places as they are.
    pub(super) fn iter_mut(&mut self) -> IterMut<'_, Cell> {
        self.all.iter_mut()
    }

    pub(super) fn within(&mut self, point: Vec3, range: f32) -> impl Iterator<Item = &mut Cell> {
        let is_near = move |place: Vec3| place.distance_squared(point) < range * range;
        let chunks = self.all.chunks_mut(CHUNK).zip(&self.bounds);
        chunks
            .filter(move |(_, bounds)| is_near(point.clamp(bounds.mins, bounds.maxs)))
            .flat_map(|(chunk, _)| chunk)
            .filter(move |cell| is_near(cell.place))
    }

    /// The runs of cells that share a block. A block can have several runs.
    pub(super) fn runs(&self, scale: f32) -> impl Iterator<Item = (IVec3, &[Cell])> {
        let runs = self.all.chunk_by(move |a, b| a.block(scale) == b.block(scale));
        runs.map(move |run| (run[0].block(scale), run))
    }

    pub(super) fn shift(&mut self, by: Vec3) {
        self.all.iter_mut().for_each(|cell| cell.place += by);
        *self = std::mem::take(&mut self.all).into();
    }
}
