//! A spatial hash that finds the listeners near a noise.

use crate::base::{NodeId, OrderedMap};
use glam::Vec3;
use rustc_hash::FxHashMap;

/// Listeners by place. They report their own moves, so a noise looks only at those round it.
pub(super) struct ListenerGrid {
    cell_size: f32,
    cells: OrderedMap<[i32; 2], Vec<NodeId>>,
    homes: FxHashMap<NodeId, [i32; 2]>,
}

impl ListenerGrid {
    pub fn new(cell_size: f32) -> Self {
        Self { cell_size, cells: OrderedMap::default(), homes: FxHashMap::default() }
    }

    fn cell_of(&self, point: Vec3) -> [i32; 2] {
        [point.x, point.z].map(|part| (part / self.cell_size).floor() as i32)
    }

    /// Puts a listener at a position, or removes it for `None`.
    pub fn place(&mut self, listener: NodeId, position: Option<Vec3>) {
        let cell = position.map(|position| self.cell_of(position));
        if self.homes.get(&listener) == cell.as_ref() {
            return;
        }
        if let Some(old) = self.homes.remove(&listener) {
            let others = self.cells.entry(old).or_default();
            others.retain(|&other| other != listener);
            if others.is_empty() {
                self.cells.swap_remove(&old);
            }
        }
        if let Some(cell) = cell {
            self.homes.insert(listener, cell);
            self.cells.entry(cell).or_default().push(listener);
        }
    }

    /// The listeners within `radius` and perhaps some more, in a fixed order.
    pub fn near(&self, center: Vec3, radius: f32) -> Vec<NodeId> {
        let low = self.cell_of(center - radius);
        let high = self.cell_of(center + radius);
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
