//! The voxels of one tile as bits. A run of heights over which nothing changes is a single layer, so a tile's
//! cost follows its detail and not its height.

use super::grid::TILE;
use std::ops::Range;

/// One row for each Z, with one bit for each X.
pub(super) type Layer = [u64; TILE as usize];

/// The bits of a range of X.
#[inline]
pub(super) fn bits(range: Range<i32>) -> u64 {
    let below = |end: i32| 1u64.checked_shl(end.max(0) as u32).map_or(u64::MAX, |bit| bit - 1);
    below(range.end) & !below(range.start)
}

/// The most layers that one sloping thing asks for. A taller one gets thicker layers, which only block more.
const MAX_LAYERS: usize = 8192;

/// The heights at which a tile's layers start, and then the one at which the last ends.
pub(super) struct Heights(Vec<i32>);

/// Collects the heights at which something changes.
pub(super) struct HeightCuts {
    limits: [i32; 2],
    ranges: Vec<[i32; 2]>,
}

impl HeightCuts {
    pub fn between(limits: [i32; 2]) -> Self {
        Self { limits, ranges: Vec::new() }
    }

    /// Gives each voxel between two heights a layer of its own.
    pub fn cut(&mut self, low: f32, high: f32) {
        let [bottom, top] = self.limits;
        self.ranges
            .push([low.floor(), high.floor() + 1.0].map(|at| (at as i32).clamp(bottom, top)));
    }

    pub fn finish(mut self) -> Heights {
        self.ranges.sort_unstable();
        let mut starts = self.limits.to_vec();
        // The heights up to which thin and thick layers have been cut. Thick ones would not serve a small thing among them.
        let mut done = [self.limits[0]; 2];
        for [low, high] in self.ranges {
            let stride = ((high - low) as usize).div_ceil(MAX_LAYERS).max(1);
            let done = &mut done[usize::from(stride > 1)];
            if high > *done {
                starts.extend((low.max(*done)..high).step_by(stride).chain([high]));
                *done = high;
            }
        }
        starts.sort_unstable();
        starts.dedup();
        Heights(starts)
    }
}

impl Heights {
    pub fn blank(&self) -> Vec<Layer> {
        vec![[0; TILE as usize]; self.0.len() - 1]
    }

    pub fn start_of(&self, layer: usize) -> i32 {
        self.0[layer]
    }

    /// The layers that have some of a range of heights.
    pub fn layers_meeting(&self, low: f32, high: f32) -> Range<usize> {
        let first = self.0[1..].partition_point(|&end| end as f32 <= low);
        first..self.0[..self.0.len() - 1].partition_point(|&start| start as f32 <= high)
    }

    /// The middle of a layer, and half its thickness.
    pub fn middle_of(&self, layer: usize) -> (f32, f32) {
        let half = (self.0[layer + 1] - self.0[layer]) as f32 / 2.0;
        (self.0[layer] as f32 + half, half)
    }
}

/// Combines each row with the same one of another set of layers.
pub(super) fn combine(layers: &mut [Layer], others: &[Layer], rule: impl Fn(u64, u64) -> u64) {
    for (row, &other) in layers.as_flattened_mut().iter_mut().zip(others.as_flattened()) {
        *row = rule(*row, other);
    }
}
