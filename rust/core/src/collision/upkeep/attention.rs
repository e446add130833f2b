//! Tells which of the places where something looks or walks are due to be checked. It is a spatial hash
//! with a timer in each cell.

use super::AUDIT_PERIOD;
use super::audit_schedule::revisit_time;
use crate::base::{OrderedMap, cells_between};
use crate::collision::{Aabb, BoundingVolume};
use glam::{IVec3, Vec3};

/// The edge of a cell, in metres.
const CELL_SIZE: f32 = 32.0;
/// The grid is shifted by this many metres from round coordinates, where levels put their floors.
const GRID_OFFSET: f32 = CELL_SIZE / 4.0;
/// A region of more cells than this is not noted, and is left to the steady round of audits.
const MAX_CELLS: f32 = 8192.0;

#[derive(Default)]
pub struct Attention {
    /// The time in seconds at which each cell is next due.
    due_times: OrderedMap<IVec3, f64>,
    now: f64,
}

fn bounds_of(cell: IVec3) -> Aabb {
    let corner = cell.as_vec3() * CELL_SIZE - GRID_OFFSET;
    Aabb::new(corner, corner + Vec3::splat(CELL_SIZE))
}

impl Attention {
    pub fn advance(&mut self, delta: f64) {
        let period = |time: f64| (time / AUDIT_PERIOD) as u64;
        if period(self.now) != period(self.now + delta) {
            self.due_times.retain(|_, due| *due > self.now);
        }
        self.now += delta;
    }

    /// Whether any part of a region has been noted lately.
    pub fn covers(&self, region: &Aabb) -> bool {
        self.due_times.keys().any(|&cell| bounds_of(cell).intersects(region))
    }

    /// Notes that a region matters, and gives `check` the box of each part of it that is due.
    pub fn note(&mut self, region: &Aabb, mut check: impl FnMut(Aabb)) {
        let [low, high] =
            [region.mins, region.maxs].map(|corner| ((corner + GRID_OFFSET) / CELL_SIZE).floor());
        if !(0.0..=MAX_CELLS).contains(&(high - low + 1.0).element_product()) {
            return;
        }
        for cell in cells_between(low.as_ivec3(), high.as_ivec3()) {
            let due = self.due_times.entry(cell).or_insert(0.0);
            if *due <= self.now {
                *due = self.now + revisit_time(cell);
                check(bounds_of(cell));
            }
        }
    }
}
