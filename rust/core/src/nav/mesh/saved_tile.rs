//! One tile of a saved bake, and the checks that let the mesh trust it.

use super::baked_tile::{Across, BakedPolygon, BakedTile};
use super::link::{Link, LinkKind};
use super::outline::Outline;
use super::settings::BakeSettings;
use super::terrain::Terrain;
use super::tile_key::TileKey;
use super::zone_table::Unstamped;
use crate::collision::BoundingVolume;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The kinds of link that a bake generates, in the order of their saved numbers.
const LINK_KINDS: [LinkKind; 3] = [LinkKind::Jump, LinkKind::Drop, LinkKind::Climb];
/// What is across an edge is saved as 0 for a wall, then the tile's four sides, then its polygons.
const FIRST_POLYGON: u32 = 5;
/// A tile with more terrains than this is taken to be damaged.
const MAX_TERRAINS: usize = 4096;

type Point = [f32; 3];

#[derive(Serialize, Deserialize)]
struct SavedPolygon {
    /// How many of the tile's next corners and triangles belong to this polygon.
    corners: u32,
    triangles: u32,
    terrain: u16,
}

#[derive(Serialize, Deserialize)]
struct SavedLink {
    kind: u8,
    ends: [Point; 2],
    via: Option<[Point; 2]>,
    extra_cost: f32,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedTile {
    /// Each terrain's kind, travel cost and entry cost.
    terrains: Vec<(String, f32, f32)>,
    polygons: Vec<SavedPolygon>,
    /// Each corner, with what is across the edge that starts there.
    corners: Vec<(Point, u32)>,
    triangles: Vec<[Point; 3]>,
    links: Vec<SavedLink>,
}

impl SavedTile {
    pub fn of(Unstamped { polygons, terrains }: Unstamped, links: &[Link]) -> Self {
        let link = |link: &Link| {
            Some(SavedLink {
                kind: LINK_KINDS.iter().position(|&kind| kind == link.kind)? as u8,
                ends: [link.from, link.to].map(Into::into),
                via: link.via.map(|via| via.map(Into::into)),
                extra_cost: link.extra_cost,
            })
        };
        let terrain = |Terrain { kind, travel, entry }| (kind.to_string(), travel, entry);
        let mut saved = Self {
            terrains: terrains.into_iter().map(terrain).collect(),
            links: links.iter().filter_map(link).collect(),
            ..Self::default()
        };
        for BakedPolygon { outline: Outline { corners, surface }, across, terrain, .. } in polygons
        {
            saved.polygons.push(SavedPolygon {
                corners: corners.len() as u32,
                triangles: surface.len() as u32,
                terrain,
            });
            let numbers = across.into_iter().map(|across| match across {
                Across::Wall => 0,
                Across::Border(side) => 1 + u32::from(side),
                Across::Polygon(other) => FIRST_POLYGON + u32::from(other),
            });
            saved.corners.extend(corners.into_iter().map(Point::from).zip(numbers));
            saved.triangles.extend(surface.iter().map(|triangle| triangle.map(Point::from)));
        }
        saved
    }

    /// Checks the tile and converts it. Returns `None` if no bake could have made it.
    pub fn restore(self, key: TileKey, settings: &BakeSettings) -> Option<BakedTile> {
        let zone = settings.tile_bounds(key).loosened(settings.influence());
        let is_near =
            |&point: &Point| Vec3::from(point).clamp(zone.mins, zone.maxs) == point.into();
        let is_cost = |cost: f32| (0.0..=f32::INFINITY).contains(&cost);
        let mut link_points =
            self.links.iter().flat_map(|link| link.ends.iter().chain(link.via.iter().flatten()));
        let count = u16::try_from(self.polygons.len()).ok()?;
        let is_sound = self.corners.iter().all(|(point, _)| is_near(point))
            && self.triangles.as_flattened().iter().all(is_near)
            && link_points.all(is_near)
            && self.links.iter().all(|link| is_cost(link.extra_cost))
            && self.terrains.len() <= MAX_TERRAINS
            && self.terrains.iter().all(|&(_, travel, entry)| travel > 0.0 && is_cost(entry));
        if !is_sound {
            return None;
        }

        let mut corners = &self.corners[..];
        let mut triangles = &self.triangles[..];
        let mut polygons = Vec::with_capacity(count.into());
        for (saved, index) in self.polygons.iter().zip(0..) {
            let ring = corners.split_off(..saved.corners as usize).filter(|ring| ring.len() > 2)?;
            let surface = triangles.split_off(..saved.triangles as usize)?;
            let across = |&(_, number): &(Point, u32)| match number {
                0 => Some(Across::Wall),
                1..FIRST_POLYGON => Some(Across::Border(number as u8 - 1)),
                _ => u16::try_from(number - FIRST_POLYGON)
                    .ok()
                    .filter(|&other| other < count && other != index)
                    .map(Across::Polygon),
            };
            polygons.push(BakedPolygon {
                outline: Outline {
                    corners: ring.iter().map(|&(point, _)| point.into()).collect(),
                    surface: surface.iter().map(|triangle| triangle.map(Vec3::from)).collect(),
                },
                across: ring.iter().map(across).collect::<Option<_>>()?,
                terrain: Some(saved.terrain)
                    .filter(|&terrain| usize::from(terrain) < self.terrains.len())?,
                region: 0,
            });
        }
        let link = |saved: &SavedLink| {
            let plain = Link::new(
                *LINK_KINDS.get(usize::from(saved.kind))?,
                saved.ends[0].into(),
                saved.ends[1].into(),
            );
            Some(Link {
                via: saved.via.map(|via| via.map(Vec3::from)),
                extra_cost: saved.extra_cost,
                ..plain
            })
        };
        let links = self.links.iter().map(link).collect::<Option<_>>()?;
        let terrains = self.terrains.into_iter().map(|(kind, travel, entry)| Terrain {
            kind: kind.into(),
            travel,
            entry,
        });
        Some(BakedTile { links, ..BakedTile::new(key, settings, polygons, terrains.collect()) })
    }
}
