//! A few bounding rectangles that cover all of one terrain, kept by greedy merging. A search's heuristic uses
//! them to tell how far off cheap ground is.

use crate::collision::Aabb;
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

/// The most rectangles. Each estimate of a search measures to all of them.
const MAX_PATCHES: usize = 8;

/// A rectangle, as its low corner and its high one.
type Patch = [Vec2; 2];

fn area([low, high]: Patch) -> f32 {
    (high - low).element_product()
}

fn union(a: Patch, b: Patch) -> Patch {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// The rectangles of one terrain. They only ever grow, so they may cover ground that it has left.
#[derive(Clone, Default)]
pub(in crate::nav) struct Patches(SmallVec<[Patch; 2]>);

impl Patches {
    pub fn cover(&mut self, bounds: &Aabb) {
        self.add([bounds.mins.xz(), bounds.maxs.xz()]);
    }

    pub fn join(mut self, other: &Self) -> Self {
        other.0.iter().for_each(|&patch| self.add(patch));
        self
    }

    /// Adds a rectangle. Then merges the two whose union adds the least area, while that area is next to none
    /// or there are too many.
    fn add(&mut self, patch: Patch) {
        let patches = &mut self.0;
        patches.push(patch);
        loop {
            let pairs = (0..patches.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
            let waste = |(a, b): (usize, usize)| {
                (area(union(patches[a], patches[b])) - area(patches[a]) - area(patches[b]), a, b)
            };
            match pairs.map(waste).min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((waste, a, b)) if waste < 1.0 || patches.len() > MAX_PATCHES => {
                    patches[a] = union(patches[a], patches[b]);
                    patches.swap_remove(b);
                }
                _ => return,
            }
        }
    }

    /// Returns the distance to the nearest rectangle as seen from above, or infinity if there is none.
    #[inline]
    pub fn distance_to(&self, point: Vec3) -> f32 {
        let gap = |&[low, high]: &Patch| point.xz().max(low).min(high).distance_squared(point.xz());
        self.0.iter().map(gap).fold(f32::INFINITY, f32::min).sqrt()
    }
}
