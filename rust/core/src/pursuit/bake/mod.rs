//! Turns the colliders round one tile into polygons, patches and links. It runs on any thread.

mod erosion;
mod jumps;
mod meshing;
mod narrows;
mod plain;
mod problem;
mod solids;
mod soup;
mod volumes;
mod voxels;

pub use problem::Problem;
pub use volumes::{Cuboid, Volume};

use super::costs::Terrain;
use super::links::Link;
use super::patches::Summary;
use super::polygon::Outline;
use super::settings::{BakeSettings, TileKey};
use crate::mirror::{Aabb, Collider, Mirror};
use parry3d::bounding_volume::BoundingVolume;
use smallvec::SmallVec;
use soup::Soup;
use voxels::Field;

/// Recast has this many area numbers besides those for plain ground and for none.
const MAX_TERRAINS: usize = 62;

/// What lies across one edge of a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Across {
    Wall,
    Polygon(u16),
    /// That side of the tile.
    Border(u8),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct BakedPolygon {
    pub outline: Outline,
    /// For the edge that starts at each corner.
    pub across: SmallVec<[Across; 6]>,
    /// Among the tile's.
    pub terrain: u16,
    pub patch: u16,
}

pub struct BakedTile {
    pub key: TileKey,
    /// What had to be left out, if anything.
    pub problem: Option<Problem>,
    /// Equal for two bakes with the same polygons.
    pub(super) fingerprint: u64,
    pub(super) polygons: Vec<BakedPolygon>,
    pub(super) terrains: Vec<Terrain>,
    pub(super) summary: Summary,
    pub(super) links: Vec<Link>,
}

pub struct TileJob {
    pub key: TileKey,
    settings: BakeSettings,
    colliders: Vec<Collider>,
    /// Lowest priority first.
    volumes: Vec<Volume>,
    bounds: Option<Cuboid>,
}

impl TileJob {
    /// Copies what the bake needs, which is cheap: shapes are shared.
    pub fn new<'a>(
        key: TileKey,
        settings: BakeSettings,
        mirror: &Mirror,
        volumes: impl Iterator<Item = &'a Volume>,
    ) -> Self {
        let region = settings.tile_bounds(key).loosened(settings.influence());
        let is_baked = |collider: &&Collider| {
            collider.owner.is_ground && collider.owner.layers & settings.mask != 0
        };
        let colliders = mirror.within(&region).filter(is_baked).cloned().collect();
        let mut volumes: Vec<_> =
            volumes.filter(|volume| volume.bounds().intersects(&region)).cloned().collect();
        volumes.sort_by_key(|volume| volume.priority);
        Self { key, settings, colliders, volumes, bounds: None }
    }

    /// Leaves out the ground that is not in `bounds`.
    pub fn within(self, bounds: Option<Cuboid>) -> Self {
        Self { bounds, ..self }
    }

    /// The tile and its border, between the heights that are baked.
    fn region(&self) -> Aabb {
        let border = self.settings.border_cells() as f32 * self.settings.cell_size;
        let region = self.settings.tile_bounds(self.key).loosened(border);
        let heights = self.bounds.map_or(region, |bounds| bounds.bounds().loosened(border));
        Aabb::new(region.mins.with_y(heights.mins.y), region.maxs.with_y(heights.maxs.y))
    }

    pub(super) fn failed(key: TileKey) -> BakedTile {
        BakedTile {
            key,
            problem: Some(Problem::Failed),
            fingerprint: 0,
            polygons: Vec::new(),
            terrains: Vec::new(),
            summary: Summary::default(),
            links: Vec::new(),
        }
    }

    /// The tile, if it is empty or a plain floor and that can be told in a few microseconds.
    pub fn bake_at_once(&self) -> Option<BakedTile> {
        let region = self.region();
        let is_simple = |collider: &Collider| {
            collider.is_simple_in(&collider.height_limited(&region), plain::QUICK_TRIANGLES)
        };
        let is_quick =
            self.colliders.len() <= plain::MAX_COLLIDERS && self.colliders.iter().all(is_simple);
        let polygons = is_quick.then(|| plain::polygons(self))??;
        let has_rim = polygons.iter().any(|polygon| polygon.across.contains(&Across::Wall));
        (!has_rim || !self.settings.generates_links())
            .then(|| self.finish(polygons, vec![Terrain::default()], None))
    }

    pub fn bake(mut self) -> BakedTile {
        // The same level gives the same mesh, in whatever order it was built.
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
            let mirror = Mirror::from_iter(self.colliders);
            tile.links = jumps::generate(&tile.polygons, &self.settings, &mirror);
        }
        tile
    }

    fn bake_from_voxels(&self) -> BakedTile {
        let mut terrains = vec![Terrain::default()];
        let mut problem = None;
        let mut painted = Vec::new();
        for volume in &self.volumes {
            if !terrains.contains(&volume.terrain) && terrains.len() <= MAX_TERRAINS {
                terrains.push(volume.terrain.clone());
            }
            match terrains.iter().position(|terrain| *terrain == volume.terrain) {
                Some(index) => painted.push((volume, index as u8)),
                None => problem = Some(Problem::TooManyTerrains),
            }
        }
        let Some(mut polygons) = self.polygons(&painted, &mut problem) else {
            return Self::failed(self.key);
        };
        solids::remove_buried(&mut polygons, &self.colliders);
        self.finish(polygons, terrains, problem)
    }

    /// `None` if Recast fails.
    fn polygons(
        &self,
        painted: &[(&Volume, u8)],
        problem: &mut Option<Problem>,
    ) -> Option<Vec<BakedPolygon>> {
        let (settings, region) = (&self.settings, self.region());
        let (soup, mut polygons) = (Soup::gather(&self.colliders, &region), Vec::new());
        for band in soup.bands(&region, settings, problem) {
            let mut field = Field::new(settings, &region, band);
            let mut ground = field.walkable_ground(&soup, problem)?;
            if ground.span_count() == 0 {
                continue;
            }
            field.paint(&mut ground, painted);
            self.bounds.iter().for_each(|bounds| field.crop(&mut ground, bounds));
            let (first, mut more) =
                (polygons.len() as u16, field.polygons(self.key, &mut ground, problem)?);
            u16::try_from(polygons.len() + more.len()).ok()?;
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
        mut polygons: Vec<BakedPolygon>,
        terrains: Vec<Terrain>,
        problem: Option<Problem>,
    ) -> BakedTile {
        let summary = Summary::of(&mut polygons, self.key, &self.settings.tile_bounds(self.key));
        BakedTile {
            key: self.key,
            problem,
            fingerprint: fingerprint(&polygons, &terrains),
            polygons,
            terrains,
            summary,
            links: Vec::new(),
        }
    }
}

fn fingerprint(polygons: &[BakedPolygon], terrains: &[Terrain]) -> u64 {
    use std::hash::{DefaultHasher, Hash, Hasher};
    let mut hasher = DefaultHasher::new();
    for polygon in polygons {
        let terrain = &terrains[polygon.terrain as usize];
        (&terrain.kind, terrain.travel.to_bits(), terrain.entry.to_bits()).hash(&mut hasher);
        let points = polygon.outline.corners.iter().chain(polygon.outline.surface.iter().flatten());
        points.for_each(|point| point.to_array().map(f32::to_bits).hash(&mut hasher));
    }
    hasher.finish()
}

#[cfg(test)]
mod tests;
