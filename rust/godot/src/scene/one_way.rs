//! Tells which 2D shapes are one-way platforms, and which way they face.

use super::tile_id::{TileId, tile_data_of};
use crate::class::node_from;
use crate::ffi::cached_name;
use godot::classes::{CollisionObject2D, Geometry2D, TileMapLayer};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::Vec2;

/// How much of what a ray has hit is known to be a one-way platform.
pub enum OneWay {
    Shape,
    Body,
}

/// The shape that a ray has hit, as the engine reports it.
pub struct ShapeHit {
    pub collider: NodeId,
    pub body: Rid,
    /// The shape's index in its body.
    pub shape: i32,
    /// A global point inside the shape.
    pub inside: Vector2,
}

/// Tells whether a ray with this `mask` has hit something one-way. Returns `None` for a solid shape.
pub fn one_way_extent(hit: &ShapeHit, mask: u32) -> Option<OneWay> {
    let Some(body) = node_from::<CollisionObject2D>(hit.collider) else {
        return is_one_way_at(&*layer_of(hit)?, hit.inside, mask)?.then_some(OneWay::Shape);
    };
    let is_one_way = |owner: u32| body.is_shape_owner_one_way_collision_enabled(owner);
    let owners = body.get_shape_owners();
    let counts =
        owners.as_slice().iter().map(|&owner| body.shape_owner_get_shape_count(owner as u32));
    // Physics on its own thread can still report a shape that the node has just lost.
    if hit.shape >= counts.sum() || !is_one_way(body.shape_find_owner(hit.shape)) {
        return None;
    }
    let is_whole = owners.as_slice().iter().all(|&owner| is_one_way(owner as u32));
    Some(if is_whole { OneWay::Body } else { OneWay::Shape })
}

/// Whether the tile polygons that contain a global point are all one-way. Only those on the layers
/// of `mask` count. Returns `None` if no polygon contains the point.
fn is_one_way_at(layer: &TileMapLayer, point: Vector2, mask: u32) -> Option<bool> {
    let set = layer.get_tile_set()?;
    let point = layer.to_local(point);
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

/// Finds the layer that was hit. The old `TileMap` node is the collider of all its tiles,
/// and keeps its layers as internal children.
fn layer_of(hit: &ShapeHit) -> Option<Gd<TileMapLayer>> {
    let node = match node_from::<Node>(hit.collider)?.try_cast::<TileMapLayer>() {
        Ok(layer) => return Some(layer),
        Err(node) => node,
    };
    let children = node.get_children_ex().include_internal(true).done();
    let mut layers =
        children.iter_shared().filter_map(|child| child.try_cast::<TileMapLayer>().ok());
    layers.find(|layer| layer.has_body_rid(hit.body))
}

/// Returns the direction of the motion that a shape owner's shapes stop, in their own space.
/// Returns `None` if they are solid from every side.
pub(super) fn one_way_direction(body: &Gd<CollisionObject2D>, owner: u32) -> Option<Vec2> {
    if !body.is_shape_owner_one_way_collision_enabled(owner) {
        return None;
    }
    // Godot has this getter from 4.7 on. Before that, the direction is always down.
    let getter = cached_name!(c"get_shape_owner_one_way_collision_direction");
    if !body.has_method(getter) {
        return Some(Vec2::Y);
    }
    let direction = body.clone().call(getter, vslice![owner]).try_to::<Vector2>();
    Some(direction.map_or(Vec2::Y, |direction| direction.to_array().into()))
}
