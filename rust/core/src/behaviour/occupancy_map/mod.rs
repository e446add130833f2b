//! An occupancy map: the odds of where a lost target is. Lengths are metres.
//!
//! A Dijkstra flood from the last known position lays cells over the floor that the target can reach.
//! A cell has no odds until the target could have run there, and loses them when a searcher sees it
//! empty. Each searcher goes where the most is left for the least walking, away from the others.
//! Nothing here knows where the target really is.
//!
//! The settings' lengths and speeds are for searchers of a person's size, and are multiplied by their `scale`.

mod cells;
mod picking;
mod spreading;
mod territory;
mod tuning;

pub(crate) use cells::{Cell, Cells};
pub(super) use picking::Searcher;

use crate::base::{NodeId, OrderedMap};
use crate::perception::sight::{Cone, Eye};
use crate::tactics::QueryContext;
use glam::{Vec3, Vec3Swizzles};
use std::f32::consts::TAU;
use tuning::OCCUPANCY;

/// What one of a guard's detectors covers, in metres.
#[derive(Clone, Copy)]
pub struct FieldOfView {
    pub eye: Eye,
    pub cone: Cone,
}

/// Where a searcher is to go next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SearchGoal {
    pub place: Vec3,
    /// The hiding spot to open there.
    pub spot: Option<NodeId>,
}

#[derive(Clone, Debug, Default)]
pub struct OccupancyMap {
    pub(crate) id: u32,
    pub(crate) origin: Vec3,
    /// Seconds since the target was at the origin.
    pub(crate) age: f32,
    /// Seconds since a guard last worked on this map.
    pub(crate) unused_for: f32,
    pub(crate) cells: Cells,
    /// The goal of each searcher.
    pub(crate) claims: OrderedMap<NodeId, Vec3>,
}

impl OccupancyMap {
    /// The places of open floor that the target can have reached in `time` and that nobody has seen, likeliest first.
    pub(super) fn unseen_places(&self, time: f32) -> Vec<Vec3> {
        let is_unseen =
            |cell: &&Cell| cell.spot.is_none() && cell.cleared_at.is_none() && cell.delay <= time;
        let mut cells = Vec::from_iter(self.cells.iter().filter(is_unseen));
        cells.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        cells.iter().map(|cell| cell.place).collect()
    }

    /// Clears those of a few cells that `is_seen`. Returns the cell at which the next call should start.
    pub(super) fn clear_some(
        &mut self,
        first: usize,
        count: usize,
        is_seen: impl Fn(Vec3) -> bool,
    ) -> usize {
        let age = self.age;
        let is_open = |(_, cell): &(usize, &mut Cell)| {
            cell.spot.is_none() && cell.cleared_at.is_none() && cell.delay <= age
        };
        let mut next = 0;
        for (index, cell) in
            self.cells.iter_mut().enumerate().skip(first).filter(is_open).take(count)
        {
            if is_seen(cell.place) {
                cell.cleared_at = Some(age);
            }
            next = index + 1;
        }
        next
    }

    /// Each place, and its odds as a share of the highest.
    pub fn odds(&self) -> impl Iterator<Item = (Vec3, f32)> {
        let highest = self.cells.iter().map(|cell| cell.odds(self.age)).fold(1e-9, f32::max);
        self.cells.iter().map(move |cell| (cell.place, cell.odds(self.age) / highest))
    }

    /// Clears what is in view. Returns the direction, outside the view, in which most could be seen.
    /// Each `look_count` starts its rays at another cell.
    pub(super) fn look(
        &mut self,
        FieldOfView { eye, cone }: FieldOfView,
        context: QueryContext,
        look_count: u32,
    ) -> Option<Vec3> {
        const SECTORS: usize = 12;
        let age = self.age;
        let range = cone.range * OCCUPANCY.sure_range;
        let underfoot = OCCUPANCY.spacing / 2.0 * context.graph.thinking_scale();
        let is_open = |cell: &&mut Cell| cell.spot.is_none() && cell.odds(age) > cell.weight * 1e-3;
        let mut near = Vec::from_iter(self.cells.within(eye.position, range).filter(is_open));
        let stride = near.len().div_ceil(OCCUPANCY.rays_per_look).max(1);
        let mut unseen = [(0.0, Vec3::ZERO); SECTORS];
        for cell in near.iter_mut().skip(look_count as usize % stride).step_by(stride) {
            let point = context.on_figure(cell.place, OCCUPANCY.crouch_height);
            let offset = cell.place - eye.position;
            if !context.is_clear(eye.position, point) {
                continue;
            }
            if cone.contains(&eye, point, false) || offset.xz().length() < underfoot {
                cell.cleared_at = Some(age);
            } else {
                let sector = (offset.xz().to_angle() / TAU + 0.5) * SECTORS as f32;
                let (mass, sum) = &mut unseen[sector as usize % SECTORS];
                *mass += cell.odds(age);
                *sum += offset * cell.odds(age);
            }
        }
        let (_, sum) = unseen.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        sum.with_y(0.0).try_normalize()
    }

    /// Whether a place that was picked has been seen since.
    pub(super) fn is_cleared(&mut self, place: Vec3) -> bool {
        // A saved cell's place is rounded.
        self.cells.within(place, 0.015).all(|cell| cell.was_just_seen(self.age))
    }

    /// Clears a goal that a guard has come to or cannot get to.
    pub(super) fn cross_off(&mut self, SearchGoal { place, spot }: SearchGoal, scale: f32) {
        for cell in self.cells.iter_mut() {
            let is_open_floor = cell.spot.is_none() && cell.place.distance(place) < 0.6 * scale;
            if is_open_floor || cell.spot.is_some() && cell.spot == spot {
                cell.cleared_at = Some(self.age);
                cell.delay = 0.0;
            }
        }
    }

    pub(super) fn release(&mut self, guard: NodeId) {
        self.claims.shift_remove(&guard);
    }

    pub(in crate::behaviour) fn shift(&mut self, by: Vec3) {
        self.origin += by;
        self.cells.shift(by);
        self.claims.values_mut().for_each(|claim| *claim += by);
    }
}
