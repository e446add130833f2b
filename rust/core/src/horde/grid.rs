//! A spatial hash that sorts a horde by place with a counting sort, so that neighbours lie side by side
//! in memory.

use super::member::{Activity, HordeMember};
use super::roster::HordeRoster;
use super::threads::{PIECE, Threads};
use glam::{IVec2, Vec2, Vec3Swizzles, Vec4};
use std::ops::Range;

/// The most members of a row of three cells that are looked at, so that a heap costs no more than a
/// crowd.
const MAX_CANDIDATES: usize = 20;

/// A spatial hash of the members. Its cells wrap round, so their number follows the members and not the level.
#[derive(Default)]
pub(super) struct Grid {
    cells_per_metre: f32,
    row: u32,
    mask: u32,
    /// Where each cell's members start, and lastly their number.
    starts: Vec<u32>,
    /// For each member its cell, and for each new place the old one.
    cells: Vec<u32>,
    order: Vec<u32>,
    /// The members' X and Z in the new order, with room to read four at a time.
    coordinates: [Vec<f32>; 2],
}

impl Grid {
    #[inline]
    fn cell_at(&self, point: Vec2) -> IVec2 {
        // The offset makes truncation round down. Unlike `floor`, that is one instruction on any
        // processor.
        ((point * self.cells_per_metre).as_dvec2() + 1e9).as_ivec2()
    }

    #[inline]
    fn number(&self, cell: IVec2) -> u32 {
        (cell.y as u32).wrapping_mul(self.row).wrapping_add(cell.x as u32) & self.mask
    }

    /// Puts the members in `sorted`, without those that have gone, and notes their places there.
    pub fn sort(
        &mut self,
        roster: &mut HordeRoster,
        sorted: &mut Vec<HordeMember>,
        cell_size: f32,
        threads: &Threads,
    ) {
        let count = roster.count();
        let members = &roster.members;
        let size = (2 * count).next_power_of_two().max(64);
        self.cells_per_metre = cell_size.recip();
        self.row = size.isqrt() as u32 | 1;
        self.mask = size as u32 - 1;
        let mut cells = std::mem::take(&mut self.cells);
        cells.resize(members.len(), 0);
        threads.map(&mut cells, 8 * PIECE, |first, cells| {
            for (cell, member) in cells.iter_mut().zip(&members[first..]) {
                let is_gone = member.activity == Activity::Gone;
                *cell = if is_gone {
                    size as u32
                } else {
                    self.number(self.cell_at(member.position.xz()))
                };
            }
        });
        self.starts.clear();
        self.starts.resize(size + 1, 0);
        cells.iter().for_each(|&cell| self.starts[cell as usize] += 1);
        let mut sum = 0;
        for end in &mut self.starts {
            sum += *end;
            *end = sum;
        }
        self.order.resize(members.len(), 0);
        for (index, &cell) in cells.iter().enumerate().rev() {
            let start = &mut self.starts[cell as usize];
            *start -= 1;
            self.order[*start as usize] = index as u32;
        }
        self.cells = cells;
        sorted.shrink_to(2 * count);
        sorted.reserve_exact(count.saturating_sub(sorted.len()));
        sorted.resize(count, HordeMember::new(0, glam::Vec3::ZERO));
        threads.map(sorted, 4 * PIECE, |first, sorted| {
            sorted
                .iter_mut()
                .zip(&self.order[first..])
                .for_each(|(member, &old)| *member = members[old as usize]);
        });
        self.coordinates.iter_mut().for_each(|axis| axis.resize(count + 8, 0.0));
        let [xs, zs] = &mut self.coordinates;
        for (((member, x), z), place) in sorted.iter().zip(xs).zip(zs).zip(0..) {
            roster.places[member.slot as usize] = place;
            *x = member.position.x;
            *z = member.position.z;
        }
    }

    /// How many members the grid has sorted.
    pub fn len(&self) -> usize {
        self.starts.last().map_or(0, |&count| count as usize)
    }

    /// The members of some cells in a row. The second range is empty unless the row wraps round.
    #[inline]
    fn run(&self, first: IVec2, cells: u32) -> [Range<usize>; 2] {
        let first = self.number(first);
        let start = |cell: u32| self.starts[cell as usize] as usize;
        let end = (first + cells).min(self.mask + 1);
        [start(first)..start(end), 0..start(first + cells - end)]
    }

    /// Visits the others who are within a cell's size of a member, seen from above.
    #[inline]
    pub fn for_each_neighbour(&self, index: usize, mut visit: impl FnMut(usize)) {
        let [xs, zs] = &self.coordinates;
        let point = Vec2::new(xs[index], zs[index]);
        let reach = Vec4::splat(self.cells_per_metre.powi(-2));
        let near_from = |first: usize| {
            let x = Vec4::from_slice(&xs[first..]) - point.x;
            let z = Vec4::from_slice(&zs[first..]) - point.y;
            u64::from((x * x + z * z).cmplt(reach).bitmask())
        };
        // Each candidate of the three rows gets one bit, so that the branch predictor has only a single
        // loop to guess at.
        let cell = self.cell_at(point);
        let mut firsts = [0; 4];
        let mut found = 0;
        for (row, first) in firsts.iter_mut().enumerate().take(3) {
            let [mut run, wrapped] = self.run(cell.wrapping_add(IVec2::new(-1, row as i32 - 1)), 3);
            wrapped
                .take(MAX_CANDIDATES)
                .filter(|&other| other != index && near_from(other) & 1 == 1)
                .for_each(&mut visit);
            let mut near = near_from(run.start) | near_from(run.start + 4) << 4;
            if run.len() > 8 {
                run.start = index
                    .saturating_sub(MAX_CANDIDATES / 2)
                    .min(run.end.saturating_sub(MAX_CANDIDATES))
                    .max(run.start);
                run.end = run.end.min(run.start + MAX_CANDIDATES);
                near = run
                    .clone()
                    .step_by(4)
                    .fold(0, |near, at| near | near_from(at) << (at - run.start));
            }
            let own = 1u64 << index.wrapping_sub(run.start).min(63);
            found |= (near & !own & ((1 << run.len()) - 1)) << (row * MAX_CANDIDATES);
            *first = run.start.wrapping_sub(row * MAX_CANDIDATES);
        }
        while found != 0 {
            let bit = found.trailing_zeros() as usize;
            visit(firsts[bit / MAX_CANDIDATES].wrapping_add(bit));
            found &= found - 1;
        }
    }

    /// Visits, once each, the members that were within `reach` of a point when they were sorted, and some others.
    pub fn for_each_near(&self, point: Vec2, reach: f32, visit: impl FnMut(usize)) {
        let low = self.cell_at(point - reach);
        let high = self.cell_at(point + reach);
        let size = high.saturating_sub(low).saturating_add(IVec2::ONE).as_uvec2();
        if size.max_element() >= self.row.saturating_sub(2) {
            (0..self.len()).for_each(visit);
            return;
        }
        (low.y..=high.y)
            .flat_map(|row| self.run(low.with_y(row), size.x))
            .flatten()
            .for_each(visit);
    }
}
