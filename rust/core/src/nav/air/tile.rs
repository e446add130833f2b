//! One tile's boxes of free space, and which of them touch.

use super::grid::{LIMIT, TILE};
use super::regions::Regions;
use crate::base::NodeId;
use crate::nav::mesh::Terrain;
use glam::IVec3;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// The most boxes of one tile. Beyond it, the smallest count as blocked.
const MAX_BOXES: usize = u16::MAX as usize;

/// The voxels along the side of a column, by which a tile's boxes are indexed.
const COLUMN: usize = 8;
const COLUMNS: usize = TILE as usize / COLUMN;
/// So many of a tile's boxes are tried before its index. Those are the largest, and often all that it has.
const UNINDEXED: usize = 12;

/// A box of free voxels. Each range leaves out its end, and X and Z count from the tile's corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct AirBox {
    pub y: [i32; 2],
    pub x: [u8; 2],
    pub z: [u8; 2],
    /// 0 for plain air, and otherwise one more than an index into the tile's zones.
    pub zone: u16,
}

impl AirBox {
    #[inline]
    pub fn low(&self) -> IVec3 {
        IVec3::new(self.x[0].into(), self.y[0], self.z[0].into())
    }

    #[inline]
    pub fn high(&self) -> IVec3 {
        IVec3::new(self.x[1].into(), self.y[1], self.z[1].into())
    }

    #[inline]
    pub fn contains(&self, voxel: IVec3) -> bool {
        // One unsigned comparison tests both ends of a range, and `&` spares the branches.
        let holds =
            |at: i32, start: i32, end: i32| (at.wrapping_sub(start) as u32) < (end - start) as u32;
        let (low, high) = (self.low(), self.high());
        holds(voxel.x, low.x, high.x)
            & holds(voxel.y, low.y, high.y)
            & holds(voxel.z, low.z, high.z)
    }

    /// Whether two boxes overlap when they are seen along an axis.
    #[inline]
    pub fn faces(&self, other: &Self, axis: usize) -> bool {
        let overlaps = self.low().max(other.low()).cmplt(self.high().min(other.high()));
        overlaps.bitmask() | 1 << axis == 0b111
    }

    /// Whether the box is at most two voxels across along two axes. Most boxes are, since such line each edge and slope.
    #[inline]
    pub fn is_sliver(&self) -> bool {
        (self.high() - self.low()).cmple(IVec3::splat(2)).bitmask().count_ones() >= 2
    }

    /// Whether the box can be one of a tile with so many zones.
    pub fn is_sound(&self, zone_count: usize) -> bool {
        self.low().cmplt(self.high()).all()
            && self.high().cmple(IVec3::new(TILE, LIMIT, TILE)).all()
            && self.y[0] >= -LIMIT
            && usize::from(self.zone) <= zone_count
    }
}

#[derive(Clone, Copy)]
pub(super) enum BoxKinds {
    All,
    Wide,
    Slivers,
}

/// Air that is not plain.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum AirZone {
    Terrain(Terrain),
    /// One half of a doorway. The face between the two is its threshold.
    Doorway {
        door: NodeId,
        is_front: bool,
    },
    /// The air in and round a side view's one-way platform, which is passed only upward.
    OneWay,
}

#[derive(Debug, Default)]
pub(super) struct AirTile {
    /// The boxes, roughly from large to small, and the index at which the slivers start.
    pub boxes: Box<[AirBox]>,
    first_sliver: u16,
    pub zones: Box<[AirZone]>,
    /// Where each list in `lists` starts: first the neighbours of each box, and then the boxes on each of the
    /// tile's four sides.
    starts: Box<[u32]>,
    lists: Box<[u16]>,
    /// Only a long search needs these, so they are found when one first asks.
    regions: OnceLock<Regions>,
    /// The indexed boxes that reach into each column. They are listed when a flier first comes near.
    columns: OnceLock<Vec<Vec<u16>>>,
}

/// The axis that a tile's side faces along, and whether it is the high end of that. The order is `TileKey::beside`'s.
pub(super) const SIDES: [(usize, bool); 4] = [(0, false), (2, true), (0, true), (2, false)];

impl AirTile {
    pub fn new(mut boxes: Vec<AirBox>, zones: Vec<AirZone>) -> Self {
        boxes.sort_by_key(AirBox::is_sliver);
        boxes.truncate(MAX_BOXES - SIDES.len());
        let mut entries = touching_pairs(&boxes);
        for (index, one) in boxes.iter().enumerate() {
            let sides = (0..SIDES.len()).filter(|&side| is_on_side(one, side));
            entries.extend(sides.map(|side| [(boxes.len() + side) as u16, index as u16]));
        }
        entries.sort_unstable_by_key(|&[list, item]| u32::from(list) << 16 | u32::from(item));
        let start_of =
            |list: usize| entries.partition_point(|entry| usize::from(entry[0]) < list) as u32;
        Self {
            starts: (0..=boxes.len() + SIDES.len()).map(start_of).collect(),
            lists: entries.iter().map(|entry| entry[1]).collect(),
            first_sliver: boxes.partition_point(|one| !one.is_sliver()) as u16,
            boxes: boxes.into(),
            zones: zones.into(),
            regions: OnceLock::new(),
            columns: OnceLock::new(),
        }
    }

    /// The index of the box that holds a voxel, which is counted from the tile's corner.
    pub fn box_at(&self, voxel: IVec3) -> Option<usize> {
        let large = self.boxes.iter().take(UNINDEXED).position(|one| one.contains(voxel));
        if large.is_some() || self.boxes.len() <= UNINDEXED {
            return large;
        }
        let columns = self.columns.get_or_init(|| self.list_columns());
        let column = &columns[voxel.z as usize / COLUMN * COLUMNS + voxel.x as usize / COLUMN];
        column
            .iter()
            .map(|&index| usize::from(index))
            .find(|&index| self.boxes[index].contains(voxel))
    }

    fn list_columns(&self) -> Vec<Vec<u16>> {
        let mut columns = vec![Vec::new(); COLUMNS * COLUMNS];
        let span =
            |[start, end]: [u8; 2]| usize::from(start) / COLUMN..usize::from(end).div_ceil(COLUMN);
        for (one, index) in self.boxes.iter().zip(0..).skip(UNINDEXED) {
            for z in span(one.z) {
                span(one.x).for_each(|x| columns[z * COLUMNS + x].push(index));
            }
        }
        columns
    }

    pub fn regions(&self) -> &Regions {
        self.regions.get_or_init(|| Regions::of(self))
    }

    /// The boxes of this tile that share a face with one.
    #[inline]
    pub fn neighbours(&self, index: usize) -> &[u16] {
        &self.lists[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// The part of one of this tile's lists that is of some kinds.
    #[inline]
    pub fn only<'a>(&self, kinds: BoxKinds, list: &'a [u16]) -> &'a [u16] {
        let wide_count = || list.partition_point(|&index| index < self.first_sliver);
        match kinds {
            BoxKinds::All => list,
            BoxKinds::Wide => &list[..wide_count()],
            BoxKinds::Slivers => &list[wide_count()..],
        }
    }

    #[inline]
    pub fn boxes_on_side(&self, side: usize) -> &[u16] {
        self.neighbours(self.boxes.len() + side)
    }

    /// The number of the connected set that each box is in. Sets are numbered in the order of their first boxes, and
    /// two boxes that touch are in one set if they `belong_together`.
    pub fn components(&self, belong_together: impl Fn(&AirBox, &AirBox) -> bool) -> Vec<u16> {
        const UNSET: u16 = u16::MAX;
        let mut numbers = vec![UNSET; self.boxes.len()];
        let mut count = 0;
        for first in 0..self.boxes.len() {
            if numbers[first] != UNSET {
                continue;
            }
            numbers[first] = count;
            let mut open = vec![first];
            while let Some(index) = open.pop() {
                for next in self.neighbours(index).iter().map(|&next| usize::from(next)) {
                    if numbers[next] == UNSET
                        && belong_together(&self.boxes[index], &self.boxes[next])
                    {
                        numbers[next] = count;
                        open.push(next);
                    }
                }
            }
            count += 1;
        }
        numbers
    }

    /// The tile without the connected sets of boxes whose first `is_unwanted`.
    pub fn without_pockets(self, is_unwanted: impl Fn(&AirBox) -> bool) -> Self {
        let mut is_set_kept = Vec::new();
        let mut kept = Vec::new();
        for (one, set) in self.boxes.iter().zip(self.components(|_, _| true)) {
            if usize::from(set) == is_set_kept.len() {
                is_set_kept.push(!is_unwanted(one));
            }
            if is_set_kept[usize::from(set)] {
                kept.push(*one);
            }
        }
        if kept.len() == self.boxes.len() { self } else { Self::new(kept, self.zones.into()) }
    }
}

#[inline]
pub(super) fn is_on_side(one: &AirBox, side: usize) -> bool {
    let (axis, is_high) = SIDES[side];
    if is_high { one.high()[axis] == TILE } else { one.low()[axis] == 0 }
}

/// Each two boxes that share a face, in both orders.
fn touching_pairs(boxes: &[AirBox]) -> Vec<[u16; 2]> {
    let mut pairs = Vec::new();
    for axis in 0..3 {
        let mut by_start = Vec::from_iter(boxes.iter().map(|one| one.low()[axis]).zip(0u16..));
        by_start.sort_unstable();
        for (one, index) in boxes.iter().zip(0u16..) {
            let end = one.high()[axis];
            let beyond = by_start[by_start.partition_point(|&(start, _)| start < end)..].iter();
            for &(_, other) in beyond.take_while(|&&(start, _)| start == end) {
                if one.faces(&boxes[usize::from(other)], axis) {
                    pairs.extend([[index, other], [other, index]]);
                }
            }
        }
    }
    pairs
}
