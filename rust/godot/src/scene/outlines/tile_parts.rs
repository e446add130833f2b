//! Reads what one tile of a TileSet is made of.

use super::flat_shapes::{Rings, ring_of};
use super::region::floor_of;
use crate::class::Warnings;
use crate::scene::tile_id::{TileId, tile_data_of};
use godot::classes::tile_set::{TileOffsetAxis, TileShape};
use godot::classes::{TileMapLayer, TileSet};
use godot::prelude::*;
use prowl_core::collision::{Cover, Paint};
use prowl_core::glam::Vec2;

/// The tile data that maps have asked for besides walls.
#[derive(Default)]
pub(super) struct Markings {
    /// Whether painted navigation and navigation regions are wanted.
    pub floors: bool,
    /// The names of the custom data layers that are wanted.
    paints: Vec<StringName>,
}

impl Markings {
    /// Adds what one map wants, and returns whether any of that is new.
    pub fn include(&mut self, floors: bool, paint: &StringName) -> bool {
        let is_new_paint = !paint.is_empty() && !self.paints.contains(paint);
        if is_new_paint {
            self.paints.push(paint.clone());
        }
        let are_floors_new = floors && !self.floors;
        self.floors |= floors;
        is_new_paint || are_floors_new
    }
}

/// A tile's walls, floor or paint, as outlines round the middle of its cell.
#[derive(PartialEq)]
pub(super) struct TilePart {
    pub layers: u32,
    pub cover: Cover,
    pub is_one_way: bool,
    pub rings: Rings,
}

/// Reads those parts of a layer's tiles that are wanted.
#[derive(Default, PartialEq)]
pub(super) struct TileSetReader {
    /// The set's physics layers, each with its collision layers.
    walls: Vec<(i32, u32)>,
    floor_count: i32,
    paints: Vec<StringName>,
    rank: u32,
    /// The outline of one cell, round its middle.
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

impl TileSetReader {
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

    pub fn parts_of(&self, set: &TileSet, tile: TileId, warnings: &Warnings) -> Vec<TilePart> {
        let Some(data) = tile_data_of(set, tile) else { return Vec::new() };
        let kinds = self.walls.iter().flat_map(|&wall| [(wall, false), (wall, true)]);
        let walls = kinds.map(|((layer, layers), is_one_way)| {
            let ring = |index| ring_of(data.get_collision_polygon_points(layer, index).as_slice());
            let is_of_kind =
                |&index: &i32| data.is_collision_polygon_one_way(layer, index) == is_one_way;
            let rings = (0..data.get_collision_polygons_count(layer)).filter(is_of_kind).map(ring);
            let rings = rings.filter(|ring| ring.len() > 2).collect();
            TilePart { layers, cover: Cover::Wall, is_one_way, rings }
        });
        let floors = (0..self.floor_count)
            .filter_map(|layer| {
                data.clone().call("get_navigation_polygon", vslice![layer]).try_to().ok()
            })
            .map(|polygon| {
                let (cover, rings) = floor_of(&polygon);
                TilePart { layers: u32::MAX, cover, is_one_way: false, rings }
            });
        let mut parts = Vec::from_iter(walls.chain(floors).filter(|part| !part.rings.is_empty()));
        let corners = parts.iter_mut().flat_map(|part| part.rings.iter_mut().flatten());
        corners.for_each(|corner| *corner = tile.turn(*corner));
        for name in &self.paints {
            let paint = self.paint(name, &data.get_custom_data(&name.to_string()), warnings);
            let part = |paint| TilePart {
                layers: u32::MAX,
                cover: Cover::Paint(paint),
                is_one_way: false,
                rings: vec![self.cell.clone()],
            };
            parts.extend(paint.map(part));
        }
        parts
    }

    /// Turns a tile's custom data into paint. A value that has been left unset paints nothing.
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
