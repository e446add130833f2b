//! One tile's bake, from its colliders to its polygons.

use super::soup::TriangleSoup;
use super::volumes::{Cuboid, Volume};
use super::voxels::VoxelField;
use super::{flat, jumps, plain, solids};
use crate::collision::{Aabb, Collider, CollisionCache};
use crate::nav::mesh::{
    Across, BakeFault, BakeProblem, BakeSettings, BakedPolygon, BakedTile, SavedBake, Terrain,
    TileKey,
};
use parry3d::bounding_volume::BoundingVolume;

/// Recast has this many area numbers besides those for plain ground and for none.
const MAX_TERRAINS: usize = 62;

#[derive(Clone)]
pub(in crate::nav) struct TileJob {
    pub key: TileKey,
    pub(super) settings: BakeSettings,
    pub(super) colliders: Vec<Collider>,
    /// The terrains' boxes, lowest priority first.
    pub(super) volumes: Vec<Volume>,
    pub(super) bounds: Option<Cuboid>,
}

impl TileJob {
    /// Copies what the bake needs, which is cheap: shapes are shared.
    pub fn new<'a>(
        key: TileKey,
        settings: BakeSettings,
        cache: &CollisionCache,
        volumes: impl Iterator<Item = &'a Volume>,
    ) -> Self {
        let zone = settings.tile_bounds(key).loosened(settings.influence());
        let is_baked = |collider: &&Collider| {
            collider.owner.is_level() && settings.heeds(collider.owner.layers)
        };
        let colliders = cache.within(&zone).filter(is_baked).cloned().collect();
        let mut volumes: Vec<_> =
            volumes.filter(|volume| volume.bounds().intersects(&zone)).cloned().collect();
        volumes.sort_by_key(|volume| volume.priority);
        Self { key, settings, colliders, volumes, bounds: None }
    }

    /// Leaves out the ground that is not in `bounds`.
    pub fn within(self, bounds: Option<Cuboid>) -> Self {
        Self { bounds, ..self }
    }

    /// Returns the box of the tile and its border, between the heights that are baked.
    pub(super) fn zone(&self) -> Aabb {
        let border = self.settings.border_cells() as f32 * self.settings.cell_size;
        let zone = self.settings.tile_bounds(self.key).loosened(border);
        let heights = self.bounds.map_or(zone, |bounds| bounds.bounds().loosened(border));
        Aabb::new(zone.mins.with_y(heights.mins.y), zone.maxs.with_y(heights.maxs.y))
    }

    pub fn failed(key: TileKey) -> BakedTile {
        BakedTile { problem: Some(BakeProblem::Failed), ..BakedTile::empty(key) }
    }

    /// Bakes a tile that is empty or a plain floor, if that can be told in a few microseconds. Returns `None`
    /// for any other.
    pub fn bake_at_once(&self) -> Option<BakedTile> {
        if self.settings.plane.is_some() {
            return (self.colliders.is_empty() && self.volumes.is_empty())
                .then(|| self.bake_flat());
        }
        let zone = self.zone();
        let is_simple = |collider: &Collider| {
            collider.is_simple_in(&collider.height_limited(&zone), plain::QUICK_TRIANGLES)
        };
        let is_quick =
            self.colliders.len() <= plain::MAX_COLLIDERS && self.colliders.iter().all(is_simple);
        if !is_quick {
            return None;
        }
        let polygons = plain::polygons(self)?;
        let has_rim = polygons.iter().any(|polygon| polygon.across.contains(&Across::Wall));
        // A tile of a triangle mesh is worth saving, because it is quick only once that mesh has its tree.
        (!has_rim || !self.settings.generates_links()).then(|| BakedTile {
            recipe: self.colliders.iter().any(Collider::is_mesh).then(|| self.recipe()),
            ..self.finish(polygons, vec![Terrain::default()], None)
        })
    }

    /// Takes the tile from a saved bake. One that was saved without upward jumps keeps its polygons, and gets its
    /// links afresh.
    pub fn load(&self, saved: &SavedBake) -> Result<BakedTile, BakeFault> {
        let found = saved.tile(self.key, &self.settings, || self.recipe());
        if !matches!(found, Err(BakeFault::Outdated)) || !self.settings.generates_upward_jumps() {
            return found;
        }
        let settings = BakeSettings { max_jump_height: 0.0, ..self.settings };
        let tile =
            saved.tile(self.key, &settings, || Self { settings, ..self.clone() }.recipe())?;
        let cache = CollisionCache::from_iter(self.colliders.iter().cloned());
        let links = jumps::generate(&tile.polygons, &self.settings, &cache);
        Ok(BakedTile { links, recipe: Some(self.recipe()), ..tile })
    }

    fn bake_flat(&self) -> BakedTile {
        match flat::polygons(self) {
            Some((polygons, terrains)) => self.finish(polygons, terrains, None),
            None => Self::failed(self.key),
        }
    }

    pub fn bake(self) -> BakedTile {
        let recipe = self.recipe();
        let tile =
            if self.settings.plane.is_some() { self.bake_flat() } else { self.bake_spatial() };
        // A tile with a problem is never saved, so that each run warns of it.
        BakedTile { recipe: tile.problem.is_none().then_some(recipe), ..tile }
    }

    fn bake_spatial(mut self) -> BakedTile {
        // Sorting makes the same level give the same mesh, in whatever order it was built.
        let place = |collider: &Collider| {
            collider.bounds().map(|bounds| {
                [bounds.mins, bounds.maxs].map(|corner| corner.to_array().map(f32::to_bits))
            })
        };
        self.colliders.sort_by_key(place);
        let mut tile = match plain::polygons(&self) {
            Some(polygons) => self.finish(polygons, vec![Terrain::default()], None),
            None => self.bake_from_voxels(),
        };
        if self.settings.generates_links() {
            let cache = CollisionCache::from_iter(self.colliders);
            tile.links = jumps::generate(&tile.polygons, &self.settings, &cache);
        }
        tile
    }

    pub(super) fn bake_from_voxels(&self) -> BakedTile {
        let mut terrains = vec![Terrain::default()];
        let mut problem = None;
        let mut painted = Vec::new();
        for volume in &self.volumes {
            if !terrains.contains(&volume.terrain) && terrains.len() <= MAX_TERRAINS {
                terrains.push(volume.terrain.clone());
            }
            match terrains.iter().position(|terrain| *terrain == volume.terrain) {
                Some(index) => painted.push((volume, index as u8)),
                None => problem = Some(BakeProblem::TooManyTerrains),
            }
        }
        let Some(mut polygons) = self.polygons(&painted, &mut problem) else {
            return Self::failed(self.key);
        };
        solids::remove_buried(&mut polygons, &self.colliders);
        self.finish(polygons, terrains, problem)
    }

    /// Bakes each band of height in turn, and returns all their polygons. Returns `None` if Recast fails.
    fn polygons(
        &self,
        painted: &[(&Volume, u8)],
        problem: &mut Option<BakeProblem>,
    ) -> Option<Vec<BakedPolygon>> {
        let settings = &self.settings;
        let zone = self.zone();
        let soup = TriangleSoup::gather(&self.colliders, &zone);
        let mut polygons = Vec::new();
        for band in soup.bands(&zone, settings, problem) {
            let mut field = VoxelField::new(settings, &zone, band);
            let mut ground = field.walkable_ground(&soup, problem)?;
            if ground.span_count() == 0 {
                continue;
            }
            field.paint(&mut ground, painted);
            if let Some(bounds) = &self.bounds {
                field.crop(&mut ground, bounds);
            }
            let first = polygons.len() as u16;
            let mut more = field.polygons(self.key, &mut ground, problem)?;
            if polygons.len() + more.len() > usize::from(u16::MAX) {
                return None;
            }
            for across in more.iter_mut().flat_map(|polygon| &mut polygon.across) {
                if let Across::Polygon(other) = across {
                    *other += first;
                }
            }
            polygons.append(&mut more);
        }
        Some(polygons)
    }

    fn finish(
        &self,
        polygons: Vec<BakedPolygon>,
        terrains: Vec<Terrain>,
        problem: Option<BakeProblem>,
    ) -> BakedTile {
        BakedTile { problem, ..BakedTile::new(self.key, &self.settings, polygons, terrains) }
    }
}
