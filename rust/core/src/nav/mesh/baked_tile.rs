//! A tile as a bake hands it over, before it is stitched into the mesh.

use super::bake_problem::BakeProblem;
use super::link::Link;
use super::outline::Outline;
use super::regions::TileSummary;
use super::settings::BakeSettings;
use super::terrain::Terrain;
use super::tile_key::TileKey;
use crate::base::Digest;
use smallvec::SmallVec;

/// What lies across one edge of a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::nav) enum Across {
    Wall,
    Polygon(u16),
    /// The edge lies on the tile's side with this number.
    Border(u8),
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::nav) struct BakedPolygon {
    pub outline: Outline,
    /// What lies across the edge that starts at each corner.
    pub across: SmallVec<[Across; 6]>,
    /// An index into the tile's terrains.
    pub terrain: u16,
    pub region: u16,
}

pub(in crate::nav) struct BakedTile {
    pub key: TileKey,
    /// What had to be left out, if anything.
    pub problem: Option<BakeProblem>,
    /// A hash of the polygons, which is equal for two bakes that came out the same.
    pub fingerprint: u64,
    /// A hash of all that the tile was baked from, or `None` if the tile is not worth saving.
    pub recipe: Option<u64>,
    pub polygons: Vec<BakedPolygon>,
    pub terrains: Vec<Terrain>,
    pub summary: TileSummary,
    pub links: Vec<Link>,
}

impl BakedTile {
    pub fn empty(key: TileKey) -> Self {
        Self {
            key,
            problem: None,
            fingerprint: 0,
            recipe: None,
            polygons: Vec::new(),
            terrains: Vec::new(),
            summary: TileSummary::default(),
            links: Vec::new(),
        }
    }

    pub fn new(
        key: TileKey,
        settings: &BakeSettings,
        mut polygons: Vec<BakedPolygon>,
        terrains: Vec<Terrain>,
    ) -> Self {
        let summary = TileSummary::of(&mut polygons, key, &settings.tile_bounds(key));
        let of_polygon = |(polygon, number): (&BakedPolygon, u64)| {
            let Terrain { kind, travel, entry } = &terrains[polygon.terrain as usize];
            let digest = &mut Digest::default();
            digest.number(number).text(kind).exactly(&[*travel, *entry]);
            let points =
                polygon.outline.corners.iter().chain(polygon.outline.surface.iter().flatten());
            points.for_each(|&point| _ = digest.exactly(&point.to_array()));
            digest.finish()
        };
        let fingerprint = Digest::default().all(polygons.iter().zip(0..).map(of_polygon)).finish();
        Self { fingerprint, polygons, terrains, summary, ..Self::empty(key) }
    }
}
