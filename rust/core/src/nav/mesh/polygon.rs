//! The pieces of the mesh's graph, and the handles that outlive them.

use super::baked_tile::Across;
use super::link::{LinkFlags, LinkId};
use super::outline::Outline;
use super::tile_key::TileKey;
use super::zone_table::Unstamped;
use crate::collision::Aabb;
use glam::Vec3;
use smallvec::SmallVec;

/// Names a polygon. After a rebake that changed its tile it names nothing, and never another polygon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PolygonRef {
    pub(crate) index: u32,
    pub(crate) salt: u32,
}

/// A point on the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location {
    pub polygon: PolygonRef,
    pub point: Vec3,
}

/// Stands for no portal, polygon or node, where an `Option` would take more room.
pub(crate) const NONE: u32 = u32::MAX;

/// Two edges that share fewer metres than this along a seam only touch, and get no portal.
pub(in crate::nav) const MIN_OVERLAP: f32 = 0.01;

/// A way from one polygon into another: a stretch of their common edge, or a link.
#[derive(Clone, Copy)]
pub(in crate::nav) struct Portal {
    pub from: u32,
    pub to: u32,
    /// Where a traveller comes out: the middle of an edge, or the end of a link.
    pub arrival: Vec3,
    /// The portal's left and right ends, as seen by one who goes through. For a link, both are its start.
    pub left: Vec3,
    pub right: Vec3,
    /// The cost of crossing, apart from entering another terrain.
    pub toll: f32,
    pub link: Option<LinkId>,
}

/// A portal as its polygon lists it, with all that a search needs to weigh it.
#[derive(Clone, Copy)]
pub(in crate::nav) struct Exit {
    pub point: Vec3,
    pub portal: u32,
    pub to: u32,
    /// The portal over the same edge the other way, or `NONE` for a link.
    pub twin: u32,
    pub terrain: u16,
    pub flags: LinkFlags,
}

/// One polygon's exits. They are kept apart from the polygon, in two cache lines, because a search reads
/// nothing else.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Exits(pub SmallVec<[Exit; 4]>);

pub(in crate::nav) struct Polygon {
    pub terrain: u16,
    pub region: u16,
    /// A generation number, which tells the polygon from earlier ones in the same slot.
    pub salt: u32,
    pub tile: TileKey,
    /// The portals of the links that end here.
    pub arriving_links: Vec<u32>,
    pub outline: Outline,
    /// What lay across each edge when the tile was baked.
    pub across: SmallVec<[Across; 6]>,
}

#[derive(Clone, Copy)]
pub(in crate::nav) struct BorderEdge {
    pub side: u8,
    pub polygon: u32,
    pub left: Vec3,
    pub right: Vec3,
}

pub(in crate::nav) struct Tile {
    pub polygons: Vec<(Aabb, u32)>,
    pub borders: Vec<BorderEdge>,
    pub fingerprint: u64,
    pub recipe: Option<u64>,
    /// The tile as it was baked, which is kept while zones mark it.
    pub unstamped: Option<Box<Unstamped>>,
}

impl Location {
    /// A point of an air map, which has no polygons.
    pub fn in_air(point: Vec3) -> Self {
        Self { polygon: PolygonRef { index: NONE, salt: 0 }, point }
    }
}
