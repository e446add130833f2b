//! The triangle soup round a tile, and the bands of height in which it is worth rasterizing.

use crate::base::{Corners, cut};
use crate::collision::{Aabb, Collider};
use crate::nav::mesh::{BakeProblem, BakeSettings};
use glam::Vec3;
use std::ops::Range;

/// The greatest height of a band, in cells. Recast counts heights in 13 bits.
const MAX_BAND_CELLS: f32 = 8180.0;
/// Floors that do not touch are baked together up to this number, well within Recast's 62 layers.
const MAX_BAND_FLOORS: usize = 16;

pub(super) struct TriangleSoup<'a> {
    pub colliders: &'a [Collider],
    pub triangles: Vec<[Vec3; 3]>,
    /// The triangles of each convex shape.
    pub solids: Vec<Range<usize>>,
}

/// Heights that are baked together. No walk leads from one band to another within the tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeightBand {
    pub low: f32,
    pub high: f32,
}

impl<'a> TriangleSoup<'a> {
    pub fn gather(colliders: &'a [Collider], zone: &Aabb) -> Self {
        let mut triangles = Vec::new();
        let mut solids = Vec::new();
        for collider in colliders.iter().filter(|collider| collider.touches(zone)) {
            let first = triangles.len();
            collider.for_each_triangle(&collider.height_limited(zone), |triangle| {
                triangles.push(triangle)
            });
            solids.extend(collider.is_solid().then_some(first..triangles.len()));
        }
        Self { colliders, triangles, solids }
    }

    /// The bands that hold the walkable ground in `zone`, lowest first.
    pub fn bands(
        &self,
        zone: &Aabb,
        settings: &BakeSettings,
        problem: &mut Option<BakeProblem>,
    ) -> Vec<HeightBand> {
        let headroom = settings.agent_height + settings.max_step;
        let band_of = |triangle: &[Vec3; 3]| {
            let heights = clipped(triangle, zone).into_iter().map(|corner| corner.y);
            let low = heights.clone().reduce(f32::min)?.max(zone.mins.y);
            let high = heights.reduce(f32::max)?.min(zone.maxs.y);
            (low <= high)
                .then_some(HeightBand { low: low - settings.cell_height, high: high + headroom })
        };
        let walkable = self.triangles.iter().filter(|triangle| settings.is_walkable(triangle));
        let mut floors: Vec<HeightBand> = walkable.filter_map(band_of).collect();
        floors.sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        floors.dedup_by(|next, floor| {
            let touches = next.low < floor.high + 4.0 * settings.cell_height;
            if touches {
                floor.high = floor.high.max(next.high);
            }
            touches
        });

        let reach = MAX_BAND_CELLS * settings.cell_height;
        let mut count = 1;
        floors.dedup_by(|next, band| {
            let joins = next.high - band.low <= reach && count < MAX_BAND_FLOORS;
            if joins {
                band.high = next.high;
                count += 1;
            } else {
                count = 1;
            }
            joins
        });
        for band in floors.iter_mut().filter(|band| band.high - band.low > reach) {
            band.high = band.low + reach;
            *problem = Some(BakeProblem::TooTall);
        }
        floors
    }
}

/// The part of a triangle that is over or under `zone`.
pub(super) fn clipped(triangle: &[Vec3; 3], zone: &Aabb) -> Corners {
    let mut corners = Corners::from_slice(triangle);
    for axis in [0, 2] {
        for (limit, sign) in [(zone.mins[axis], 1.0), (zone.maxs[axis], -1.0)] {
            let depth = |corner: Vec3| (corner[axis] - limit) * sign;
            if corners.iter().any(|&corner| depth(corner) < 0.0) {
                corners = cut(&corners, depth);
                // Rounding must not leave a gap along the side.
                let on_side = corners.iter_mut().filter(|corner| depth(**corner) < 1e-3);
                on_side.for_each(|corner| corner[axis] = limit);
            }
        }
    }
    corners
}
