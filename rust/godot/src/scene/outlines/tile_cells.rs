//! Finds the cells of a `TileMapLayer` that have been edited, of which it gives no notice.

use super::tile_id::TileId;
use godot::classes::TileMapLayer;
use godot::prelude::*;

/// Cells that are compared for each tick that passes: while nothing suggests an edit, and after a sign of one.
const QUIET_RATE: usize = 4096;
const HURRIED_RATE: usize = 40_000;
/// The layer's data is a version, and then for each cell six 16-bit numbers.
const HEADER: usize = 2;
type CellRecord = [u8; 12];

#[derive(Default)]
pub(super) struct CellSnapshot {
    data: PackedByteArray,
    /// Since the last comparison.
    ticks: usize,
    suspects_edit: bool,
}

fn records(data: &PackedByteArray) -> &[CellRecord] {
    data.as_slice().get(HEADER..).unwrap_or_default().as_chunks().0
}

fn read(record: &CellRecord) -> (Vector2i, Option<TileId>) {
    let [x, y, tile @ ..] =
        [0, 2, 4, 6, 8, 10].map(|at| u16::from_le_bytes([record[at], record[at + 1]]));
    (
        Vector2i::new((x as i16).into(), (y as i16).into()),
        (tile[0] != u16::MAX).then_some(TileId(tile)),
    )
}

impl CellSnapshot {
    /// Call it once in each tick. `suspects_edit` says that some layer may have been edited since the last.
    pub fn is_due(&mut self, suspects_edit: bool) -> bool {
        (self.ticks, self.suspects_edit) = (self.ticks + 1, self.suspects_edit || suspects_edit);
        self.ticks * if self.suspects_edit { HURRIED_RATE } else { QUIET_RATE }
            >= records(&self.data).len()
    }

    /// Each cell that differs with what it has now, to be applied in this order.
    pub fn take_edits(&mut self, layer: &TileMapLayer) -> Vec<(Vector2i, Option<TileId>)> {
        let data = layer.get_tile_map_data_as_array();
        let before = std::mem::replace(self, Self { data, ticks: 0, suspects_edit: false }).data;
        let (mut now, mut erased, mut painted) = (records(&self.data), Vec::new(), Vec::new());
        if records(&before) == now {
            return erased;
        }
        // The layer keeps its cells in the order in which they were added.
        for old in records(&before) {
            match now.split_first() {
                Some((new, rest)) if new[..4] == old[..4] => {
                    painted.extend((new != old).then(|| read(new)));
                    now = rest;
                }
                _ => erased.push((read(old).0, None)),
            }
        }
        erased.into_iter().chain(painted).chain(now.iter().map(read)).collect()
    }
}
