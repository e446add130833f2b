//! Finds the cells of a `TileMapLayer` that have been edited, of which it gives no notice. It diffs the
//! layer's packed data against a snapshot.

use crate::scene::tile_id::TileId;
use godot::classes::TileMapLayer;
use godot::prelude::*;

/// The cells per tick that comparing a layer may cost on average, while nothing suggests an edit.
const QUIET_RATE: usize = 4096;
/// The cells per tick that comparing a layer may cost on average, after a sign of an edit.
const HURRIED_RATE: usize = 40_000;
/// The bytes of the version number with which a layer's data begins.
const HEADER: usize = 2;
/// One cell in a layer's data: six 16-bit numbers, which are its x, its y and its `TileId`.
type CellRecord = [u8; 12];

#[derive(Default)]
pub(super) struct CellSnapshot {
    data: PackedByteArray,
    /// The ticks since the last comparison.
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
    /// Advances by one tick, and returns whether a comparison is due.
    /// `suspects_edit` says that some layer may have been edited since the last.
    pub fn is_due(&mut self, suspects_edit: bool) -> bool {
        self.ticks += 1;
        self.suspects_edit |= suspects_edit;
        let rate = if self.suspects_edit { HURRIED_RATE } else { QUIET_RATE };
        self.ticks * rate >= records(&self.data).len()
    }

    /// Returns each cell that has changed, with the tile that it has now. Apply them in this order.
    pub fn take_edits(&mut self, layer: &TileMapLayer) -> Vec<(Vector2i, Option<TileId>)> {
        let data = layer.get_tile_map_data_as_array();
        let before = std::mem::replace(self, Self { data, ticks: 0, suspects_edit: false }).data;
        let mut now = records(&self.data);
        let mut erased = Vec::new();
        let mut painted = Vec::new();
        if records(&before) == now {
            return erased;
        }
        // The layer keeps its cells in the order in which they were added.
        for old in records(&before) {
            match now.split_first() {
                Some((new, rest)) if new[..4] == old[..4] => {
                    if new != old {
                        painted.push(read(new));
                    }
                    now = rest;
                }
                _ => erased.push((read(old).0, None)),
            }
        }
        erased.into_iter().chain(painted).chain(now.iter().map(read)).collect()
    }
}
