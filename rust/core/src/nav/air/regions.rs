//! The coarse graph of an air map, which tells quickly whether there is any way between two boxes.
//!
//! A *region* is a connected set of one tile's boxes that are in the same zone. A slanted wall is lined with
//! thousands of small boxes, which a search of the boxes would have to go through to learn that a room is shut.

use super::map::{AirQuery, BoxRef};
use super::portal::Portal;
use super::tile::{AirTile, BoxKinds, SIDES, is_on_side};
use crate::nav::mesh::TileKey;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The most regions that one question looks at.
const MAX_REGIONS: usize = 20_000;

#[derive(Debug)]
pub(super) struct Regions {
    of_box: Box<[u16]>,
    /// For each region, its boxes that are on a side of the tile or touch another region.
    borders: Vec<Vec<u16>>,
}

impl Regions {
    pub fn of(tile: &AirTile) -> Self {
        let of_box = tile.components(|one, other| one.zone == other.zone);
        let mut borders =
            vec![Vec::new(); of_box.iter().max().map_or(0, |&last| usize::from(last) + 1)];
        for (index, &region) in of_box.iter().enumerate() {
            let is_border = (0..SIDES.len()).any(|side| is_on_side(&tile.boxes[index], side))
                || tile.neighbours(index).iter().any(|&next| of_box[usize::from(next)] != region);
            if is_border {
                borders[usize::from(region)].push(index as u16);
            }
        }
        Self { of_box: of_box.into(), borders }
    }
}

/// A tile's X and Z, and the number of a region in it.
type RegionId = (i32, i32, u16);

fn region_of(one: BoxRef) -> RegionId {
    (one.key.x, one.key.z, one.tile.regions().of_box[one.index])
}

impl AirQuery<'_> {
    /// Whether it is certain that no way leads from the first box to the second. Like the planner, this searches
    /// from both ends, and gives each turn to the end that is more hemmed in.
    pub(super) fn is_cut_off(&self, ends: [BoxRef; 2]) -> bool {
        let regions = ends.map(region_of);
        let mut seen = regions.map(|region| FxHashSet::from_iter([region]));
        let mut open = regions.map(|region| BinaryHeap::from([Reverse((0, region))]));
        for _ in 0..MAX_REGIONS {
            let is_backward = open[1].len() < open[0].len();
            let side = usize::from(is_backward);
            let Some(Reverse((_, id @ (x, z, region)))) = open[side].pop() else { return true };
            if seen[1 - side].contains(&id) {
                return false;
            }
            let key = TileKey { x, z };
            let aim = ends[1 - side].key;
            for &index in &self.map.tile(key).regions().borders[usize::from(region)] {
                let own = self.map.get((key, index.into()));
                self.map.for_each_neighbour(own, BoxKinds::All, |next| {
                    let [from, to] = if is_backward { [next, own] } else { [own, next] };
                    let toll = || {
                        self.costs.toll(from.zone(), to.zone(), Portal::between(from, to).normal())
                    };
                    let id = region_of(next);
                    if !seen[side].contains(&id) && toll().is_finite() {
                        seen[side].insert(id);
                        open[side].push(Reverse((aim.x.abs_diff(id.0) + aim.z.abs_diff(id.1), id)));
                    }
                });
            }
        }
        false
    }
}
