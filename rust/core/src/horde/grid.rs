//! A spatial hash of all the hordes in a world, which a counting sort makes anew for each step. It holds a copy of
//! what a member needs to know of its neighbours, laid out for vector instructions.

use super::member::HordeMember;
use super::spacing::SPACING;
use crate::nav::mesh::NONE;
use crate::traffic::RoundObstacle;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use std::ops::Range;
use std::sync::Arc;

/// The most members of a row of three cells that are looked at, so that a heap costs no more than a crowd.
const MAX_CANDIDATES: usize = 20;
/// The share of all members that may be too large for the cells. Each of those costs several others.
const MAX_LARGE_SHARE: f32 = 0.1;

/// How a body takes part in the spacing.
pub(super) const WALKING: f32 = 0.0;
pub(super) const RESTING: f32 = 1.0;
/// Nothing pushes the body, and nobody queues behind it.
pub(super) const FIXED: f32 = 2.0;
const ABSENT: f32 = 3.0;

/// A member or an obstacle, as its neighbours see it.
#[derive(Clone, Copy, Default)]
pub(super) struct Body {
    /// Its X and Z, and its heading.
    pub motion: Vec4,
    /// Its Y, its radius, and one of `WALKING`, `RESTING`, `FIXED` and `ABSENT`.
    pub bulk: Vec4,
}

impl Body {
    /// A body that is in nobody's way, and fills up a batch of four.
    pub const NOBODY: Self = Self { motion: Vec4::new(1e9, 1e9, 0.0, 0.0), bulk: Vec4::ZERO };

    #[inline]
    fn of(member: &HordeMember, radius: f32) -> Self {
        let role = if !member.is_in_the_way() {
            ABSENT
        } else if member.is_frozen() {
            FIXED
        } else if member.is_at_rest() {
            RESTING
        } else {
            WALKING
        };
        let HordeMember { position, heading, .. } = *member;
        Self {
            motion: Vec4::new(position.x, position.z, heading.x, heading.y),
            bulk: Vec4::new(position.y, radius, role, 0.0),
        }
    }

    fn of_obstacle(&RoundObstacle { feet, radius }: &RoundObstacle) -> Self {
        Self {
            motion: Vec4::new(feet.x, feet.z, 0.0, 0.0),
            bulk: Vec4::new(feet.y, radius, FIXED, 0.0),
        }
    }

    #[inline]
    pub fn place(&self) -> Vec2 {
        self.motion.xy()
    }

    #[inline]
    pub fn radius(&self) -> f32 {
        self.bulk.y
    }
}

/// One horde, as the grid takes it in.
pub(super) struct Kind<'a> {
    pub members: &'a [HordeMember],
    pub radius: f32,
}

/// The cells wrap round, so their number follows the members and not the level. An *entry* is a place in the
/// grid's order, and a *source* is a member's number among those of all the hordes.
#[derive(Default)]
pub(super) struct Grid {
    cells_per_metre: f32,
    row: u32,
    mask: u32,
    /// A member with a greater radius than this is too large for the cells. Those round it are told of it one by one.
    usual_radius: f32,
    largest_radius: f32,
    /// Where each cell's entries start, and lastly their number.
    starts: Vec<u32>,
    sources: Vec<u32>,
    entries: Vec<u32>,
    /// The members by their entries, followed by the obstacles.
    pub bodies: Vec<Body>,
    /// The X and Z of each entry, with room to read eight at a time. They are infinite for large and absent members.
    coordinates: [Vec<f32>; 2],
    /// For each entry, the two nearest obstacles or large members in reach, nearest first, or `NONE`. A member that
    /// knew of only one would be pushed to and fro between two for ever.
    nearest_large: Vec<[u32; 2]>,
}

/// The greatest radius of all but a few of the members.
fn usual_radius_of(kinds: &[Kind], count: usize) -> f32 {
    let leaves_few = |radius: &f32| {
        let larger =
            kinds.iter().filter(|kind| kind.radius > *radius).map(|kind| kind.members.len());
        larger.sum::<usize>() as f32 <= MAX_LARGE_SHARE * count as f32
    };
    kinds.iter().map(|kind| kind.radius).filter(leaves_few).fold(f32::MAX, f32::min)
}

impl Grid {
    #[inline]
    fn cell_at(&self, point: Vec2) -> IVec2 {
        // The offset makes truncation round down. Unlike `floor`, that is one instruction on any processor.
        ((point * self.cells_per_metre).as_dvec2() + 1e9).as_ivec2()
    }

    #[inline]
    fn number(&self, cell: IVec2) -> u32 {
        (cell.y as u32).wrapping_mul(self.row).wrapping_add(cell.x as u32) & self.mask
    }

    /// `height` is how tall the members are, which decides what obstacles they meet.
    pub fn rebuild(&mut self, kinds: &[Kind], obstacles: &[RoundObstacle], height: f32) {
        let count = kinds.iter().map(|kind| kind.members.len()).sum();
        let size = usize::next_power_of_two(count + count / 2).max(64);
        self.usual_radius = usual_radius_of(kinds, count);
        self.largest_radius = kinds.iter().map(|kind| kind.radius).fold(0.0, f32::max);
        self.cells_per_metre = (SPACING.reach * self.usual_radius).recip();
        self.row = size.isqrt() as u32 | 1;
        self.mask = size as u32 - 1;
        self.count_cells(kinds);

        self.sources.resize(count, 0);
        self.bodies.resize(count, Body::default());
        self.coordinates.iter_mut().for_each(|axis| axis.resize(count + 8, 0.0));
        let [xs, zs] = &mut self.coordinates;
        let mut large = Vec::new();
        let mut source = count;
        for kind in kinds.iter().rev() {
            let is_large = kind.radius > self.usual_radius;
            for member in kind.members.iter().rev() {
                source -= 1;
                let start = &mut self.starts[self.entries[source] as usize];
                *start -= 1;
                let entry = *start as usize;
                self.entries[source] = *start;
                self.sources[entry] = source as u32;
                self.bodies[entry] = Body::of(member, kind.radius);
                let is_listed = member.is_in_the_way() & !is_large;
                xs[entry] = if is_listed { member.position.x } else { f32::INFINITY };
                zs[entry] = member.position.z;
                if is_large && member.is_in_the_way() {
                    large.push(entry);
                }
            }
        }
        self.bodies.extend(obstacles.iter().map(Body::of_obstacle));
        self.nearest_large.clear();
        self.nearest_large.resize(count, [NONE; 2]);
        for entry in large.into_iter().chain(count..self.bodies.len()) {
            self.announce(entry, height);
        }
    }

    /// Leaves each member's cell in `entries`, and where each cell ends in `starts`.
    fn count_cells(&mut self, kinds: &[Kind]) {
        let mut cells = std::mem::take(&mut self.entries);
        cells.clear();
        for kind in kinds {
            cells.extend(
                kind.members.iter().map(|member| self.number(self.cell_at(member.position.xz()))),
            );
        }
        self.starts.clear();
        self.starts.resize(self.mask as usize + 2, 0);
        cells.iter().for_each(|&cell| self.starts[cell as usize] += 1);
        let mut sum = 0;
        for end in &mut self.starts {
            sum += *end;
            *end = sum;
        }
        self.entries = cells;
    }

    /// Tells the members round an obstacle or a large member of it, unless they know of two that are nearer.
    fn announce(&mut self, entry: usize, height: f32) {
        let mut nearest = std::mem::take(&mut self.nearest_large);
        let own = self.bodies[entry];
        let is_obstacle = entry >= self.sources.len();
        let widest = if is_obstacle { self.largest_radius } else { self.usual_radius };
        self.for_each_near(own.place(), own.radius() + (SPACING.reach - 1.0) * widest, |other| {
            let body = &self.bodies[other];
            let gap_to = |large: &Body| large.place().distance(body.place()) - large.radius();
            let is_nearer_than = |known: u32| {
                let known = self.bodies.get(known as usize);
                gap_to(&own) < known.map_or((SPACING.reach - 1.0) * body.radius(), gap_to)
            };
            let [first, second] = nearest[other];
            if is_nearer_than(second)
                && body.radius() <= widest
                && (-height / 2.0..height).contains(&(own.bulk.x - body.bulk.x))
            {
                nearest[other] = if is_nearer_than(first) {
                    [entry as u32, first]
                } else {
                    [first, entry as u32]
                };
            }
        });
        self.nearest_large = nearest;
    }

    /// The two nearest obstacles or large members in reach, of which the second may be `Body::NOBODY`.
    #[inline]
    pub fn nearest_large(&self, entry: usize) -> Option<[&Body; 2]> {
        let [first, second] =
            self.nearest_large[entry].map(|large| self.bodies.get(large as usize));
        Some([first?, second.unwrap_or(&Body::NOBODY)])
    }

    /// The entries of some cells in a row. The second range is empty unless the row wraps round.
    #[inline]
    fn run(&self, first: IVec2, cells: u32) -> [Range<usize>; 2] {
        let first = self.number(first);
        let start = |cell: u32| self.starts[cell as usize] as usize;
        let end = (first + cells).min(self.mask + 1);
        [start(first)..start(end), 0..start(first + cells - end)]
    }

    /// Visits the entries of those who may be in a member's reach, seen from above, but for its `nearest_large`.
    #[inline]
    pub fn for_each_neighbour(&self, entry: usize, mut visit: impl FnMut(usize)) {
        let point = self.bodies[entry].place();
        if self.bodies[entry].radius() > self.usual_radius {
            return self.for_each_neighbour_of_large(entry, &mut visit);
        }
        let [xs, zs] = &self.coordinates;
        let reach = Vec4::splat(self.cells_per_metre.powi(-2));
        let near_from = |first: usize| {
            let x = Vec4::from_slice(&xs[first..]) - point.x;
            let z = Vec4::from_slice(&zs[first..]) - point.y;
            u64::from((x * x + z * z).cmplt(reach).bitmask())
        };
        // Each candidate of the three rows gets one bit, so that the branch predictor has only a single loop to guess at.
        let cell = self.cell_at(point);
        let mut firsts = [0; 4];
        let mut found = 0;
        for (row, first) in firsts.iter_mut().enumerate().take(3) {
            let [mut run, wrapped] = self.run(cell.wrapping_add(IVec2::new(-1, row as i32 - 1)), 3);
            wrapped
                .take(MAX_CANDIDATES)
                .filter(|&other| other != entry && near_from(other) & 1 == 1)
                .for_each(&mut visit);
            let mut near = near_from(run.start) | near_from(run.start + 4) << 4;
            if run.len() > 8 {
                run.start = entry
                    .saturating_sub(MAX_CANDIDATES / 2)
                    .min(run.end.saturating_sub(MAX_CANDIDATES))
                    .max(run.start);
                run.end = run.end.min(run.start + MAX_CANDIDATES);
                near = run
                    .clone()
                    .step_by(4)
                    .fold(0, |near, at| near | near_from(at) << (at - run.start));
            }
            let own = 1u64 << entry.wrapping_sub(run.start).min(63);
            found |= (near & !own & ((1 << run.len()) - 1)) << (row * MAX_CANDIDATES);
            *first = run.start.wrapping_sub(row * MAX_CANDIDATES);
        }
        while found != 0 {
            let bit = found.trailing_zeros() as usize;
            visit(firsts[bit / MAX_CANDIDATES].wrapping_add(bit));
            found &= found - 1;
        }
    }

    #[inline(never)]
    fn for_each_neighbour_of_large(&self, entry: usize, visit: &mut dyn FnMut(usize)) {
        let own = &self.bodies[entry];
        let reach = (SPACING.reach - 1.0) * own.radius();
        self.for_each_near(own.place(), reach + self.largest_radius, |other| {
            let body = &self.bodies[other];
            // A small one has to give way, so the large one heeds it only if it rests, and then only by touch.
            let is_shoved = body.bulk.z != FIXED && body.radius() <= self.usual_radius;
            let counts = body.bulk.z != ABSENT && !(is_shoved && body.bulk.z == WALKING);
            let margin = if is_shoved {
                0.0
            } else {
                (SPACING.reach - 2.0) * own.radius().min(body.radius())
            };
            if counts
                && other != entry
                && own.place().distance(body.place()) < own.radius() + body.radius() + margin
            {
                visit(other);
            }
        });
    }

    /// Visits, once each, the entries that are within `reach` of a point, and some others.
    #[inline]
    fn for_each_near(&self, point: Vec2, reach: f32, mut visit: impl FnMut(usize)) {
        let low = self.cell_at(point - reach);
        let high = self.cell_at(point + reach);
        let size = high.saturating_sub(low).saturating_add(IVec2::ONE).as_uvec2();
        if size.max_element() >= self.row.saturating_sub(2) {
            return (0..self.sources.len()).for_each(visit);
        }
        for row in low.y..=high.y {
            let [run, wrapped] = self.run(low.with_y(row), size.x);
            run.chain(wrapped).for_each(&mut visit);
        }
    }
}

/// One horde's part of a grid.
#[derive(Default)]
pub(super) struct GridShare {
    pub all: Arc<Grid>,
    /// The sources of the horde's members.
    pub sources: Range<usize>,
}

impl GridShare {
    /// How many of the horde's members are in the grid. They are the first in its list.
    pub fn len(&self) -> usize {
        self.sources.len()
    }

    /// Keeps the grid only for its memory.
    pub fn emptied(self) -> Self {
        Self { sources: 0..0, ..self }
    }

    #[inline]
    pub fn entry_of(&self, index: usize) -> usize {
        self.all.entries[self.sources.start + index] as usize
    }

    #[inline]
    fn index_at(&self, entry: usize) -> Option<usize> {
        Some((self.all.sources[entry] as usize).wrapping_sub(self.sources.start))
            .filter(|&index| index < self.len())
    }

    /// The indices of the members, in the grid's order.
    pub fn members(&self) -> impl Iterator<Item = usize> {
        (0..self.all.sources.len()).filter_map(|entry| self.index_at(entry))
    }

    /// Visits the index of each member that was within `reach` of a point when the grid was made, seen from above.
    pub fn for_each_near(&self, point: Vec3, reach: f32, mut visit: impl FnMut(usize)) {
        self.all.for_each_near(point.xz(), reach, |entry| {
            if self.all.bodies[entry].place().distance_squared(point.xz()) <= reach * reach
                && let Some(index) = self.index_at(entry)
            {
                visit(index);
            }
        });
    }
}
