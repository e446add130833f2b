//! Names a tile of a TileSet, and finds its data.

use godot::classes::{TileData, TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use prowl_core::glam::Vec2;

/// A tile's source, its x and y in the atlas, and its alternative with the flip and transpose bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TileId(pub [u16; 4]);

impl TileId {
    // The engine's flags for a flipped or transposed tile, in the high bits of its alternative.
    const FLIP_H: u16 = 1 << 12;
    const FLIP_V: u16 = 1 << 13;
    const TRANSPOSE: u16 = 1 << 14;

    pub fn at(layer: &TileMapLayer, cell: Vector2i) -> Option<Self> {
        let source = u16::try_from(layer.get_cell_source_id(cell)).ok()?;
        let place = layer.get_cell_atlas_coords(cell);
        let alternative = layer.get_cell_alternative_tile(cell);
        Some(Self([source, place.x as u16, place.y as u16, alternative as u16]))
    }

    fn flipped(self, point: Vec2) -> Vec2 {
        point
            * Vec2::from(
                [Self::FLIP_H, Self::FLIP_V]
                    .map(|bit| if self.0[3] & bit == 0 { 1.0 } else { -1.0 }),
            )
    }

    fn transposed(self, point: Vec2) -> Vec2 {
        if self.0[3] & Self::TRANSPOSE == 0 { point } else { Vec2::new(point.y, point.x) }
    }

    /// Maps a point from the tile as it is in the atlas to the tile as it is placed in the layer.
    pub fn turn(self, point: Vec2) -> Vec2 {
        self.flipped(self.transposed(point))
    }

    /// Maps a point from the tile as it is placed to the tile as it is in the atlas.
    pub fn turn_back(self, point: Vec2) -> Vec2 {
        self.transposed(self.flipped(point))
    }
}

/// Returns a tile's data, or `None` for a scene tile and for a tile that the set lacks.
pub fn tile_data_of(
    set: &TileSet,
    TileId([source, x, y, alternative]): TileId,
) -> Option<Gd<TileData>> {
    let source = i32::from(source);
    let place = Vector2i::new(x.into(), y.into());
    if !set.has_source(source) {
        return None;
    }
    let atlas = set.get_source(source)?.try_cast::<TileSetAtlasSource>().ok()?;
    let alternative = i32::from(alternative & (TileId::FLIP_H - 1));
    if !atlas.has_tile(place) || !atlas.has_alternative_tile(place, alternative) {
        return None;
    }
    atlas.get_tile_data(place, alternative)
}
