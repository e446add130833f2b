//! Merges voxels into few boxes, greedily. The largest squares are taken first and grown as far as they go, so
//! open space becomes fat boxes, and slivers are left only along slopes.

use super::grid::TILE;
use super::layers::{Heights, Layer, bits};
use super::tile::AirBox;
use std::ops::Range;

/// The sides of the squares from which boxes are grown.
const SEEDS: [usize; 6] = [32, 16, 8, 4, 2, 1];

/// The first bit of each run of `length` bits, which is a power of two.
fn runs_of(mut row: u64, length: usize) -> u64 {
    for doubling in 0..length.ilog2() {
        row &= row >> (1 << doubling);
    }
    row
}

/// The bits that all these rows have.
fn common(layers: &[Layer], ys: Range<usize>, zs: Range<usize>) -> u64 {
    layers[ys].iter().flat_map(|layer| &layer[zs.clone()]).fold(u64::MAX, |all, row| all & row)
}

/// Widens a range at both ends, within `0..end`, for as long as the next index `fits`.
fn widen(range: &mut Range<usize>, end: usize, fits: impl Fn(usize) -> bool) {
    while range.start > 0 && fits(range.start - 1) {
        range.start -= 1;
    }
    while range.end < end && fits(range.end) {
        range.end += 1;
    }
}

/// Adds boxes that hold each of the `open` voxels once, and clears those.
pub(super) fn merge(open: &mut [Layer], heights: &Heights, zone: u16, boxes: &mut Vec<AirBox>) {
    for side in SEEDS {
        for y in (0..open.len()).rev() {
            for z in (0..TILE as usize).step_by(side) {
                while open[y][z] != 0 {
                    let starts = runs_of(common(open, y..y + 1, z..z + side), side);
                    if starts == 0 {
                        break;
                    }
                    let x = starts.trailing_zeros() as i32;
                    let (xs, ys, zs) = take_box(open, (x..x + side as i32, y..y + 1, z..z + side));
                    boxes.push(AirBox {
                        y: [ys.start, ys.end].map(|layer| heights.start_of(layer)),
                        x: [xs.start as u8, xs.end as u8],
                        z: [zs.start as u8, zs.end as u8],
                        zone,
                    });
                }
            }
        }
    }
}

type Extent = (Range<i32>, Range<usize>, Range<usize>);

/// Grows a seed along Y, X and Z in turn, and clears its voxels.
fn take_box(open: &mut [Layer], (xs, mut ys, mut zs): Extent) -> Extent {
    let seed = bits(xs.clone());
    widen(&mut ys, open.len(), |y| common(open, y..y + 1, zs.clone()) & seed == seed);
    let row = common(open, ys.clone(), zs.clone());
    let start = TILE - (!row & bits(0..xs.start)).leading_zeros() as i32;
    let xs = start..xs.start + (row >> xs.start).trailing_ones() as i32;
    let taken = bits(xs.clone());
    widen(&mut zs, TILE as usize, |z| common(open, ys.clone(), z..z + 1) & taken == taken);
    open[ys.clone()]
        .iter_mut()
        .flat_map(|layer| &mut layer[zs.clone()])
        .for_each(|row| *row &= !taken);
    (xs, ys, zs)
}
