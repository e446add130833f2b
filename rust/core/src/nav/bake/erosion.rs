//! Reopens the passages that morphological erosion by an agent's radius has closed by less than a cell.
//!
//! Walls grow by up to a cell and a half when they are rasterized at an angle, and the radius is
//! rounded up to whole cells. Together that shuts doors which the agent fits through with ease.

use crate::base::OrderedSet;

/// The numbers of a cell's four neighbours, with `NO_CELL` where it has none.
pub(super) type Neighbours = [u32; 4];
pub(super) type Cells = OrderedSet<u32>;

/// Stands for a missing neighbour.
pub(super) const NO_CELL: u32 = u32::MAX;

/// Ground that is at most this many cells across is a passage.
pub(super) const NARROW: usize = 6;
/// Cells by which a passage is extended, to join it to the ground at its ends.
pub(super) const MOUTH: usize = 3;

/// Adds the passages to the eroded `areas`, with one cell less of erosion. `loose` is the same ground with
/// two cells less. An area of 0 is unwalkable.
pub(super) fn reopen_passages(neighbours: &[Neighbours], loose: &[u8], areas: &mut [u8]) {
    let is_loose = |cell: u32| has(loose, cell);
    let is_inner =
        |cell: u32| is_loose(cell) && neighbours[cell as usize].into_iter().all(is_loose);
    let is_passage = |&cell: &u32| {
        !has(areas, cell) && is_inner(cell) && is_narrow(neighbours, cell, NARROW, is_inner)
    };
    let passages = (0..neighbours.len() as u32).filter(is_passage).collect();
    for cell in
        spread(neighbours, passages, MOUTH, is_loose).into_iter().filter(|&cell| is_inner(cell))
    {
        areas[cell as usize] = loose[cell as usize];
    }
}

pub(super) fn has(areas: &[u8], cell: u32) -> bool {
    areas.get(cell as usize).is_some_and(|&area| area != 0)
}

/// Whether the ground through a cell is at most `limit` cells across, along X or along Z.
pub(super) fn is_narrow(
    neighbours: &[Neighbours],
    cell: u32,
    limit: usize,
    is_ground: impl Fn(u32) -> bool,
) -> bool {
    let length = |side: usize| run(neighbours, cell, side, &is_ground).take(limit + 1).count();
    [0, 1].into_iter().any(|side| length(side) + length(side + 2) <= limit + 1)
}

/// Returns a cell and the unbroken row of ground that follows it toward one side.
pub(super) fn run(
    neighbours: &[Neighbours],
    cell: u32,
    side: usize,
    is_ground: impl Fn(u32) -> bool,
) -> impl Iterator<Item = u32> {
    let next = move |&at: &u32| Some(neighbours[at as usize][side]).filter(|&next| is_ground(next));
    std::iter::successors(Some(cell), next)
}

/// Dilates a set: adds the cells that are up to `steps` away over passable ones.
pub(super) fn spread(
    neighbours: &[Neighbours],
    mut cells: Cells,
    steps: usize,
    is_passable: impl Fn(u32) -> bool,
) -> Cells {
    let mut front = Vec::from_iter(cells.iter().copied());
    for _ in 0..steps {
        let beside = front.iter().flat_map(|&cell| neighbours[cell as usize]);
        front = beside.filter(|&cell| is_passable(cell) && cells.insert(cell)).collect();
    }
    cells
}
