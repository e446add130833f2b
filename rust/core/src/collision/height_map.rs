//! A height map: a grid of heights, one unit apart and centred on the origin, cut into triangles as Godot
//! cuts it. A ray tests only the cells that it passes, row by row.

use super::cache::{Buffer, common_ends};
use super::shape::{LocalHit, cast_triangle};
use super::{Aabb, BoundingVolume};
use glam::{Vec3, Vec4};
use std::ops::Range;

pub struct HeightMap {
    pub(super) bounds: Aabb,
    width: usize,
    depth: usize,
    heights: Buffer<f32>,
}

/// Returns the least and the greatest of the finite heights. It compares four at a time, because a map can
/// have millions.
fn range_of(heights: &[f32]) -> Option<(f32, f32)> {
    let (fours, rest) = heights.as_chunks();
    let lanes = fours.iter().copied().map(Vec4::from).chain(rest.iter().copied().map(Vec4::splat));
    let (low, high) = lanes.fold((Vec4::MAX, Vec4::MIN), |(low, high), lane| {
        let is_finite = lane.abs().cmplt(Vec4::INFINITY);
        (Vec4::select(is_finite, lane, low).min(low), Vec4::select(is_finite, lane, high).max(high))
    });
    Some((low.min_element(), high.max_element())).filter(|(low, high)| low <= high)
}

impl HeightMap {
    /// `heights` is row after row along X; one that is not finite is a hole. Returns `None` without a cell.
    pub fn new(width: usize, heights: Buffer<f32>) -> Option<Self> {
        let depth = (*heights).as_ref().len().checked_div(width)?;
        let (low, high) = range_of((*heights).as_ref())?;
        let half = Vec3::new(width as f32 - 1.0, 0.0, depth as f32 - 1.0) / 2.0;
        (width > 1 && depth > 1).then(|| Self {
            bounds: Aabb::new((-half).with_y(low), half.with_y(high)),
            width,
            depth,
            heights,
        })
    }

    fn heights(&self) -> &[f32] {
        (*self.heights).as_ref()
    }

    /// Returns the first triangle of the cell with this number, or of the next cell that is no hole.
    pub(super) fn sample(&self, number: usize) -> [Vec3; 3] {
        let columns = self.width - 1;
        let count = (self.width - 1) * (self.depth - 1);
        let cells = (number % count..count).chain(0..count);
        cells.flat_map(|cell| self.cell(cell % columns, cell / columns)).next().unwrap_or_default()
    }

    /// Returns a box round the cells that differ, or `None` if there are none.
    pub(super) fn difference(&self, other: &Self) -> Option<Aabb> {
        let both = self.bounds.merged(&other.bounds);
        if (self.width, self.depth) != (other.width, other.depth) {
            return Some(both);
        }
        let rows = self.heights().chunks(self.width).zip(other.heights().chunks(self.width));
        let changed = rows.enumerate().filter_map(|(row, (ours, theirs))| {
            let (head, tail) = common_ends(ours, theirs, |a, b| a.to_bits() == b.to_bits());
            let low = both.mins + Vec3::new(head as f32 - 1.0, 0.0, row as f32 - 1.0);
            let high = both.mins + Vec3::new((self.width - tail) as f32, 0.0, row as f32 + 1.0);
            (head < ours.len()).then(|| Aabb::new(low, high.with_y(both.maxs.y)))
        });
        changed.reduce(|a, b| a.merged(&b))
    }

    fn cell(&self, column: usize, row: usize) -> impl Iterator<Item = [Vec3; 3]> + use<> {
        let heights = self.heights();
        let corner = |x: usize, z: usize| {
            (self.bounds.mins + Vec3::new(x as f32, 0.0, z as f32))
                .with_y(heights[z * self.width + x])
        };
        let across = corner(column + 1, row);
        let along = corner(column, row + 1);
        let triangles =
            [[corner(column, row), along, across], [across, along, corner(column + 1, row + 1)]];
        triangles.into_iter().filter(|triangle| triangle.iter().all(|corner| corner.y.is_finite()))
    }

    /// The columns of cells between two X coordinates, in either order.
    fn columns(&self, a: f32, b: f32) -> Range<usize> {
        cells_between(a - self.bounds.mins.x, b - self.bounds.mins.x, self.width - 1)
    }

    fn rows(&self, a: f32, b: f32) -> Range<usize> {
        cells_between(a - self.bounds.mins.z, b - self.bounds.mins.z, self.depth - 1)
    }

    pub(super) fn triangles_in(&self, region: &Aabb) -> impl Iterator<Item = [Vec3; 3]> {
        let columns = self.columns(region.mins.x, region.maxs.x);
        self.rows(region.mins.z, region.maxs.z)
            .flat_map(move |row| columns.clone().flat_map(move |column| self.cell(column, row)))
    }

    pub(super) fn cast(&self, from: Vec3, to: Vec3) -> Option<LocalHit> {
        let cells = self.rows(from.z, to.z).flat_map(|row| {
            let share_at =
                |z: f32| ((self.bounds.mins.z + z - from.z) / (to.z - from.z)).clamp(0.0, 1.0);
            let shares = if (to.z - from.z).abs() < 1.0 {
                [0.0, 1.0]
            } else {
                [row, row + 1].map(|z| share_at(z as f32))
            };
            let [a, b] = shares.map(|share| from.x + (to.x - from.x) * share);
            self.columns(a, b).map(move |column| (column, row))
        });
        let triangles = cells.flat_map(|(column, row)| self.cell(column, row));
        triangles
            .filter_map(|triangle| cast_triangle(triangle, from, to))
            .min_by(|a, b| a.share.total_cmp(&b.share))
    }
}

fn cells_between(a: f32, b: f32, count: usize) -> Range<usize> {
    ((a.min(b) - 1e-3) as usize).min(count)..((a.max(b) + 1.001) as usize).min(count)
}
