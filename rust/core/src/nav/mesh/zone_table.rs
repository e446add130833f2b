//! Keeps a mesh's zones, and stamps them on its tiles as either changes.

use super::baked_tile::{BakedPolygon, BakedTile};
use super::link::LinkSource;
use super::navmesh::NavMesh;
use super::polygon::Location;
use super::regions::TileSummary;
use super::stamping::stamp;
use super::terrain::Terrain;
use super::tile_key::TileKey;
use super::zone::{DoorAccess, Zone, ZoneId};
use crate::base::{NodeId, OrderedSet};
use glam::Vec3;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// A zone that spans more tiles than this is left out.
const MAX_ZONE_TILES: u64 = 4096;

#[derive(Default)]
pub(super) struct ZoneTable {
    by_node: FxHashMap<NodeId, Vec<Zone>>,
    by_tile: FxHashMap<TileKey, Vec<NodeId>>,
    /// The baked tiles whose zones have changed.
    stale: OrderedSet<TileKey>,
}

/// A tile's polygons as they were baked.
#[derive(Clone)]
pub(in crate::nav) struct Unstamped {
    pub polygons: Vec<BakedPolygon>,
    pub terrains: Vec<Terrain>,
}

impl NavMesh {
    /// Makes these the zones of a node. They take effect in `restamp`.
    pub fn set_zones(&mut self, node: NodeId, zones: Vec<Zone>) {
        if self.zones.by_node.get(&node).map_or(&[][..], Vec::as_slice) == zones {
            return;
        }
        let old = self.zones.by_node.remove(&node).unwrap_or_default();
        for (zones, is_new) in [(&old, false), (&zones, true)] {
            let ranges = zones.iter().map(|zone| self.settings.tiles_near(&zone.bounds, 0.0));
            let ranges = ranges.filter(|range| range.count() <= MAX_ZONE_TILES);
            for key in OrderedSet::from_iter(ranges.flat_map(|range| range.keys())) {
                let listed = self.zones.by_tile.entry(key).or_default();
                listed.retain(|&other| other != node);
                if is_new {
                    listed.push(node);
                }
                if listed.is_empty() {
                    self.zones.by_tile.remove(&key);
                }
                if self.is_baked(key) {
                    self.zones.stale.insert(key);
                } else if self.is_dropped(key) {
                    self.forget(key);
                }
            }
        }
        if !zones.is_empty() {
            self.zones.by_node.insert(node, zones);
        }
    }

    /// Sets what it takes to pass a door. The next search heeds it, and no tile is touched.
    pub fn set_door_access(&mut self, door: NodeId, access: Option<DoorAccess>) {
        if self.terrains.set_door_access(door, access) {
            self.revision = self.revision.wrapping_add(1);
        }
    }

    pub fn has_zones(&self) -> bool {
        !self.zones.by_node.is_empty()
    }

    pub fn has_stale_zones(&self) -> bool {
        !self.zones.stale.is_empty()
    }

    pub fn zone_of(&self, polygon: u32) -> Option<ZoneId> {
        self.terrains.zones().zone(self.polygon(polygon).terrain)
    }

    pub fn is_in_shaft(&self, at: Location) -> bool {
        self.terrains.zones().is_shaft(self.polygon(at.polygon.index).terrain)
    }

    /// The obstacles that a point is inside.
    pub fn obstacles_at(&self, point: Vec3) -> impl Iterator<Item = NodeId> {
        let holds =
            move |(_, zone): &(NodeId, &Zone)| zone.has_in_core(point, self.settings.agent_height);
        self.zones_in(self.settings.tile_at(point)).filter(holds).map(|(node, _)| node)
    }

    fn zones_in(&self, key: TileKey) -> impl Iterator<Item = (NodeId, &Zone)> {
        let nodes = self.zones.by_tile.get(&key).into_iter().flatten();
        nodes.flat_map(|&node| self.zones.by_node[&node].iter().map(move |zone| (node, zone)))
    }

    /// Stamps the zones anew on one tile whose zones have changed. Returns that tile, or `None` if none is
    /// left to do.
    pub fn restamp(&mut self) -> Option<TileKey> {
        let key = self.zones.stale.shift_remove_index(0)?;
        let Some(tile) = self.tiles.get_mut(&key) else { return Some(key) };
        let fingerprint = tile.fingerprint;
        let recipe = tile.recipe;
        let kept = tile.unstamped.take();
        let was_stamped = kept.is_some();
        let Unstamped { mut polygons, terrains } =
            kept.map_or_else(|| self.as_baked(key), |kept| *kept);
        let summary = TileSummary::of(&mut polygons, key, &self.settings.tile_bounds(key));
        let links = self.links_of(LinkSource::Tile(key));
        let mut baked = BakedTile {
            key,
            problem: None,
            fingerprint,
            recipe,
            polygons,
            terrains,
            summary,
            links,
        };
        let stamped = self.stamp(&mut baked);
        if was_stamped || stamped.is_some() {
            self.put(baked, stamped);
        }
        Some(key)
    }

    /// Returns the polygons of a baked tile as they were before any zone cut them.
    pub(super) fn as_baked(&self, key: TileKey) -> Unstamped {
        if let Some(kept) = &self.tiles[&key].unstamped {
            return (**kept).clone();
        }
        let mut used = OrderedSet::default();
        let as_baked = |&(_, index): &(_, u32)| {
            let polygon = self.polygon(index);
            BakedPolygon {
                outline: polygon.outline.clone(),
                across: polygon.across.clone(),
                terrain: used.insert_full(polygon.terrain).0 as u16,
                region: 0,
            }
        };
        let polygons = self.tiles[&key].polygons.iter().map(as_baked).collect();
        let terrains = used.iter().map(|&index| self.terrains.get(index).clone()).collect();
        Unstamped { polygons, terrains }
    }

    /// Stamps the zones on a tile. Returns the tile as it was, and the zone and the ground of each new
    /// terrain. Returns `None` if no zone marks the tile.
    pub(super) fn stamp(&self, baked: &mut BakedTile) -> Option<(Unstamped, Vec<(ZoneId, u16)>)> {
        let mut zones = Vec::from_iter(self.zones_in(baked.key));
        if zones.is_empty() {
            return None;
        }
        zones.sort_by_key(|(node, zone)| (zone.role, Reverse(zone.core_radius.to_bits()), *node));
        let before =
            Unstamped { polygons: baked.polygons.clone(), terrains: baked.terrains.clone() };
        let first_free = baked.terrains.len() as u16;
        let tolerance = self.settings.cell_size / 8.0;
        let marks = stamp(&mut baked.polygons, first_free, zones.into_iter(), tolerance);
        if marks.is_empty() {
            return None;
        }
        let bounds = self.settings.tile_bounds(baked.key);
        baked.summary = TileSummary::of(&mut baked.polygons, baked.key, &bounds);
        Some((before, marks))
    }
}
