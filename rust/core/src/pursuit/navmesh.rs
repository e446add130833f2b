//! The baked tiles, stitched into one graph.

use super::bake::{Across, BakedTile};
use super::costs::{Costs, Terrain, Terrains};
use super::links::{LinkKind, LinkSource, Links};
use super::patches::Summary;
use super::polygon::Outline;
use super::settings::{BakeSettings, TileKey, TileRange};
use crate::mirror::Aabb;
use glam::Vec3;
use rustc_hash::FxHashMap;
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
struct BorderEdge {
    side: u8,
    polygon: u32,
    left: Vec3,
    right: Vec3,
}

pub(super) struct Tile {
    pub polygons: Vec<(Aabb, u32)>,
    borders: Vec<BorderEdge>,
    fingerprint: u64,
}

/// What is known of the tiles that have never been baked.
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
        *self = Self {
            settings,
            horizon: self.horizon,
            revision: self.revision.wrapping_add(1),
            ..Self::default()
        };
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

    /// Puts a tile in place of the old one. Returns whether anything differs.
    pub fn install(&mut self, baked: BakedTile) -> bool {
        let key = baked.key;
        if self.tiles.get(&key).is_some_and(|tile| tile.fingerprint == baked.fingerprint) {
            return self.set_links(LinkSource::Tile(key), baked.links);
        }
        self.forget(key);
        let mut summary = baked.summary;
        summary.patches.iter_mut().for_each(|patch| {
            patch.terrain = self.terrains.acquire(&baked.terrains[patch.terrain as usize])
        });
        let mut tile = Tile {
            polygons: Vec::with_capacity(baked.polygons.len()),
            borders: Vec::new(),
            fingerprint: baked.fingerprint,
        };
        let mut inner_edges = Vec::new();
        for (index, polygon) in baked.polygons.into_iter().enumerate() {
            let id = self.polygons.vacant_key() as u32;
            for ((left, right), &across) in polygon.outline.edges().zip(&polygon.across) {
                match across {
                    Across::Polygon(other) if usize::from(other) > index => {
                        inner_edges.push((id, other, left, right))
                    }
                    Across::Border(side) => {
                        tile.borders.push(BorderEdge { side, polygon: id, left, right })
                    }
                    _ => {}
                }
            }
            tile.polygons.push((polygon.outline.bounds(), id));
            self.polygons.insert(Polygon {
                exits: SmallVec::new(),
                terrain: summary.patches[polygon.patch as usize].terrain,
                patch: polygon.patch,
                serial: self.revision,
                tile: key,
                arriving_links: Vec::new(),
                outline: polygon.outline,
            });
        }
        for (id, other, left, right) in inner_edges {
            self.join(id, tile.polygons[other as usize].1, left, right);
        }
        tile.borders.iter().for_each(|&edge| self.stitch(key, edge));
        self.tiles.insert(key, tile);
        self.summaries.insert(key, summary);
        self.anchor_links_in(key);
        self.set_links(LinkSource::Tile(key), baked.links);
        true
    }

    /// Frees a tile's polygons and keeps its patches.
    pub fn drop_tile(&mut self, key: TileKey) {
        self.remove_polygons(key, false);
        if let Some(summary) = self.summaries.get_mut(&key) {
            summary.shrink(|terrain| self.terrains.release(terrain));
        }
    }

    /// Makes a tile as if it had never been baked.
    pub fn forget(&mut self, key: TileKey) {
        self.remove_polygons(key, true);
        let summary = self.summaries.remove(&key).unwrap_or_default();
        summary.patches.iter().for_each(|patch| self.terrains.release(patch.terrain));
    }

    fn remove_polygons(&mut self, key: TileKey, forgetting: bool) {
        self.revision = self.revision.wrapping_add(1);
        let Some(tile) = self.tiles.remove(&key) else { return };
        self.release_links_in(key, forgetting);
        for (_, id) in tile.polygons {
            for exit in self.polygons.remove(id as usize).exits {
                let beyond = self.gates.remove(exit.gate as usize).to;
                if let Some(neighbour) =
                    self.polygons.get_mut(beyond as usize).filter(|neighbour| neighbour.tile != key)
                {
                    neighbour.exits.retain(|back| back.gate != exit.twin);
                    self.gates.remove(exit.twin as usize);
                }
            }
        }
    }

    /// Border edges rarely share corners, so they are matched by overlap and height.
    fn stitch(&mut self, key: TileKey, edge: BorderEdge) {
        let Some(neighbour) = self.tiles.get(&key.beside(edge.side)) else { return };
        let heading = (edge.right - edge.left).with_y(0.0).normalize_or_zero();
        let seams =
            neighbour.borders.iter().filter(|other| other.side == edge.side ^ 2).filter_map(
                |other| {
                    let left = if (other.right - edge.left).dot(heading) > 0.0 {
                        other.right
                    } else {
                        edge.left
                    };
                    let right = if (other.left - edge.right).dot(heading) < 0.0 {
                        other.left
                    } else {
                        edge.right
                    };
                    let height_on =
                        |polygon| self.polygon(polygon).outline.grounded(left.midpoint(right)).y;
                    let meets = (right - left).dot(heading) > MIN_OVERLAP
                        && (height_on(edge.polygon) - height_on(other.polygon)).abs()
                            < self.seam_height();
                    meets.then_some((other.polygon, left, right))
                },
            );
        for (other, left, right) in seams.collect::<SmallVec<[_; 4]>>() {
            self.join(edge.polygon, other, left, right);
        }
    }

    /// Two floors are at least an agent's height apart, so anything nearer than half that is one floor.
    pub(super) fn seam_height(&self) -> f32 {
        self.settings.agent_height / 2.0
    }

    fn join(&mut self, a: u32, b: u32, left: Vec3, right: Vec3) {
        let point = left.midpoint(right);
        let there = self.gates.insert(Gate {
            from: a,
            to: b,
            arrival: point,
            left,
            right,
            toll: 0.0,
            link: NONE,
        }) as u32;
        let back = self.gates.insert(Gate {
            from: b,
            to: a,
            arrival: point,
            left: right,
            right: left,
            toll: 0.0,
            link: NONE,
        }) as u32;
        for (from, to, gate, twin) in [(a, b, there, back), (b, a, back, there)] {
            let terrain = self.polygon(to).terrain;
            self.polygons[from as usize].exits.push(Exit {
                point,
                gate,
                to,
                twin,
                terrain,
                kind: LinkKind::Walk,
            });
        }
    }
}
