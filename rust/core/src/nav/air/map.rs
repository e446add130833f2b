//! The tiles of one air map, and the way from a box to its neighbours.

use super::costs::AirCosts;
use super::grid::{AirSettings, corner_of, tile_of, voxel_at};
use super::tile::{AirBox, AirTile, AirZone, BoxKinds, SIDES, is_on_side};
use crate::base::OrderedMap;
use crate::collision::{Aabb, CollisionCache};
use crate::nav::mesh::{Terrain, TileKey, TileRange};
use glam::{IVec3, Vec3, Vec3A};
use smallvec::SmallVec;
use std::sync::Arc;

const MAX_TRIED_NEIGHBOURS: usize = 6;

pub struct AirMap {
    pub settings: AirSettings,
    /// Tiles that are alike, as those of a large floor are, share their boxes.
    pub(super) tiles: OrderedMap<TileKey, Arc<AirTile>>,
    /// What a tile is taken to be until it is mapped: open sky, over any endless floor.
    pub(super) sky: Arc<AirTile>,
    /// Outside this range there is no free space.
    pub(super) extent: Option<TileRange>,
    nothing: AirTile,
    /// The terrains other than water, each with its bounds in metres.
    pub(super) terrains: Vec<(Terrain, Aabb)>,
    /// The bounds of each terrain that is water, in metres.
    pub(super) water: Vec<Aabb>,
}

/// A map, as one flier finds it.
#[derive(Clone, Copy)]
pub struct AirQuery<'a> {
    pub map: &'a AirMap,
    pub walls: &'a CollisionCache,
    pub costs: AirCosts<'a>,
}

/// One box of a map.
#[derive(Clone, Copy)]
pub(super) struct BoxRef<'a> {
    pub key: TileKey,
    pub tile: &'a AirTile,
    pub index: usize,
}

impl<'a> BoxRef<'a> {
    #[inline]
    fn own(&self) -> &'a AirBox {
        &self.tile.boxes[self.index]
    }

    #[inline]
    pub fn low(&self) -> Vec3 {
        (corner_of(self.key) + self.own().low()).as_vec3()
    }

    #[inline]
    pub fn high(&self) -> Vec3 {
        (corner_of(self.key) + self.own().high()).as_vec3()
    }

    /// The low corner and the high one.
    #[inline(always)]
    pub fn corners(&self) -> [Vec3A; 2] {
        let corner = corner_of(self.key);
        [(corner + self.own().low()).as_vec3a(), (corner + self.own().high()).as_vec3a()]
    }

    /// The point of the box that is nearest to another, and `inset` from its faces.
    #[inline]
    pub fn nearest(&self, point: Vec3, inset: f32) -> Vec3 {
        point.max(self.low() + inset).min(self.high() - inset)
    }

    #[inline]
    pub fn zone(&self) -> Option<&'a AirZone> {
        Some(&self.tile.zones[usize::from(self.own().zone.checked_sub(1)?)])
    }

    #[inline]
    pub fn is_sliver(&self) -> bool {
        self.own().is_sliver()
    }

    #[inline]
    pub fn id(&self) -> BoxId {
        (self.key, self.index as u32)
    }
}

/// Names a box until its map changes.
pub(super) type BoxId = (TileKey, u32);

impl AirMap {
    pub(super) fn new(settings: AirSettings) -> Self {
        let nothing = || AirTile::new(Vec::new(), Vec::new());
        Self {
            settings,
            tiles: OrderedMap::default(),
            sky: nothing().into(),
            extent: None,
            nothing: nothing(),
            terrains: Vec::new(),
            water: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn tile(&self, key: TileKey) -> &AirTile {
        match self.tiles.get(&key) {
            Some(tile) => tile,
            None if self.extent.is_some_and(|extent| extent.contains(key)) => &self.sky,
            None => &self.nothing,
        }
    }

    #[inline]
    pub(super) fn get(&self, (key, index): BoxId) -> BoxRef<'_> {
        BoxRef { key, tile: self.tile(key), index: index as usize }
    }

    pub(super) fn box_at(&self, point: Vec3) -> Option<BoxRef<'_>> {
        let voxel = voxel_at(point.into());
        let key = tile_of(voxel);
        let tile = self.tile(key);
        Some(BoxRef { key, tile, index: tile.box_at(voxel - corner_of(key))? })
    }

    /// The neighbour of a box that holds a point, which is just outside that box.
    #[inline]
    pub(super) fn box_beside<'a>(&'a self, from: BoxRef<'a>, point: Vec3A) -> Option<BoxRef<'a>> {
        let voxel = voxel_at(point);
        let key = tile_of(voxel);
        let local = voxel - corner_of(key);
        let step = (key.x - from.key.x, key.z - from.key.z);
        let tile = if step == (0, 0) { from.tile } else { self.tile(key) };
        let likely = if step == (0, 0) { tile.neighbours(from.index) } else { &[] };
        // A long list of neighbours takes longer to go through than the tile's index.
        let mut few = likely.iter().take(MAX_TRIED_NEIGHBOURS).map(|&index| usize::from(index));
        let index =
            few.find(|&index| tile.boxes[index].contains(local)).or_else(|| tile.box_at(local))?;
        Some(BoxRef { key, tile, index })
    }

    /// Visits each box that shares a face with one.
    #[inline]
    pub(super) fn for_each_neighbour<'a>(
        &'a self,
        of: BoxRef<'a>,
        kinds: BoxKinds,
        mut visit: impl FnMut(BoxRef<'a>),
    ) {
        let mut lists = SmallVec::<[_; 5]>::new();
        lists.push((of.key, of.tile, of.tile.neighbours(of.index), None));
        for side in (0..SIDES.len()).filter(|&side| is_on_side(of.own(), side)) {
            let key = of.key.beside(side as u8);
            let tile = self.tile(key);
            lists.push((key, tile, tile.boxes_on_side(side ^ 2), Some(SIDES[side].0)));
        }
        // `visit` is called in one place, so that it is inlined.
        for (key, tile, list, axis) in lists {
            for index in tile.only(kinds, list).iter().map(|&index| usize::from(index)) {
                if axis.is_none_or(|axis| of.own().faces(&tile.boxes[index], axis)) {
                    visit(BoxRef { key, tile, index });
                }
            }
        }
    }

    /// The boxes that come within `reach` of a point along every axis.
    pub(super) fn boxes_near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = BoxRef<'_>> {
        let [low, high]: [IVec3; 2] =
            [point - reach, point + reach].map(|corner| corner.floor().as_ivec3());
        TileRange { low: tile_of(low), high: tile_of(high) }.keys().flat_map(move |key| {
            let tile = self.tile(key);
            let [low, high] = [low, high].map(|corner| corner - corner_of(key));
            let is_near = move |one: &AirBox| (one.high().cmpgt(low) & one.low().cmple(high)).all();
            let indices = (0..tile.boxes.len()).filter(move |&index| is_near(&tile.boxes[index]));
            indices.map(move |index| BoxRef { key, tile, index })
        })
    }

    /// The boxes of the tiles that have anything in them.
    pub fn box_count(&self) -> usize {
        self.tiles.values().map(|tile| tile.boxes.len()).sum()
    }

    /// The terrains other than water.
    pub fn terrains(&self) -> impl Iterator<Item = &Terrain> {
        self.terrains.iter().map(|(terrain, _)| terrain)
    }

    pub fn has_terrains(&self) -> bool {
        !self.terrains.is_empty()
    }

    /// The free space within `reach` of a point, as boxes. All are metres.
    pub fn free_space_near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = Aabb> {
        let point = self.settings.to_voxels(point);
        let reach = reach / self.settings.voxel();
        self.boxes_near(point, reach).map(move |one| {
            let corners = [one.low().max(point - reach), one.high().min(point + reach)];
            Aabb::from_points(corners.map(|corner| self.settings.to_metres(corner)))
        })
    }
}
