//! The tiled navigation mesh: its polygons, and the graph of portals between them.

use super::coverage::Coverage;
use super::landmark_table::LandmarkTable;
use super::link_table::LinkTable;
use super::polygon::{Exit, Exits, Location, Polygon, PolygonRef, Portal, Tile};
use super::regions::{RegionRef, TileSummary};
use super::settings::BakeSettings;
use super::terrain::Terrains;
use super::tile_key::TileKey;
use super::zone_table::ZoneTable;
use crate::base::{OrderedMap, run_detached};
use crate::collision::Aabb;
use glam::Vec3;
use slab::Slab;

#[derive(Default)]
pub(in crate::nav) struct NavMesh {
    pub settings: BakeSettings,
    pub coverage: Coverage,
    pub(super) polygons: Slab<Polygon>,
    /// The exits of each polygon, by the polygon's number.
    pub(super) exits: Vec<Exits>,
    pub(super) portals: Slab<Portal>,
    pub(super) tiles: OrderedMap<TileKey, Tile>,
    /// The regions of each baked tile and of each dropped one.
    pub(super) summaries: OrderedMap<TileKey, TileSummary>,
    pub(super) links: LinkTable,
    pub(super) zones: ZoneTable,
    pub(super) terrains: Terrains,
    pub(super) landmarks: LandmarkTable,
    pub(super) revision: u32,
    pub(super) ground_revision: u32,
}

impl NavMesh {
    /// Forgets every tile and link. Paths on the old mesh will find their polygons gone.
    pub fn reset(&mut self, settings: BakeSettings) {
        /// Freeing more polygons than this would be felt, so another thread does it.
        const QUICK_POLYGONS: usize = 2000;
        let revision = self.revision.wrapping_add(1);
        let ground_revision = self.ground_revision.wrapping_add(1);
        let old = std::mem::replace(
            self,
            Self { settings, revision, ground_revision, ..Self::default() },
        );
        if old.polygon_count() > QUICK_POLYGONS {
            run_detached(move || drop(old));
        }
    }

    /// Returns a number that changes whenever the graph does.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub fn is_baked(&self, key: TileKey) -> bool {
        self.tiles.contains_key(&key)
    }

    pub fn baked_tiles(&self) -> impl Iterator<Item = TileKey> {
        self.tiles.keys().copied()
    }

    pub fn is_dropped(&self, key: TileKey) -> bool {
        self.summaries.contains_key(&key) && !self.is_baked(key)
    }

    /// Returns the tiles that are baked or have been dropped.
    pub fn known_tiles(&self) -> impl ExactSizeIterator<Item = TileKey> {
        self.summaries.keys().copied()
    }

    /// Returns how many tiles have been baked once, and how many wait for their first bake.
    pub fn first_bakes(&self) -> [usize; 2] {
        [self.summaries.len(), self.coverage.awaited.len()]
    }

    pub fn tile(&self, key: TileKey) -> Option<&Tile> {
        self.tiles.get(&key)
    }

    pub fn summary(&self, key: TileKey) -> Option<&TileSummary> {
        self.summaries.get(&key)
    }

    pub fn terrains(&self) -> &Terrains {
        &self.terrains
    }

    pub fn polygon_count(&self) -> usize {
        self.polygons.len()
    }

    pub fn polygon_numbers(&self) -> impl Iterator<Item = u32> {
        self.polygons.iter().map(|(index, _)| index as u32)
    }

    /// The box round a tile's ground, if it has any.
    pub fn ground_bounds(&self, key: TileKey) -> Option<Aabb> {
        let polygons = &self.tiles.get(&key)?.polygons;
        polygons.first().map(|_| {
            Aabb::from_points(polygons.iter().flat_map(|(bounds, _)| [bounds.mins, bounds.maxs]))
        })
    }

    /// Returns a polygon. `index` must have been read from the graph since that last changed.
    pub fn polygon(&self, index: u32) -> &Polygon {
        &self.polygons[index as usize]
    }

    pub fn exits(&self, polygon: u32) -> &[Exit] {
        &self.exits[polygon as usize].0
    }

    /// Starts loading exits that a search will soon read.
    #[inline]
    pub fn expect_exits(&self, polygon: u32) {
        crate::base::prefetch(self.exits.as_ptr().wrapping_add(polygon as usize));
    }

    pub fn portal(&self, index: u32) -> &Portal {
        &self.portals[index as usize]
    }

    pub fn reference(&self, index: u32) -> PolygonRef {
        PolygonRef { index, salt: self.polygon(index).salt }
    }

    /// Returns the polygon that a reference names, or `None` if it has gone.
    pub fn resolve(&self, PolygonRef { index, salt }: PolygonRef) -> Option<&Polygon> {
        self.polygons.get(index as usize).filter(|polygon| polygon.salt == salt)
    }

    pub fn location(&self, index: u32, point: Vec3) -> Location {
        Location { polygon: self.reference(index), point }
    }

    pub fn region_of(&self, index: u32) -> RegionRef {
        let polygon = self.polygon(index);
        RegionRef { tile: polygon.tile, index: polygon.region }
    }
}
