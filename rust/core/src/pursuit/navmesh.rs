//! The graph of the baked tiles.

use super::anchors::Links;
use super::costs::{Costs, Terrain, Terrains};
use super::links::LinkKind;
use super::patches::Summary;
use super::polygon::Outline;
use super::settings::{BakeSettings, TileKey, TileRange};
use crate::mirror::Aabb;
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;
use smallvec::SmallVec;

pub(super) const NONE: u32 = u32::MAX;

/// Metres. Edges that share less than this along a seam only touch.
pub(super) const MIN_OVERLAP: f32 = 0.01;

/// A way from one polygon into another: a stretch of their common edge, or a link.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    pub from: u32,
    pub to: u32,
    /// Where it is left, which for an edge is also where it is entered.
    pub arrival: Vec3,
    /// As seen going through. For a link, both are its start.
    pub left: Vec3,
    pub right: Vec3,
    /// The cost of crossing, apart from entering another terrain.
    pub toll: f32,
    pub link: u32,
}

/// A gate as its polygon lists it, with all that a search needs to weigh it.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub point: Vec3,
    pub gate: u32,
    pub to: u32,
    /// The same edge the other way, or `NONE` for a link.
    pub twin: u32,
    pub terrain: u16,
    pub kind: LinkKind,
}

pub(super) struct Polygon {
    pub exits: SmallVec<[Exit; 4]>,
    pub terrain: u16,
    pub patch: u16,
    /// Tells it from earlier polygons in the same slot.
    pub serial: u32,
    pub tile: TileKey,
    /// The gates of the links that end here.
    pub arriving_links: Vec<u32>,
    pub outline: Outline,
}

#[derive(Clone, Copy)]
pub(super) struct BorderEdge {
    pub side: u8,
    pub polygon: u32,
    pub left: Vec3,
    pub right: Vec3,
}

pub(super) struct Tile {
    pub polygons: Vec<(Aabb, u32)>,
    pub borders: Vec<BorderEdge>,
    pub fingerprint: u64,
}

/// What is known of the tiles that have never been baked or asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Horizon {
    /// They are empty.
    #[default]
    Closed,
    /// They may hold ground: those in the range, or without one, all of them.
    Open(Option<TileRange>),
}

#[derive(Default)]
pub struct NavMesh {
    pub settings: BakeSettings,
    pub horizon: Horizon,
    /// Some colliders or links are still to be read, so any verdict may change.
    pub is_incomplete: bool,
    /// Asked for, and never baked.
    pub(super) awaited: FxHashSet<TileKey>,
    /// Baked, but with new ground on its way.
    pub(super) growing: FxHashSet<TileKey>,
    pub(super) polygons: Slab<Polygon>,
    pub(super) gates: Slab<Gate>,
    pub(super) tiles: FxHashMap<TileKey, Tile>,
    /// For baked tiles and for dropped ones.
    pub(super) summaries: FxHashMap<TileKey, Summary>,
    pub(super) links: Links,
    pub(super) terrains: Terrains,
    pub(super) revision: u32,
}

impl NavMesh {
    /// Forgets every tile and link. Paths on the old mesh will find their polygons gone.
    pub fn reset(&mut self, settings: BakeSettings) {
        /// Freeing more polygons than this would be felt, so another thread does it.
        const QUICK_POLYGONS: usize = 2000;
        let revision = self.revision.wrapping_add(1);
        let old = std::mem::replace(self, Self { settings, revision, ..Self::default() });
        if old.polygon_count() > QUICK_POLYGONS {
            crate::workers::run_detached(move || drop(old));
        }
    }

    /// Changes whenever the graph does.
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

    /// Baked or dropped.
    pub fn known_tiles(&self) -> impl ExactSizeIterator<Item = TileKey> {
        self.summaries.keys().copied()
    }

    /// Whether the ground round a point has yet to be baked.
    pub fn awaits_ground(&self, point: Vec3) -> bool {
        self.settings
            .tiles_around(point, self.settings.setback())
            .keys()
            .any(|key| !self.is_baked(key) && self.may_have_ground(key))
    }

    pub fn may_have_ground(&self, key: TileKey) -> bool {
        matches!(self.horizon, Horizon::Open(range) if range.is_none_or(|range| range.contains(key)))
            || self.awaited.contains(&key)
    }

    /// The numbers of the tiles that have been baked once, and of those that wait for that.
    pub fn first_bakes(&self) -> [usize; 2] {
        [self.summaries.len(), self.awaited.len()]
    }

    pub fn has_tiles_to_come(&self) -> bool {
        self.is_incomplete || !self.awaited.is_empty()
    }

    /// Whether it is too early to call a goal unreachable, because tiles are still to come. A bubble
    /// is never without such tiles, so there only those round the goal count.
    pub(super) fn may_yet_lead_to(&self, goal: Vec3, snap_distance: f32) -> bool {
        self.is_incomplete
            || self.horizon == Horizon::Closed && !self.awaited.is_empty()
            || self.expects_ground_near(goal, snap_distance.min(self.settings.tile_side()))
    }

    pub(super) fn expects_ground_near(&self, point: Vec3, margin: f32) -> bool {
        let is_expected = |key| self.awaited.contains(&key) || self.growing.contains(&key);
        self.settings.tiles_around(point, margin).keys().any(is_expected)
    }

    /// Those that have ground.
    pub fn tile_count(&self) -> usize {
        self.tiles.values().filter(|tile| !tile.polygons.is_empty()).count()
    }

    pub fn polygon_count(&self) -> usize {
        self.polygons.len()
    }

    /// The bytes kept for each dropped tile.
    pub fn dropped_tile_sizes(&self) -> impl Iterator<Item = usize> {
        self.summaries
            .iter()
            .filter(|(key, _)| !self.tiles.contains_key(key))
            .map(|(_, summary)| summary.size())
    }

    /// `adjust` gives a terrain's travel and entry costs for this traveller.
    pub fn costs(&self, allowed_links: u32, adjust: impl Fn(&Terrain) -> (f32, f32)) -> Costs {
        self.terrains.costs(allowed_links, adjust)
    }

    /// The box round a tile's ground, if it has any.
    pub fn ground_bounds(&self, key: TileKey) -> Option<Aabb> {
        let polygons = &self.tiles.get(&key)?.polygons;
        polygons.first().map(|_| {
            Aabb::from_points(polygons.iter().flat_map(|(bounds, _)| [bounds.mins, bounds.maxs]))
        })
    }

    /// A tile's polygons: each one's corners, its ground as triangles, and its terrain.
    pub fn polygons_in(
        &self,
        key: TileKey,
    ) -> impl Iterator<Item = (&[Vec3], impl Iterator<Item = [Vec3; 3]>, &Terrain)> {
        let polygons = self
            .tiles
            .get(&key)
            .into_iter()
            .flat_map(|tile| &tile.polygons)
            .map(|&(_, id)| self.polygon(id));
        polygons.map(|polygon| {
            (
                &polygon.outline.corners[..],
                polygon.outline.triangles(),
                self.terrains.get(polygon.terrain),
            )
        })
    }

    pub(super) fn polygon(&self, id: u32) -> &Polygon {
        &self.polygons[id as usize]
    }

    pub(super) fn gate(&self, id: u32) -> &Gate {
        &self.gates[id as usize]
    }
}
