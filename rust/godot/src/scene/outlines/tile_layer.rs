//! Reads a `TileMapLayer` into the collision cache, in chunks of a few cells.

use super::flat_shapes::{FlatStore, Rings, extent_mark, placement_of};
use super::tile_cells::CellSnapshot;
use super::tile_parts::{Markings, TilePart, TileSetReader};
use crate::class::{Warnings, id_of};
use crate::ffi::Subscription;
use crate::scene::colliders::{CachedBody, owner_for};
use crate::scene::tile_id::TileId;
use crate::scene::{Count, Geometry, Queries, ResourceWatch, TwoD, monitors};
use godot::classes::TileMapLayer;
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap, OrderedSet, on_plane};
use prowl_core::collision::{Aabb, BoundingVolume, Flat, Owner, Shape};
use prowl_core::glam::{Affine3A, Vec2};
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

/// The number of cells along each side of a chunk.
const CHUNK: i32 = 4;
/// An invalidated region concerns a layer if it comes within this many cells of the layer's used cells.
const INVALIDATION_MARGIN: i32 = 2;

#[derive(Default)]
struct TileChunk {
    cells: [Option<TileId>; (CHUNK * CHUNK) as usize],
    /// The chunk has one body for each kind of part.
    bodies: Vec<CachedBody>,
}

pub(super) struct TileLayer {
    node: Gd<TileMapLayer>,
    spatial: Gd<Node2D>,
    /// The paint of a layer with a higher rank covers that of one with a lower rank.
    pub rank: u32,
    set_reader: TileSetReader,
    /// The positions of three cells. They change whenever the set's tile shape, size or layout
    /// does.
    layout: [Vector2; 3],
    tiles: OrderedMap<TileId, Vec<TilePart>>,
    cells: CellSnapshot,
    chunks: OrderedMap<Vector2i, TileChunk>,
    /// A body that marks the corners of the used cells. Its placement is the layer's.
    extent: CachedBody,
    used: Option<Rect2i>,
    is_present: bool,
    /// Whether a property of the layer or of its set has changed since the last tick.
    is_stale: Rc<Cell<bool>>,
    warnings: Warnings,
    set_watch: Option<ResourceWatch>,
    _subscription: Subscription,
}

/// Returns the node that the engine names when a ray hits the layer. For a layer that is internal
/// to the old `TileMap` node, that is the `TileMap`.
fn collider_of(layer: &Gd<TileMapLayer>) -> NodeId {
    let is_holder = |parent: &Gd<Node>| {
        parent.is_class("TileMap")
            && parent.get_children().iter_shared().all(|child| id_of(&child) != id_of(layer))
    };
    layer.get_parent().filter(is_holder).map_or(id_of(layer), |parent| id_of(&parent))
}

fn corners_of(cells: Rect2i) -> [Vector2i; 4] {
    let low = cells.position;
    let high = cells.end();
    [low, Vector2i::new(high.x, low.y), high, Vector2i::new(low.x, high.y)]
}

impl TileLayer {
    pub fn new(node: Gd<TileMapLayer>, rank: u32) -> Self {
        let is_stale = Rc::new(Cell::new(true));
        let flag = is_stale.clone();
        let owner = owner_for(collider_of(&node), Rid::Invalid, true);
        Self {
            _subscription: Subscription::new(&node, "changed", move |_| flag.set(true)),
            warnings: Warnings::new(node.instance_id()),
            spatial: node.clone().upcast(),
            node,
            rank,
            set_reader: TileSetReader::default(),
            layout: [Vector2::ZERO; 3],
            tiles: OrderedMap::default(),
            cells: CellSnapshot::default(),
            chunks: OrderedMap::default(),
            extent: CachedBody::of(Owner { layers: u32::MAX, ..owner }),
            used: None,
            is_present: false,
            is_stale,
            set_watch: None,
        }
    }

    /// Makes the next `tick` compare the layer, its set and its cells.
    pub fn mark_stale(&self) {
        self.is_stale.set(true);
    }

    /// Whether the cells that the layer has now, or had in the last tick, come near a region in metres.
    pub fn may_touch(&self, region: &Aabb) -> bool {
        let Some(known) = self.used.filter(|_| self.node.get_tile_set().is_some()) else {
            return true;
        };
        let used = known.merge(self.node.get_used_rect()).grow(INVALIDATION_MARGIN);
        let to_world = placement_of(&self.spatial) * TwoD::unsquash();
        let place = |cell| to_world.transform_point3(on_plane(self.middle_of(cell)));
        Aabb::from_points(corners_of(used).map(place)).intersects(region)
    }

    pub fn has_data_layer(&self, name: &StringName) -> bool {
        self.node.is_instance_valid()
            && self
                .node
                .get_tile_set()
                .is_some_and(|set| set.get_custom_data_layer_by_name(&name.to_string()) >= 0)
    }

    /// Follows the layer's edits. `suspects_edit` says that some layer may have been edited since the last tick.
    pub fn tick(
        &mut self,
        space: Rid,
        markings: &Markings,
        suspects_edit: bool,
        store: &mut FlatStore,
    ) {
        let is_stale = self.is_stale.take();
        let mut dirty = OrderedSet::default();
        if is_stale {
            self.read_set(space, markings, &mut dirty, store);
        }
        if !self.is_present {
            return;
        }
        self.follow_extent(store);
        // A hidden layer makes no canvas items, so its edits give no hint and are always suspected.
        if !self.set_reader.is_empty()
            && (self.cells.is_due(suspects_edit || !self.node.is_visible_in_tree()) || is_stale)
        {
            for (cell, tile) in self.cells.take_edits(&self.node) {
                dirty.extend(self.put(cell, tile));
            }
        }
        dirty.into_iter().for_each(|chunk| self.write(chunk, store));
    }

    fn read_set(
        &mut self,
        space: Rid,
        markings: &Markings,
        dirty: &mut OrderedSet<Vector2i>,
        store: &mut FlatStore,
    ) {
        let is_present = self.node.is_enabled() && TwoD::space_of(&self.spatial) == space;
        let set = self.node.get_tile_set().filter(|_| is_present);
        self.is_present = set.is_some();
        let is_stale = self.is_stale.clone();
        ResourceWatch::follow(&mut self.set_watch, set.clone(), move || is_stale.set(true));
        let Some(set) = set else { return self.erase(store) };
        let set_reader =
            TileSetReader::of(&self.node, &set, store.wanted_ground, markings, self.rank);
        let layout = [Vector2i::ZERO, Vector2i::RIGHT, Vector2i::DOWN]
            .map(|cell| self.node.map_to_local(cell));
        if (&set_reader, layout) != (&self.set_reader, self.layout) {
            self.erase(store);
            self.set_reader = set_reader;
            self.layout = layout;
        }
        let mut has_changed = false;
        for (&tile, parts) in &mut self.tiles {
            let before =
                std::mem::replace(parts, self.set_reader.parts_of(&set, tile, &self.warnings));
            has_changed |= before != *parts;
        }
        if has_changed {
            // Chunks hold only the tiles that have parts, so all are read again.
            dirty.extend(self.chunks.keys());
            self.chunks.values_mut().for_each(|chunk| chunk.cells.fill(None));
            self.cells = CellSnapshot::default();
        }
    }

    fn follow_extent(&mut self, store: &mut FlatStore) {
        let placement = placement_of(&self.spatial);
        let used = self.node.get_used_rect();
        let has_moved = std::mem::replace(&mut self.extent.placement, placement) != placement;
        if self.used.replace(used) != Some(used) {
            let mark = extent_mark();
            let place = |cell| {
                TwoD::unsquash() * Affine3A::from_translation(on_plane(self.middle_of(cell)))
            };
            let marks = corners_of(used)
                .into_iter()
                .filter(|_| used.has_area())
                .filter_map(|cell| Some((mark.clone()?, place(cell))));
            self.extent.shapes = marks.collect();
        } else if !has_moved {
            return;
        }
        store.write(&mut self.extent);
        if has_moved {
            for body in self.chunks.values_mut().flat_map(|chunk| &mut chunk.bodies) {
                store.move_to(body, placement);
            }
        }
    }

    fn middle_of(&self, cell: Vector2i) -> Vec2 {
        self.node.map_to_local(cell).to_array().into()
    }

    /// Sets a cell's tile, and returns the cell's chunk if that has changed.
    fn put(&mut self, cell: Vector2i, tile: Option<TileId>) -> Option<Vector2i> {
        let Self { node, tiles, set_reader, warnings, .. } = self;
        let tile = tile.filter(|&tile| {
            let read = || {
                node.get_tile_set()
                    .map_or_else(Vec::new, |set| set_reader.parts_of(&set, tile, warnings))
            };
            !tiles.entry(tile).or_insert_with(read).is_empty()
        });
        let key = Vector2i::new(cell.x.div_euclid(CHUNK), cell.y.div_euclid(CHUNK));
        let chunk = if tile.is_some() {
            self.chunks.entry(key).or_default()
        } else {
            self.chunks.get_mut(&key)?
        };
        let within = cell - key * CHUNK;
        (std::mem::replace(&mut chunk.cells[(within.y * CHUNK + within.x) as usize], tile) != tile)
            .then_some(key)
    }

    /// Rebuilds a chunk's bodies in the collision cache from its cells.
    fn write(&mut self, key: Vector2i, store: &mut FlatStore) {
        let Some(TileChunk { cells, bodies }) = self.chunks.swap_remove(&key) else { return };
        bodies.into_iter().for_each(|mut body| store.erase(&mut body));
        let mut groups: Vec<(&TilePart, Rings)> = Vec::new();
        for (tile, at) in cells.iter().zip(0..).filter_map(|(tile, at)| Some(((*tile)?, at))) {
            monitors::count(Count::ColliderReads, 1);
            let middle = self.middle_of(key * CHUNK + Vector2i::new(at % CHUNK, at / CHUNK));
            for part in &self.tiles[&tile] {
                let rings = part
                    .rings
                    .iter()
                    .map(|ring| ring.iter().map(|corner| corner + middle).collect());
                match groups.iter_mut().find(|(like, _)| {
                    (like.layers, &like.cover, like.is_one_way)
                        == (part.layers, &part.cover, part.is_one_way)
                }) {
                    Some((_, group)) => group.extend(rings),
                    None => groups.push((part, rings.collect())),
                }
            }
        }
        let mut bodies = Vec::new();
        for (part, rings) in groups {
            let mut body =
                CachedBody::of(Owner { layers: part.layers, ..self.extent.owner.clone() });
            body.placement = self.extent.placement;
            body.shapes.extend(Flat::new(part.cover.clone(), rings).map(|flat| {
                (Arc::new(Shape::Flat(flat.one_way(part.is_one_way))), TwoD::unsquash())
            }));
            store.write(&mut body);
            bodies.push(body);
        }
        if !bodies.is_empty() {
            self.chunks.insert(key, TileChunk { cells, bodies });
        }
    }

    pub fn erase(&mut self, store: &mut FlatStore) {
        let bodies = self.chunks.drain(..).flat_map(|(_, chunk)| chunk.bodies);
        bodies.for_each(|mut body| store.erase(&mut body));
        store.erase(&mut self.extent);
        self.tiles.clear();
        self.cells = CellSnapshot::default();
        self.used = None;
    }
}
