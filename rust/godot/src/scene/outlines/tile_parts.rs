//! Reads what one tile of a TileSet is made of.

use super::flat_scene::Markings;
use super::flat_shapes::{Rings, ring_of};
use super::region::floor_of;
use crate::class::Warnings;
use godot::classes::tile_set::{TileOffsetAxis, TileShape};
use godot::classes::{Geometry2D, TileData, TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use prowl_core::collision::{Cover, Paint};
use prowl_core::glam::Vec2;

/// Its source, its place in the atlas, and its alternative with the bits that turn it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TileId(pub [u16; 4]);

impl TileId {
    const FLIP_H: u16 = 1 << 12;
    const FLIP_V: u16 = 1 << 13;
    const TRANSPOSE: u16 = 1 << 14;

    pub fn at(layer: &TileMapLayer, cell: Vector2i) -> Option<Self> {
        let source = u16::try_from(layer.get_cell_source_id(cell)).ok()?;
        let (place, alternative) =
            (layer.get_cell_atlas_coords(cell), layer.get_cell_alternative_tile(cell));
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

    /// From the tile as it was drawn to the tile as it lies.
    fn turn(self, point: Vec2) -> Vec2 {
        self.flipped(self.transposed(point))
    }

    pub fn turn_back(self, point: Vec2) -> Vec2 {
        self.transposed(self.flipped(point))
    }
}

/// `None` for a scene, and for a tile that the set lacks.
pub fn tile_data_of(
    set: &TileSet,
    TileId([source, x, y, alternative]): TileId,
) -> Option<Gd<TileData>> {
    let (source, place) = (i32::from(source), Vector2i::new(x.into(), y.into()));
    let atlas = set
        .has_source(source)
        .then(|| set.get_source(source))??
        .try_cast::<TileSetAtlasSource>()
        .ok()?;
    let alternative = i32::from(alternative & (TileId::FLIP_H - 1));
    (atlas.has_tile(place) && atlas.has_alternative_tile(place, alternative))
        .then(|| atlas.get_tile_data(place, alternative))?
}

/// Whether the polygon of a layer's tile that holds a global point is one-way. Only those on the layers of `mask` count.
pub(super) fn is_one_way_at(layer: &TileMapLayer, point: Vector2, mask: u32) -> Option<bool> {
    let (set, point) = (layer.get_tile_set()?, layer.to_local(point));
    let cell = layer.local_to_map(point);
    let tile = TileId::at(layer, cell)?;
    let within = tile.turn_back((point - layer.map_to_local(cell)).to_array().into());
    let data = tile_data_of(&set, tile)?;
    let is_met = |&layer: &i32| set.get_physics_layer_collision_layer(layer) & mask != 0;
    let polygons = (0..set.get_physics_layers_count()).filter(is_met).flat_map(|layer| {
        (0..data.get_collision_polygons_count(layer)).map(move |index| (layer, index))
    });
    let mut around = polygons
        .filter(|&(layer, index)| {
            let ring = data.get_collision_polygon_points(layer, index);
            Geometry2D::singleton().is_point_in_polygon(Vector2::new(within.x, within.y), &ring)
        })
        .peekable();
    around.peek()?;
    Some(around.all(|(layer, index)| data.is_collision_polygon_one_way(layer, index)))
}

/// Outlines round the middle of a cell.
#[derive(PartialEq)]
pub(super) struct Part {
    pub layers: u32,
    pub cover: Cover,
    pub is_one_way: bool,
    pub rings: Rings,
}

/// What is read of a layer's tiles.
#[derive(Default, PartialEq)]
pub(super) struct Recipe {
    /// The set's physics layers, each with its collision layers.
    walls: Vec<(i32, u32)>,
    floor_count: i32,
    paints: Vec<StringName>,
    rank: u32,
    cell: Vec<Vec2>,
}

fn cell_outline(set: &TileSet) -> Vec<Vec2> {
    let shoulder = match set.get_tile_shape() {
        TileShape::ISOMETRIC => 0.0,
        TileShape::HEXAGON => 0.25,
        _ => 0.5,
    };
    let half = [(0.5, -shoulder), (0.5, shoulder), (0.0, 0.5)].map(Vec2::from);
    let is_turned = set.get_tile_offset_axis() == TileOffsetAxis::VERTICAL;
    let size = Vec2::from(set.get_tile_size().to_vector2().to_array());
    let place = |at: Vec2| size * if is_turned { Vec2::new(at.y, at.x) } else { at };
    half.into_iter().chain(half.map(|at| -at)).map(place).collect()
}

impl Recipe {
    pub fn of(
        layer: &TileMapLayer,
        set: &TileSet,
        wanted: u32,
        markings: &Markings,
        rank: u32,
    ) -> Self {
        let walls = (0..set.get_physics_layers_count())
            .map(|at| (at, set.get_physics_layer_collision_layer(at)));
        let has_floors = markings.floors && layer.is_navigation_enabled();
        let is_in_set =
            |name: &&StringName| set.get_custom_data_layer_by_name(&name.to_string()) >= 0;
        Self {
            walls: walls
                .filter(|(_, layers)| layers & wanted != 0 && layer.is_collision_enabled())
                .collect(),
            floor_count: if has_floors { set.get_navigation_layers_count() } else { 0 },
            paints: markings.paints.iter().filter(is_in_set).cloned().collect(),
            rank,
            cell: cell_outline(set),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.walls.is_empty() && self.floor_count == 0 && self.paints.is_empty()
    }

    pub fn parts_of(&self, set: &TileSet, tile: TileId, warnings: &Warnings) -> Vec<Part> {
        let Some(data) = tile_data_of(set, tile) else { return Vec::new() };
        let kinds = self.walls.iter().flat_map(|&wall| [(wall, false), (wall, true)]);
        let walls = kinds.map(|((layer, layers), is_one_way)| {
            let ring = |index| ring_of(data.get_collision_polygon_points(layer, index).as_slice());
            let is_of_kind =
                |&index: &i32| data.is_collision_polygon_one_way(layer, index) == is_one_way;
            let rings = (0..data.get_collision_polygons_count(layer)).filter(is_of_kind).map(ring);
            let rings = rings.filter(|ring| ring.len() > 2).collect();
            Part { layers, cover: Cover::Wall, is_one_way, rings }
        });
        let floors = (0..self.floor_count)
            .filter_map(|layer| {
                data.clone().call("get_navigation_polygon", vslice![layer]).try_to().ok()
            })
            .map(|polygon| {
                let (cover, rings) = floor_of(&polygon);
                Part { layers: u32::MAX, cover, is_one_way: false, rings }
            });
        let mut parts = Vec::from_iter(walls.chain(floors).filter(|part| !part.rings.is_empty()));
        let corners = parts.iter_mut().flat_map(|part| part.rings.iter_mut().flatten());
        corners.for_each(|corner| *corner = tile.turn(*corner));
        for name in &self.paints {
            let paint = self.paint(name, &data.get_custom_data(&name.to_string()), warnings);
            let part = |paint| Part {
                layers: u32::MAX,
                cover: Cover::Paint(paint),
                is_one_way: false,
                rings: vec![self.cell.clone()],
            };
            parts.extend(paint.map(part));
        }
        parts
    }

    /// A value that has been left unset paints nothing.
    fn paint(&self, name: &StringName, value: &Variant, warnings: &Warnings) -> Option<Paint> {
        let plain =
            Paint { source: name.hash_u32(), rank: self.rank, kind: "".into(), travel: 1.0 };
        match value.get_type() {
            _ if !value.booleanize() => None,
            VariantType::STRING | VariantType::STRING_NAME => {
                Some(Paint { kind: value.to_string().into(), ..plain })
            }
            VariantType::INT | VariantType::FLOAT
                if value.try_to_relaxed::<f32>().is_ok_and(|cost| cost > 0.0) =>
            {
                Some(Paint { travel: value.try_to_relaxed::<f32>().ok()?.max(0.01), ..plain })
            }
            _ => {
                warnings.once("tile_set", "cost", || {
                    format!("gives a tile {value} in its data layer \"{name}\", which is neither a name nor a cost above 0 and is ignored.")
                });
                None
            }
        }
    }
}
