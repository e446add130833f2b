//! How loud a noise is, and who is near enough to ask.

use crate::NodeId;
use crate::rays::{Filter, RayCaster, trim};
use glam::Vec3;
use rustc_hash::FxHashMap;

const MAX_WALLS: i32 = 16;

/// From 1 at the source to 0 at the radius.
pub fn loudness(distance: f32, radius: f32) -> f32 {
    if radius > 0.0 { (1.0 - distance / radius).max(0.0) } else { 0.0 }
}

/// The surfaces between two points that face `from`. `margin` is a length too small to matter.
pub fn walls_between(
    mut from: Vec3,
    to: Vec3,
    margin: f32,
    filter: Filter,
    rays: &mut impl RayCaster,
) -> i32 {
    let mut next_wall = || {
        let (start, end) = trim(from, to, margin)?;
        from = rays.cast(start, end, filter)?.position.move_towards(to, margin);
        Some(())
    };
    (0..MAX_WALLS).map_while(|_| next_wall()).count() as i32
}

/// Listeners by place. They report their own moves, so a noise looks only at those round it.
pub struct ListenerGrid {
    cell_size: f32,
    cells: FxHashMap<[i32; 2], Vec<NodeId>>,
    homes: FxHashMap<NodeId, [i32; 2]>,
}

impl ListenerGrid {
    pub fn new(cell_size: f32) -> Self {
        Self { cell_size, cells: FxHashMap::default(), homes: FxHashMap::default() }
    }

    fn cell_of(&self, point: Vec3) -> [i32; 2] {
        [point.x, point.z].map(|part| (part / self.cell_size).floor() as i32)
    }

    /// `None` removes it.
    pub fn place(&mut self, listener: NodeId, position: Option<Vec3>) {
        let cell = position.map(|position| self.cell_of(position));
        if self.homes.get(&listener) == cell.as_ref() {
            return;
        }
        if let Some(old) = self.homes.remove(&listener) {
            let others = self.cells.entry(old).or_default();
            others.retain(|&other| other != listener);
            if others.is_empty() {
                self.cells.remove(&old);
            }
        }
        if let Some(cell) = cell {
            self.homes.insert(listener, cell);
            self.cells.entry(cell).or_default().push(listener);
        }
    }

    /// At least those within `radius`, in a fixed order.
    pub fn near(&self, center: Vec3, radius: f32) -> Vec<NodeId> {
        let (low, high) = (self.cell_of(center - radius), self.cell_of(center + radius));
        let mut near: Vec<_> =
            if (2.0 * radius / self.cell_size + 1.0).powi(2) > self.cells.len() as f32 {
                self.cells.values().flatten().copied().collect()
            } else {
                (low[0]..=high[0])
                    .flat_map(|x| (low[1]..=high[1]).filter_map(move |z| self.cells.get(&[x, z])))
                    .flatten()
                    .copied()
                    .collect()
            };
        near.sort_unstable();
        near
    }
}
