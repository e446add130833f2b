//! Reads a GridMap's cells from its node, a chunk at a time.
//!
//! A GridMap announces no edit, and listing its cells takes time for each cell. So a large one has its chunks
//! compared in a round-robin. An *octant* is the engine's own block of cells, which shares one physics body.

use super::grid_items::GridItems;
use super::overlaps::OverlapQueries;
use super::shape_cache::SolidStore;
use crate::ffi::direct;
use crate::scene::colliders::CachedBody;
use crate::scene::{Count, Geometry, ThreeD, monitors};
use godot::classes::{GridMap, PhysicsServer3D};
use godot::prelude::*;
use prowl_core::base::{OrderedMap, OrderedSet, cells_between};
use prowl_core::collision::upkeep::AuditSchedule;
use prowl_core::collision::{Aabb, BoundingVolume, Owner, Shape, transformed};
use prowl_core::glam::{Affine3A, IVec3, Mat3A, Vec3};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::sync::Arc;

/// The number of cells along each edge of a chunk.
const CHUNK: i32 = 8;
/// The most chunks that are read one by one to look for new cells. For a larger region, all the
/// map's cells are listed instead.
const MAX_SCANNED_CHUNKS: f32 = 256.0;
/// The most cells in a small map. Listing so few is quicker than reading the empty cells of their
/// chunks.
const FEW_CELLS: usize = 512;
/// How many chunks from a filled chunk the audits reach. It limits their cost when octants are very
/// large.
const OCTANT_REACH: i32 = 2;
/// The number of new octants in one tick at which the game is taken to be building a level, and all
/// cells are listed.
const MANY_OCTANTS: usize = 8;
/// The furthest chunk from the origin, in chunks, that is read to look for new cells. The
/// coordinates of cells much further out could overflow.
const MAX_CHUNK_INDEX: f32 = 1e6;
/// The number of rotations that a GridMap can give an item.
const ORIENTATIONS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
struct FilledCell {
    cell: IVec3,
    item: i32,
    orientation: u8,
}

struct GridChunk {
    cells: Vec<FilledCell>,
    cached: CachedBody,
    /// The engine's bodies at the chunk's cells, once they have been asked for.
    bodies: Option<SmallVec<[Rid; 2]>>,
}

/// The cells that one audit compares.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum AuditScope {
    Whole,
    OneChunk(IVec3),
}

/// The properties that turn a cell into a place in the node's own space.
#[derive(Clone, Copy, Default, PartialEq)]
struct GridLayout {
    cell_size: Vec3,
    origin: Vec3,
    item_scale: f32,
    octant_size: i32,
    library: Option<InstanceId>,
}

impl GridLayout {
    fn of(node: &Gd<GridMap>) -> Self {
        Self {
            cell_size: ThreeD::to_core(node.get_cell_size()),
            origin: ThreeD::to_core(node.map_to_local(Vector3i::ZERO)),
            item_scale: node.get_cell_scale(),
            octant_size: node.get_octant_size().max(1),
            library: node.get_mesh_library().map(|library| library.instance_id()),
        }
    }
}

pub struct GridMapReader {
    node: Gd<GridMap>,
    owner: Owner,
    placement: Affine3A,
    layout: GridLayout,
    rotations: [Mat3A; ORIENTATIONS],
    items: GridItems,
    /// Every chunk of each octant that has a cell. A new octant is a new body, which a search finds.
    chunks: OrderedMap<IVec3, GridChunk>,
    /// The lowest and the highest corner of the box round the keys of `chunks`.
    extent: Option<[IVec3; 2]>,
    /// The chunks that have yet to be read. Each is a box of unknown contents in the collision cache,
    /// which leaves rays to the engine.
    unread: FxHashSet<IVec3>,
    reading_order: Vec<IVec3>,
    /// How many unknown octants searches have found since the last tick.
    new_octants: usize,
    /// The schedule of comparisons. A small map is audited as a whole, and a large one chunk by
    /// chunk.
    audits: AuditSchedule<AuditScope>,
}

fn chunk_of(cell: IVec3) -> IVec3 {
    cell.div_euclid(IVec3::splat(CHUNK))
}

impl GridMapReader {
    pub fn new(node: Gd<GridMap>, owner: Owner) -> Self {
        let turn = |index: usize| {
            let basis = node.get_basis_with_orthogonal_index(index as i32);
            ThreeD::transform_to_core(Transform3D::new(basis, Vector3::ZERO)).matrix3
        };
        Self {
            rotations: std::array::from_fn(turn),
            node,
            owner,
            placement: Affine3A::IDENTITY,
            layout: GridLayout::default(),
            items: GridItems::default(),
            chunks: OrderedMap::default(),
            extent: None,
            unread: FxHashSet::default(),
            reading_order: Vec::new(),
            new_octants: 0,
            audits: AuditSchedule::default(),
        }
    }

    pub fn is_freed(&self) -> bool {
        !self.node.is_instance_valid()
    }

    pub fn is_settled(&self) -> bool {
        self.unread.is_empty()
    }

    /// Whether the map is in the collision cache at all.
    pub fn is_wanted(&self) -> bool {
        self.layout.library.is_some()
    }

    /// Whether the map is as it was read, apart from its cells and its place.
    pub fn looks_unchanged(&self, store: &SolidStore) -> bool {
        let layers = self.node.get_collision_layer();
        layers == self.owner.layers
            && (layers & store.wanted_ground == 0
                || !self.items.is_stale() && GridLayout::of(&self.node) == self.layout)
    }

    /// Reads everything but the cells. `is_present` says that the map is in the collision cache's world.
    pub fn read(&mut self, placement: Affine3A, is_present: bool, store: &mut SolidStore) {
        let layers = self.node.get_collision_layer();
        let library = self.node.get_mesh_library();
        let Some(library) = library.filter(|_| is_present && layers & store.wanted_ground != 0)
        else {
            self.erase(store);
            self.owner.layers = layers;
            self.layout = GridLayout { library: None, ..GridLayout::of(&self.node) };
            return;
        };
        let layout = GridLayout::of(&self.node);
        let old = std::mem::replace(&mut self.layout, layout);
        if self.items.read(&library, self.owner.id(), store)
            || (old, self.owner.layers) != (layout, layers)
        {
            self.owner.layers = layers;
            self.placement = placement;
            for key in Vec::from_iter(self.chunks.keys().copied()) {
                self.write(key, store);
            }
        }
        self.place(placement, store);
        if old.library.is_none() || old.octant_size != layout.octant_size {
            self.list_cells(store);
        }
    }

    pub fn place(&mut self, placement: Affine3A, store: &mut SolidStore) {
        if std::mem::replace(&mut self.placement, placement) != placement {
            for GridChunk { cached, .. } in self.chunks.values_mut() {
                cached.placement = placement;
                store.write(cached);
            }
        }
    }

    pub fn erase(&mut self, store: &mut SolidStore) {
        self.chunks.drain(..).for_each(|(_, mut chunk)| store.erase(&mut chunk.cached));
        std::mem::take(&mut self.items).release(self.owner.id(), store);
        self.audits = AuditSchedule::default();
        self.unread.clear();
        self.extent = None;
    }

    /// Lists all the map's cells. A small map is read at once. In a large one, the chunks that have
    /// cells and are not known yet are queued for reading.
    fn list_cells(&mut self, store: &mut SolidStore) {
        let cells = self.node.get_used_cells();
        monitors::count(Count::ColliderReads, cells.len());
        let is_small = cells.len() <= FEW_CELLS;
        let cells = cells.iter_shared().map(|cell| IVec3::from(cell.to_array()));
        if self.chunks.is_empty() {
            self.audits.insert(AuditScope::Whole);
        }
        if self.audits.contains(AuditScope::Whole) {
            if is_small {
                return self.read_whole(cells.collect(), store);
            }
            self.audits.remove(AuditScope::Whole);
            self.chunks.keys().for_each(|&key| self.audits.insert(AuditScope::OneChunk(key)));
        }
        let occupied: OrderedSet<_> =
            cells.map(|cell| (chunk_of(cell), self.octant_span(cell))).collect();
        for &(key, _) in &occupied {
            if self.track(key) || self.chunks[&key].cached.shapes.is_empty() {
                self.unread.insert(key);
                self.reading_order.push(key);
                self.write(key, store);
            }
        }
        occupied.into_iter().for_each(|(_, span)| self.track_octant(span));
    }

    fn read_whole(&mut self, mut cells: Vec<IVec3>, store: &mut SolidStore) {
        cells.sort_unstable_by_key(|cell| cell.to_array());
        let mut latest: OrderedMap<_, _> =
            self.chunks.keys().map(|&key| (key, Vec::new())).collect();
        for filled in self.filled_among(cells.into_iter()) {
            latest.entry(chunk_of(filled.cell)).or_default().push(filled);
        }
        latest.into_iter().for_each(|(key, cells)| self.set_cells(key, cells, store));
    }

    /// Returns the first and last of the chunks that can share a cell's octant, and so its body.
    ///
    /// Godot 4.6 rounds a cell down to its octant, and older releases round toward zero. The span
    /// covers both.
    fn octant_span(&self, cell: IVec3) -> [IVec3; 2] {
        let size = IVec3::splat(self.layout.octant_size);
        let down = cell.div_euclid(size) * size;
        let toward_zero = cell / size * size;
        let spare_if = |side| IVec3::select(side, size - 1, IVec3::ZERO);
        let low = down.min(toward_zero - spare_if(toward_zero.cmple(IVec3::ZERO)));
        let high = (down + size - 1).max(toward_zero + spare_if(toward_zero.cmpge(IVec3::ZERO)));
        let chunk = chunk_of(cell);
        [chunk_of(low).max(chunk - OCTANT_REACH), chunk_of(high).min(chunk + OCTANT_REACH)]
    }

    fn track_octant(&mut self, [low, high]: [IVec3; 2]) {
        for key in cells_between(low, high) {
            self.track(key);
        }
    }

    /// Starts to audit a chunk, and returns whether it is new.
    fn track(&mut self, key: IVec3) -> bool {
        let is_new = !self.chunks.contains_key(&key);
        if is_new {
            let cached = CachedBody::of(self.owner.clone());
            self.chunks.insert(key, GridChunk { cells: Vec::new(), cached, bodies: None });
            if !self.audits.contains(AuditScope::Whole) {
                self.audits.insert(AuditScope::OneChunk(key));
            }
            let [low, high] = self.extent.unwrap_or([key; 2]);
            self.extent = Some([low.min(key), high.max(key)]);
        }
        is_new
    }

    fn filled_among(&self, cells: impl Iterator<Item = IVec3>) -> Vec<FilledCell> {
        let filled = |(position, item): (Vector3i, i32)| FilledCell {
            cell: position.to_array().into(),
            item,
            orientation: self.node.get_cell_item_orientation(position) as u8,
        };
        let positions = cells.map(|cell| Vector3i::from_array(cell.to_array()));
        direct::filled_cells(&self.node, positions).into_iter().map(filled).collect()
    }

    /// Reads a chunk, and returns the number of its filled cells.
    fn read_chunk(&mut self, key: IVec3, store: &mut SolidStore) -> usize {
        monitors::count(Count::ColliderReads, CHUNK.pow(3) as usize);
        let cells = self.filled_among(cells_between(key * CHUNK, key * CHUNK + CHUNK - 1));
        let count = cells.len();
        self.set_cells(key, cells, store);
        count
    }

    fn set_cells(&mut self, key: IVec3, cells: Vec<FilledCell>, store: &mut SolidStore) {
        if !cells.is_empty() {
            self.track(key);
        }
        let Some(chunk) = self.chunks.get_mut(&key) else { return };
        let has_changed = chunk.cells != cells;
        chunk.cells = cells;
        if has_changed && !self.audits.contains(AuditScope::Whole) {
            let spans = self.chunks[&key].cells.iter().map(|filled| self.octant_span(filled.cell));
            OrderedSet::from_iter(spans).into_iter().for_each(|span| self.track_octant(span));
        }
        if self.unread.remove(&key) {
            // The chunk's box has already been announced, and no tile is baked until it has been read.
            store.quietly(|store| self.write(key, store));
        } else if has_changed {
            self.write(key, store);
        }
    }

    fn write(&mut self, key: IVec3, store: &mut SolidStore) {
        let GridLayout { cell_size, origin, item_scale, .. } = self.layout;
        let middle_of = |cell: IVec3| origin + cell.as_vec3() * cell_size;
        let Some(GridChunk { cells, cached, bodies }) = self.chunks.get_mut(&key) else { return };
        *bodies = None;
        cached.owner.layers = self.owner.layers;
        cached.placement = self.placement;
        cached.shapes.clear();
        if self.unread.contains(&key) {
            let middles = Aabb::from_points([key * CHUNK, key * CHUNK + CHUNK - 1].map(middle_of));
            let unknown = Shape::Unknown(middles.loosened(self.items.reach * item_scale.abs()));
            cached.shapes.push((Arc::new(unknown), Affine3A::IDENTITY));
        }
        for filled in cells {
            let place = Affine3A {
                matrix3: self.rotations[usize::from(filled.orientation) % ORIENTATIONS]
                    * item_scale,
                translation: middle_of(filled.cell).into(),
            };
            let shapes = self.items.shapes_of(filled.item).iter();
            cached.shapes.extend(shapes.map(|(shape, local)| (shape.clone(), place * *local)));
        }
        store.write(cached);
    }

    /// Returns the first and last of the chunks whose shapes can reach into a global box.
    fn span_of(&self, region: &Aabb) -> [Vec3; 2] {
        let GridLayout { cell_size, origin, item_scale, .. } = self.layout;
        let reach = self.items.reach * item_scale.abs();
        let local = transformed(region, &self.placement.inverse()).loosened(reach);
        [local.mins, local.maxs]
            .map(|corner| (((corner - origin) / cell_size).round() / CHUNK as f32).floor())
    }

    fn known_chunks_in(&self, region: &Aabb) -> Vec<IVec3> {
        let (Some([first, last]), [low, high]) = (self.extent, self.span_of(region)) else {
            return Vec::new();
        };
        let low = low.as_ivec3().max(first);
        let high = high.as_ivec3().min(last);
        let is_within = |key: &IVec3| (key.cmpge(low) & key.cmple(high)).all();
        if (high.as_vec3() - low.as_vec3() + 1.0).element_product() > self.chunks.len() as f32 {
            self.chunks.keys().copied().filter(is_within).collect()
        } else {
            cells_between(low, high).filter(|key| self.chunks.contains_key(key)).collect()
        }
    }

    /// Reads the chunks in a region that have never been read.
    pub fn complete(&mut self, region: &Aabb, store: &mut SolidStore) {
        if self.is_settled() {
            return;
        }
        for key in self.known_chunks_in(region) {
            if self.unread.contains(&key) {
                self.read_chunk(key, store);
            }
        }
    }

    /// Has the chunks in a region audited soon, ahead of their regular turn.
    pub fn hurry(&mut self, region: &Aabb) {
        for key in self.known_chunks_in(region) {
            [AuditScope::Whole, AuditScope::OneChunk(key)]
                .into_iter()
                .for_each(|part| self.audits.hurry(part));
        }
    }

    /// Appends most of the map's physics bodies in a region to `bodies`. A search excludes them,
    /// because it would otherwise return each of their shapes.
    pub fn list_bodies(
        &mut self,
        region: &Aabb,
        store: &SolidStore,
        overlaps: &mut OverlapQueries,
        bodies: &mut Vec<Rid>,
    ) {
        let octant = self.layout.cell_size.max_element() * CHUNK as f32;
        for key in self.known_chunks_in(&region.loosened(octant)) {
            let chunk = self.chunks.get_mut(&key).filter(|_| !self.unread.contains(&key));
            let Some(chunk) = chunk else { continue };
            bodies.extend(&*chunk.bodies.get_or_insert_with(|| {
                let mut colliders = store.colliders(&chunk.cached);
                let ends = colliders.next().into_iter().chain(colliders.last());
                let found = ends.flat_map(|collider| overlaps.at(collider));
                let own = found.filter(|found| found.collider == self.owner.id());
                let mut rids = SmallVec::from_iter(own.map(|found| found.rid));
                rids.dedup();
                rids
            }));
        }
    }

    /// Reads the cells in a region again at once.
    pub fn invalidate(&mut self, region: &Aabb, store: &mut SolidStore) {
        if !self.is_wanted() {
            return;
        }
        if self.audits.contains(AuditScope::Whole) {
            self.list_cells(store);
            self.complete(region, store);
            return;
        }
        let [low, high] = self.span_of(region);
        let keys = if (high - low + 1.0).element_product() <= MAX_SCANNED_CHUNKS
            && low.min(-high).min_element() > -MAX_CHUNK_INDEX
        {
            cells_between(low.as_ivec3(), high.as_ivec3()).collect()
        } else {
            self.list_cells(store);
            self.known_chunks_in(region)
        };
        for key in keys {
            self.read_chunk(key, store);
        }
    }

    /// Looks for new cells round one of the map's physics bodies, which a query has just returned.
    pub fn note_octant(&mut self, body: Rid, store: &mut SolidStore) {
        self.audits.hurry(AuditScope::Whole);
        let local = PhysicsServer3D::singleton().body_get_shape_transform(body, 0).origin;
        let place = self.placement.transform_point3(ThreeD::to_core(local));
        let [low, high] = self.span_of(&Aabb::new(place, place));
        let is_sane = (high - low + 1.0).element_product() <= MAX_SCANNED_CHUNKS;
        if self.is_wanted() && is_sane && !self.audits.contains(AuditScope::Whole) {
            let near = || cells_between(low.as_ivec3(), high.as_ivec3());
            let known = self.chunks.len();
            if self.new_octants < MANY_OCTANTS {
                for key in near() {
                    if !self.chunks.contains_key(&key) {
                        self.read_chunk(key, store);
                    }
                }
            }
            self.new_octants += usize::from(self.chunks.len() > known);
            let beside = cells_between(low.as_ivec3() - 1, high.as_ivec3() + 1);
            beside.for_each(|key| self.audits.hurry(AuditScope::OneChunk(key)));
        }
    }

    /// Reads new chunks as far as the budget goes, and compares those that are due.
    pub fn tick(&mut self, delta: f64, budget: &mut GridBudget, store: &mut SolidStore) {
        if std::mem::take(&mut self.new_octants) >= MANY_OCTANTS && self.is_wanted() {
            self.list_cells(store);
        }
        while budget.new_cells > 0
            && let Some(key) = self.reading_order.pop()
        {
            if self.unread.contains(&key) {
                let cost = self.read_chunk(key, store) + GridBudget::CHUNK_COST;
                budget.new_cells = budget.new_cells.saturating_sub(cost);
            }
        }
        for part in self.audits.take_due(delta, budget.steady_chunks) {
            match part {
                AuditScope::Whole => self.list_cells(store),
                AuditScope::OneChunk(key) => _ = self.read_chunk(key, store),
            }
            budget.steady_chunks = budget.steady_chunks.saturating_sub(1);
        }
    }
}

/// What all the GridMaps of a world may read in a tick, besides the hurried chunks.
pub struct GridBudget {
    /// The number of filled cells that may still be read for the first time.
    new_cells: usize,
    /// The number of chunks that may still be audited in their regular turn.
    steady_chunks: usize,
}

impl GridBudget {
    /// The budget with which each tick starts.
    pub const TICK: Self = Self { new_cells: 2500, steady_chunks: 2 };
    /// The cost of looking at a chunk's empty cells, counted in filled cells.
    const CHUNK_COST: usize = 32;
}
