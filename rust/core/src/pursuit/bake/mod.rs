//! Turns the colliders round one tile into polygons, patches and links. It runs on any thread.

mod erosion;
mod jumps;
mod recast;
mod solids;

use super::costs::Terrain;
use super::links::Link;
use super::patches::Summary;
use super::polygon::Outline;
use super::settings::{BakeSettings, TileKey};
use crate::mirror::{Aabb, Collider, Mirror, transformed};
use glam::{Affine3A, Vec3};
use parry3d::bounding_volume::BoundingVolume;
use smallvec::SmallVec;

/// Recast has this many area numbers besides those for plain ground and for none.
const MAX_TERRAINS: usize = 62;

/// A box that paints the mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Volume {
    /// Places the cube from -1 to 1.
    pub transform: Affine3A,
    pub terrain: Terrain,
    pub priority: i64,
}

impl Volume {
    pub fn bounds(&self) -> Aabb {
        transformed(&Aabb::new(Vec3::NEG_ONE, Vec3::ONE), &self.transform)
    }
}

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
    pub problem: Option<&'static str>,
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
        Self { key, settings, colliders, volumes }
    }

    pub(super) fn failed(key: TileKey) -> BakedTile {
        let problem = Some("could not be baked");
        BakedTile {
            key,
            problem,
            fingerprint: 0,
            polygons: Vec::new(),
            terrains: Vec::new(),
            summary: Summary::default(),
            links: Vec::new(),
        }
    }

    pub fn bake(mut self) -> BakedTile {
        // The same level gives the same mesh, in whatever order it was built.
        let place = |collider: &Collider| {
            collider.bounds().map(|bounds| {
                [bounds.mins, bounds.maxs].map(|corner| corner.to_array().map(f32::to_bits))
            })
        };
        self.colliders.sort_by_key(place);
        let mut terrains = vec![Terrain::default()];
        let mut problem = None;
        let mut painted = Vec::new();
        for volume in &self.volumes {
            if !terrains.contains(&volume.terrain) && terrains.len() <= MAX_TERRAINS {
                terrains.push(volume.terrain.clone());
            }
            match terrains.iter().position(|terrain| *terrain == volume.terrain) {
                Some(index) => painted.push((volume, index as u8)),
                None => {
                    problem =
                        Some("has more than 62 different terrains, and the rest were left out")
                }
            }
        }
        let Some(mut polygons) =
            recast::polygons(self.key, &self.settings, &self.colliders, &painted, &mut problem)
        else {
            return Self::failed(self.key);
        };
        solids::remove_buried(&mut polygons, &self.colliders);
        let summary = Summary::of(&mut polygons, self.key, &self.settings.tile_bounds(self.key));
        let links = if self.settings.generates_links() {
            jumps::generate(&polygons, &self.settings, &Mirror::from_iter(self.colliders))
        } else {
            Vec::new()
        };
        BakedTile {
            key: self.key,
            problem,
            fingerprint: fingerprint(&polygons, &terrains),
            polygons,
            terrains,
            summary,
            links,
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
