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
        (voxel.cmpge(self.low()) & voxel.cmplt(self.high())).all()
    }

    /// Whether two boxes overlap when they are seen along an axis.
    #[inline]
    pub fn faces(&self, other: &Self, axis: usize) -> bool {
        let overlaps = self.low().max(other.low()).cmplt(self.high().min(other.high()));
        overlaps.bitmask() | 1 << axis == 0b111
    }

    /// Whether the box can be one of a tile with so many zones.
    pub fn is_sound(&self, zone_count: usize) -> bool {
        self.low().cmplt(self.high()).all()
            && self.high().cmple(IVec3::new(TILE, LIMIT, TILE)).all()
            && self.y[0] >= -LIMIT
            && usize::from(self.zone) <= zone_count
    }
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
    /// The boxes, roughly from large to small.
    pub boxes: Box<[AirBox]>,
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

    #[inline]
    pub fn boxes_on_side(&self, side: usize) -> &[u16] {
        self.neighbours(self.boxes.len() + side)
    }

    /// The tile without the connected sets of boxes whose first `is_unwanted`.
    pub fn without_pockets(self, is_unwanted: impl Fn(&AirBox) -> bool) -> Self {
        let mut is_kept = vec![None; self.boxes.len()];
        for first in 0..self.boxes.len() {
            if is_kept[first].is_some() {
                continue;
            }
            let verdict = Some(!is_unwanted(&self.boxes[first]));
            let mut open = vec![first as u16];
            while let Some(index) = open.pop().map(usize::from) {
                if std::mem::replace(&mut is_kept[index], verdict).is_none() {
                    open.extend(self.neighbours(index));
                }
            }
        }
        if !is_kept.contains(&Some(false)) {
            return self;
        }
        let kept = self.boxes.iter().zip(is_kept).filter(|&(_, is_kept)| is_kept == Some(true));
        Self::new(kept.map(|(&one, _)| one).collect(), self.zones.into())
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
