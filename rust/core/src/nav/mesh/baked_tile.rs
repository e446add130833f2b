//! A tile as a bake hands it over, before it is stitched into the mesh.

use super::bake_problem::BakeProblem;
use super::link::Link;
use super::outline::Outline;
use super::regions::TileSummary;
use super::terrain::Terrain;
use super::tile_key::TileKey;
use smallvec::SmallVec;

/// What lies across one edge of a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::nav) enum Across {
    Wall,
    Polygon(u16),
    /// That side of the tile.
    Border(u8),
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::nav) struct BakedPolygon {
    pub outline: Outline,
    /// For the edge that starts at each corner.
    pub across: SmallVec<[Across; 6]>,
    /// Among the tile's.
    pub terrain: u16,
    pub region: u16,
}

pub(in crate::nav) struct BakedTile {
    pub key: TileKey,
    /// What had to be left out, if anything.
    pub problem: Option<BakeProblem>,
    /// Equal for two bakes with the same polygons.
    pub fingerprint: u64,
    pub polygons: Vec<BakedPolygon>,
    pub terrains: Vec<Terrain>,
    pub summary: TileSummary,
    pub links: Vec<Link>,
}
