//! Reopens the passages that erosion by an agent's radius has closed by less than a cell.
//!
//! Walls grow by up to a cell and a half when they are rasterized at an angle, and the radius is
//! rounded up to whole cells. Together that shuts doors which the agent fits through with ease.

/// Each cell's four neighbours, or `NO_CELL`.
pub type Neighbours = [u32; 4];

pub const NO_CELL: u32 = u32::MAX;

/// Ground that is at most this many cells across is a passage.
const NARROW: usize = 6;
/// Steps by which a passage is extended, to join it to the ground at its ends.
const MOUTH: u8 = 3;

/// `areas` is eroded two cells less than `strict`, and `neighbours` lists its walkable cells. It
/// becomes `strict` with the passages, which are eroded one cell less. An area of 0 is unwalkable.
pub fn reopen_passages(neighbours: &[Neighbours], strict: &[u8], areas: &mut [u8]) {
    let is_loose =
        |cell: u32| areas[cell as usize] != 0 && !neighbours[cell as usize].contains(&NO_CELL);
    let run = |cell: u32, side: usize| {
        let next = |&at: &u32| Some(neighbours[at as usize][side]).filter(|&next| is_loose(next));
        std::iter::successors(Some(cell), next).take(NARROW + 1).count()
    };
    let is_passage = |&cell: &u32| {
        strict[cell as usize] == 0
            && is_loose(cell)
            && [0, 1].into_iter().any(|side| run(cell, side) + run(cell, side + 2) <= NARROW + 1)
    };
    let from_passage =
        spread(neighbours, (0..neighbours.len() as u32).filter(is_passage).collect(), MOUTH);
    for cell in 0..neighbours.len() {
        if from_passage[cell] == u8::MAX || neighbours[cell].contains(&NO_CELL) {
            areas[cell] = strict[cell];
        }
    }
}

/// The steps from `front` to each cell within `limit` of it.
fn spread(neighbours: &[Neighbours], mut front: Vec<u32>, limit: u8) -> Vec<u8> {
    let mut steps = vec![u8::MAX; neighbours.len()];
    front.iter().for_each(|&cell| steps[cell as usize] = 0);
    for step in 1..=limit {
        let beside = front.iter().flat_map(|&cell| neighbours[cell as usize]);
        front = beside
            .filter(|&cell| {
                steps
                    .get_mut(cell as usize)
                    .filter(|known| **known == u8::MAX)
                    .map(|known| *known = step)
                    .is_some()
            })
            .collect();
    }
    steps
}
