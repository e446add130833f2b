//! Puts tiles into the mesh and takes them out, and stitches their border edges to those of their neighbours
//! with portals.

use super::baked_tile::{Across, BakedTile};
use super::link::{LinkFlags, LinkSource};
use super::navmesh::NavMesh;
use super::polygon::{BorderEdge, Exit, Exits, MIN_OVERLAP, Polygon, Portal, Tile};
use super::tile_key::TileKey;
use super::zone::ZoneId;
use super::zone_table::Unstamped;
use crate::collision::{Aabb, BoundingVolume};
use glam::Vec3;
use smallvec::SmallVec;

impl NavMesh {
    /// Puts a tile in place of the old one. Returns whether anything differs.
    pub fn install(&mut self, mut baked: BakedTile) -> bool {
        let key = baked.key;
        self.coverage.awaited.remove(&key);
        if let Some(tile) =
            self.tiles.get_mut(&key).filter(|tile| tile.fingerprint == baked.fingerprint)
        {
            tile.recipe = baked.recipe;
            return self.set_links(LinkSource::Tile(key), baked.links);
        }
        self.note_new_ground();
        let stamped = self.stamp(&mut baked);
        self.put(baked, stamped);
        true
    }

    pub(super) fn put(
        &mut self,
        baked: BakedTile,
        stamped: Option<(Unstamped, Vec<(ZoneId, u16)>)>,
    ) {
        let key = baked.key;
        let (unstamped, marks) = stamped.unzip();
        self.remove_polygons(key, true);
        self.remove_summary(key);
        let mut summary = baked.summary;
        for region in &mut summary.regions {
            let number = usize::from(region.terrain).checked_sub(baked.terrains.len());
            let (zone, ground) = number.zip(marks.as_ref()).map(|(at, marks)| marks[at]).unzip();
            let ground = &baked.terrains[usize::from(ground.unwrap_or(region.terrain))];
            region.terrain = self.terrains.acquire(ground, zone);
        }
        let mut tile = Tile {
            polygons: Vec::with_capacity(baked.polygons.len()),
            borders: Vec::new(),
            fingerprint: baked.fingerprint,
            recipe: baked.recipe,
            unstamped: unstamped.map(Box::new),
        };
        let (mut inner_edges, mut extents) =
            (Vec::new(), vec![Aabb::new_invalid(); summary.regions.len()]);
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
            let bounds = polygon.outline.bounds();
            tile.polygons.push((bounds, id));
            extents[polygon.region as usize].merge(&bounds);
            self.exits.resize_with(self.exits.len().max(id as usize + 1), Exits::default);
            self.polygons.insert(Polygon {
                terrain: summary.regions[polygon.region as usize].terrain,
                region: polygon.region,
                salt: self.revision,
                tile: key,
                arriving_links: Vec::new(),
                outline: polygon.outline,
                across: polygon.across,
            });
        }
        for (region, bounds) in summary.regions.iter().zip(&extents) {
            self.terrains.cover(region.terrain, bounds);
        }
        for (id, other, left, right) in inner_edges {
            self.join(id, tile.polygons[other as usize].1, left, right);
        }
        tile.borders.iter().for_each(|&edge| self.stitch(key, edge));
        self.tiles.insert(key, tile);
        self.summaries.insert(key, summary);
        self.replace_links(LinkSource::Tile(key), baked.links);
        self.anchor_links_in(key);
    }

    /// Frees a tile's polygons and keeps its regions.
    pub fn drop_tile(&mut self, key: TileKey) {
        self.remove_polygons(key, false);
        self.replace_links(LinkSource::Tile(key), Vec::new());
        if let Some(summary) = self.summaries.get_mut(&key) {
            summary.shrink(|terrain| self.terrains.release(terrain));
        }
    }

    /// Makes a tile as if it had never been baked.
    pub fn forget(&mut self, key: TileKey) {
        self.remove_polygons(key, true);
        self.replace_links(LinkSource::Tile(key), Vec::new());
        self.remove_summary(key);
    }

    fn remove_summary(&mut self, key: TileKey) {
        let summary = self.summaries.swap_remove(&key).unwrap_or_default();
        summary.regions.iter().for_each(|region| self.terrains.release(region.terrain));
    }

    fn remove_polygons(&mut self, key: TileKey, forgetting: bool) {
        self.revision = self.revision.wrapping_add(1);
        let Some(tile) = self.tiles.swap_remove(&key) else { return };
        self.release_links_in(key, forgetting);
        for (_, id) in tile.polygons {
            self.polygons.remove(id as usize);
            for exit in std::mem::take(&mut self.exits[id as usize].0) {
                let beyond = self.portals.remove(exit.portal as usize).to as usize;
                if self.polygons.get(beyond).is_some_and(|neighbour| neighbour.tile != key) {
                    self.exits[beyond].0.retain(|back| back.portal != exit.twin);
                    self.portals.remove(exit.twin as usize);
                }
            }
        }
    }

    /// Joins a border edge to the next tile's. They are matched by overlap and height, because they rarely
    /// share corners.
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
                            < self.settings.seam_height();
                    meets.then_some((other.polygon, left, right))
                },
            );
        for (other, left, right) in seams.collect::<SmallVec<[_; 4]>>() {
            self.join(edge.polygon, other, left, right);
        }
    }

    fn join(&mut self, a: u32, b: u32, left: Vec3, right: Vec3) {
        let point = left.midpoint(right);
        let there = self.portals.insert(Portal {
            from: a,
            to: b,
            arrival: point,
            left,
            right,
            toll: 0.0,
            link: None,
        }) as u32;
        let back = self.portals.insert(Portal {
            from: b,
            to: a,
            arrival: point,
            left: right,
            right: left,
            toll: 0.0,
            link: None,
        }) as u32;
        for (from, to, portal, twin) in [(a, b, there, back), (b, a, back, there)] {
            self.note_new_portal(portal);
            let terrain = self.polygon(to).terrain;
            self.exits[from as usize].0.push(Exit {
                point,
                portal,
                to,
                twin,
                terrain,
                flags: LinkFlags::empty(),
            });
        }
    }
}
