//! A grid of heights, one unit apart and centred on the origin, cut into triangles as Godot cuts it.

use super::Aabb;
use super::shape::{LocalHit, cast_triangle};
use glam::Vec3;
use std::ops::Range;

pub struct HeightMap {
    pub(super) bounds: Aabb,
    width: usize,
    heights: Vec<f32>,
}

impl HeightMap {
    /// `heights` is row after row along X; one that is not finite is a hole. `None` without a cell.
    pub fn new(width: usize, heights: Vec<f32>) -> Option<Self> {
        let depth = heights.len().checked_div(width)?;
        let finite = || heights.iter().copied().filter(|height| height.is_finite());
        let (low, high) = (finite().reduce(f32::min)?, finite().reduce(f32::max)?);
        let half = Vec3::new(width as f32 - 1.0, 0.0, depth as f32 - 1.0) / 2.0;
        (width > 1 && depth > 1).then(|| Self {
            bounds: Aabb::new((-half).with_y(low), half.with_y(high)),
            width,
            heights,
        })
    }

    pub(super) fn anchor(&self) -> Vec3 {
        let cells = self
            .rows(f32::MIN, f32::MAX)
            .flat_map(|row| (0..self.width - 1).map(move |column| (column, row)));
        let triangle = cells.flat_map(|(column, row)| self.cell(column, row)).next();
        triangle.unwrap_or_default().iter().sum::<Vec3>() / 3.0
    }

    fn cell(&self, column: usize, row: usize) -> impl Iterator<Item = [Vec3; 3]> + use<> {
        let corner = |x: usize, z: usize| {
            (self.bounds.mins + Vec3::new(x as f32, 0.0, z as f32))
                .with_y(self.heights[z * self.width + x])
        };
        let (across, along) = (corner(column + 1, row), corner(column, row + 1));
        let triangles =
            [[corner(column, row), along, across], [across, along, corner(column + 1, row + 1)]];
        triangles.into_iter().filter(|triangle| triangle.iter().all(|corner| corner.y.is_finite()))
    }

    /// The columns of cells between two X coordinates, in either order.
    fn columns(&self, a: f32, b: f32) -> Range<usize> {
        cells_between(a - self.bounds.mins.x, b - self.bounds.mins.x, self.width - 1)
    }

    fn rows(&self, a: f32, b: f32) -> Range<usize> {
        cells_between(
            a - self.bounds.mins.z,
            b - self.bounds.mins.z,
            self.heights.len() / self.width - 1,
        )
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
