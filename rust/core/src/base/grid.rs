//! A uniform grid, filled by counting sort, that finds the points near a place. A query takes time in
//! proportion to the points that it finds.

use glam::{IVec3, Vec3};

/// The cells of a box, both corners included.
pub fn cells_between(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let layer = move |x| {
        (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)))
    };
    (low.x..=high.x).flat_map(layer)
}

/// A grid over the XZ plane that wraps round, so that one far-flung point costs nothing extra.
/// Rebuilding reuses its memory.
#[derive(Default)]
pub struct PointGrid {
    cells_per_unit: f32,
    /// The number of cells along each axis, which is a power of two.
    width: usize,
    /// Where each cell's run of `entries` starts, and one more for the end.
    starts: Vec<u32>,
    entries: Vec<(Vec3, u32)>,
}

impl PointGrid {
    /// Replaces the contents. Queries are fastest when `cell_size` is near their radius.
    pub fn rebuild(&mut self, points: &[(Vec3, u32)], cell_size: f32) {
        self.cells_per_unit = 1.0 / cell_size.clamp(1e-3, 1e9);
        self.width = (2 * points.len()).isqrt().next_power_of_two();
        self.starts.clear();
        self.starts.resize(self.width * self.width + 1, 0);
        for &(position, _) in points {
            let cell = self.cell_of(position);
            self.starts[cell] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.entries.resize(points.len(), (Vec3::ZERO, 0));
        for &entry in points.iter().rev() {
            let cell = self.cell_of(entry.0);
            self.starts[cell] -= 1;
            self.entries[self.starts[cell] as usize] = entry;
        }
    }

    /// Calls `visit` once with the tag of each point within `radius` of `center`.
    pub fn for_each_within(&self, center: Vec3, radius: f32, mut visit: impl FnMut(u32)) {
        if self.entries.is_empty() {
            return;
        }
        let (first_column, columns) = self.span(center.x, radius);
        let (first_row, rows) = self.span(center.z, radius);
        let end_column = first_column + columns;
        let runs = [
            (first_column, end_column.min(self.width)),
            (0, end_column.saturating_sub(self.width)),
        ];
        for row in first_row..first_row + rows {
            let row_start = (row & (self.width - 1)) * self.width;
            for (from, to) in runs {
                let run =
                    self.starts[row_start + from] as usize..self.starts[row_start + to] as usize;
                for &(position, tag) in &self.entries[run] {
                    if position.distance_squared(center) <= radius * radius {
                        visit(tag);
                    }
                }
            }
        }
    }

    fn line_of(&self, coordinate: f32) -> i64 {
        let scaled = coordinate * self.cells_per_unit;
        // `floor` is a library call on baseline x86-64.
        let truncated = scaled as i32;
        i64::from(truncated) - i64::from(scaled < truncated as f32)
    }

    fn wrap(&self, line: i64) -> usize {
        line as usize & (self.width - 1)
    }

    fn cell_of(&self, position: Vec3) -> usize {
        self.wrap(self.line_of(position.z)) * self.width + self.wrap(self.line_of(position.x))
    }

    /// The first row or column that an interval touches, and how many it touches.
    fn span(&self, center: f32, radius: f32) -> (usize, usize) {
        let first = self.line_of(center - radius);
        let count = self.line_of(center + radius) - first + 1;
        (self.wrap(first), count.clamp(0, self.width as i64) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{point, seeded};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn finds_what_a_scan_finds(
            points in prop::collection::vec(prop_oneof![9 => point(100.0), 1 => point(1e12)], 0..200),
            center in point(100.0),
            radius in prop_oneof![0.0f32..150.0, Just(f32::INFINITY)],
            cell_size in 0.0f32..60.0,
        ) {
            let tagged: Vec<_> = points.iter().copied().zip(0u32..).collect();
            let mut grid = PointGrid::default();
            grid.rebuild(&tagged, cell_size);
            let mut found = Vec::new();
            grid.for_each_within(center, radius, |tag| found.push(tag));
            found.sort_unstable();
            let near = tagged.iter().filter(|(p, _)| p.distance_squared(center) <= radius * radius);
            prop_assert_eq!(found, near.map(|&(_, tag)| tag).collect::<Vec<_>>());
        }
    }
}
