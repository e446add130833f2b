//! The coarse level of the mesh, for hierarchical pathfinding. A region is a connected component of one
//! terrain in one tile. A tile's summary has its regions, and is kept when its polygons are dropped.

use super::baked_tile::{Across, BakedPolygon};
use super::link::LinkFlags;
use super::polygon::MIN_OVERLAP;
use super::tile_key::TileKey;
use crate::base::flat_distance;
use crate::collision::Aabb;
use glam::Vec3;

/// The most that a dropped tile keeps, in bytes, with its share of the table that holds it.
const MAX_DROPPED_SIZE: usize = 1024;
/// Metres between the heights that are sampled along a border.
const SPAN_SAMPLING: f32 = 2.0;
/// Metres by which a span may stray from those heights.
const SPAN_ERROR: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::nav) struct RegionRef {
    pub tile: TileKey,
    pub index: u16,
}

#[derive(Clone, Copy)]
pub(in crate::nav) struct Region {
    /// One bit for each of the tile's 8 × 8 squares, set if the region reaches into it.
    pub squares: u64,
    pub heights: [f32; 2],
    pub terrain: u16,
}

/// A straight stretch of a region along one side of its tile.
#[derive(Clone, Copy)]
pub(in crate::nav) struct BorderSpan {
    pub region: u16,
    pub side: u8,
    /// The coordinate along the side at each end, the lower first.
    pub along: [f32; 2],
    pub heights: [f32; 2],
}

impl BorderSpan {
    pub fn height_at(&self, along: f32) -> f32 {
        self.heights[0]
            + (self.heights[1] - self.heights[0]) * (along - self.along[0])
                / (self.along[1] - self.along[0])
    }
}

/// A way from one region to another. It is listed in the tiles of both its ends.
#[derive(Clone, Copy)]
pub(in crate::nav) struct RegionLink {
    pub start: RegionRef,
    pub end: RegionRef,
    pub flags: LinkFlags,
    pub from: Vec3,
    pub to: Vec3,
    pub cost: f32,
    /// How many links it stands for; 0 if they went with a dropped tile.
    pub count: u16,
}

#[derive(Default)]
pub(in crate::nav) struct TileSummary {
    /// The tile's regions, largest first.
    pub regions: Vec<Region>,
    /// The stretches of the tile's border that regions reach, sorted by side.
    spans: Vec<BorderSpan>,
    pub links: Vec<RegionLink>,
}

pub(in crate::nav) fn square_of(point: Vec3, tile: &Aabb) -> [u64; 2] {
    let share = (point - tile.mins) / tile.extents() * 8.0;
    [share.x, share.z].map(|share| (share as u64).min(7))
}

impl TileSummary {
    /// Finds a tile's regions, and writes each polygon's region into it.
    pub fn of(polygons: &mut [BakedPolygon], key: TileKey, tile: &Aabb) -> Self {
        if let [whole] = polygons
            && whole.outline.surface.is_empty()
            && whole.across[..] == [3, 2, 1, 0].map(Across::Border)
        {
            return Self::of_plain_floor(whole, tile);
        }
        let mut summary = Self::default();
        for (index, members) in connected_pieces(polygons).into_iter().enumerate() {
            let mut region = Region {
                squares: 0,
                heights: [f32::MAX, f32::MIN],
                terrain: polygons[members[0]].terrain,
            };
            for member in members {
                polygons[member].region = index as u16;
                summary.add_polygon(&polygons[member], &mut region, tile);
            }
            summary.regions.push(region);
        }
        summary.link_neighbours(polygons, key);
        summary.spans.sort_by(|a, b| {
            (a.side, a.region).cmp(&(b.side, b.region)).then(a.along[0].total_cmp(&b.along[0]))
        });
        summary.spans.dedup_by(|next, span| {
            let merged = BorderSpan {
                along: [span.along[0], next.along[1]],
                heights: [span.heights[0], next.heights[1]],
                ..*span
            };
            let joins = (next.side, next.region) == (span.side, span.region)
                && (next.along[0] - span.along[1]).abs() < MIN_OVERLAP
                && [span.heights[1], next.heights[0]].iter().all(|height| {
                    (merged.height_at(next.along[0]) - height).abs() < SPAN_ERROR / 2.0
                });
            if joins {
                *span = merged;
            }
            joins
        });
        summary
    }

    /// Summarises a tile that is one level square. This is a fast path, because a vast floor has thousands of
    /// those.
    fn of_plain_floor(floor: &BakedPolygon, tile: &Aabb) -> Self {
        let heights = [floor.outline.corners[0].y; 2];
        let span = |side: u8| {
            let axis = if side & 1 == 0 { 2 } else { 0 };
            BorderSpan { region: 0, side, along: [tile.mins[axis], tile.maxs[axis]], heights }
        };
        Self {
            regions: vec![Region { squares: u64::MAX, heights, terrain: floor.terrain }],
            spans: (0..4).map(span).collect(),
            links: Vec::new(),
        }
    }

    /// Links the regions of different terrain that touch inside the tile.
    fn link_neighbours(&mut self, polygons: &[BakedPolygon], tile: TileKey) {
        for polygon in polygons {
            for ((a, b), across) in polygon.outline.edges().zip(&polygon.across) {
                let Across::Polygon(other) = *across else { continue };
                let [start, end] = [polygon.region, polygons[other as usize].region]
                    .map(|index| RegionRef { tile, index });
                if start != end
                    && self.links.iter().all(|link| (link.start, link.end) != (start, end))
                {
                    self.links.push(RegionLink {
                        start,
                        end,
                        flags: LinkFlags::empty(),
                        from: a.midpoint(b),
                        to: a.midpoint(b),
                        cost: 0.0,
                        count: 1,
                    });
                }
            }
        }
    }

    fn add_polygon(&mut self, polygon: &BakedPolygon, region: &mut Region, tile: &Aabb) {
        let bounds = polygon.outline.bounds();
        region.heights =
            [region.heights[0].min(bounds.mins.y), region.heights[1].max(bounds.maxs.y)];
        let [x0, z0] = square_of(bounds.mins, tile);
        let [x1, z1] = square_of(bounds.maxs, tile);
        let side = tile.extents().x / 8.0;
        let squares = (z0..=z1).flat_map(|z| (x0..=x1).map(move |x| (x, z)));
        let known = region.squares;
        for (x, z) in squares.filter(|(x, z)| known >> (z * 8 + x) & 1 == 0) {
            let center = tile.mins + Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5) * side;
            region.squares |= u64::from(
                flat_distance(polygon.outline.nearest_flat(center), center) < side * 0.71,
            ) << (z * 8 + x);
        }
        for ((a, b), across) in polygon.outline.edges().zip(&polygon.across) {
            let Across::Border(side) = *across else { continue };
            let along = |point: Vec3| if side & 1 == 0 { point.z } else { point.x };
            let (a, b) = if along(a) < along(b) { (a, b) } else { (b, a) };
            let pieces = ((along(b) - along(a)) / SPAN_SAMPLING).ceil();
            for piece in 0..pieces as u32 {
                let ends = [piece, piece + 1]
                    .map(|at| polygon.outline.grounded(a.lerp(b, at as f32 / pieces)));
                self.spans.push(BorderSpan {
                    region: polygon.region,
                    side,
                    along: ends.map(along),
                    heights: ends.map(|end| end.y),
                });
            }
        }
    }

    pub fn size(&self) -> usize {
        // A hash table is up to half empty.
        2 * size_of::<(TileKey, Self)>()
            + self.regions.capacity() * size_of::<Region>()
            + self.spans.capacity() * size_of::<BorderSpan>()
            + self.links.capacity() * size_of::<RegionLink>()
    }

    /// Makes the summary small enough to keep. It gives up the smallest regions first, then links, and then
    /// the shortest spans.
    pub fn shrink(&mut self, mut release_terrain: impl FnMut(u16)) {
        let Self { regions, spans, links } = self;
        let size = |regions: usize, spans: usize, links: usize| {
            2 * size_of::<(TileKey, Self)>()
                + regions * size_of::<Region>()
                + spans * size_of::<BorderSpan>()
                + links * size_of::<RegionLink>()
        };
        while size(regions.len(), spans.len(), links.len()) > MAX_DROPPED_SIZE {
            if regions.len() > 1 {
                regions.pop().into_iter().for_each(|region| release_terrain(region.terrain));
                let kept = regions.len() as u16;
                spans.retain(|span| span.region < kept);
                links.retain(|link| {
                    link.start.index.min(link.end.index) < kept
                        && (link.start.tile != link.end.tile
                            || link.start.index.max(link.end.index) < kept)
                });
            } else if links.pop().is_none() {
                let length =
                    |&index: &usize| (spans[index].along[1] - spans[index].along[0]).to_bits();
                spans.remove((0..spans.len()).min_by_key(length).unwrap_or(0));
            }
        }
        regions.shrink_to_fit();
        spans.shrink_to_fit();
        links.shrink_to_fit();
    }

    pub fn spans_on(&self, side: u8) -> &[BorderSpan] {
        &self.spans[self.spans.partition_point(|span| span.side < side)
            ..self.spans.partition_point(|span| span.side <= side)]
    }
}

/// Returns the polygons of each region, largest region first. A breadth-first search finds them.
fn connected_pieces(polygons: &[BakedPolygon]) -> Vec<Vec<usize>> {
    let (mut pieces, mut seen) = (Vec::new(), vec![false; polygons.len()]);
    for first in 0..polygons.len() {
        let mut members =
            Vec::from_iter((!std::mem::replace(&mut seen[first], true)).then_some(first));
        let mut next = 0;
        while let Some(&member) = members.get(next) {
            next += 1;
            for across in &polygons[member].across {
                if let Across::Polygon(other) = *across
                    && polygons[other as usize].terrain == polygons[first].terrain
                    && !std::mem::replace(&mut seen[other as usize], true)
                {
                    members.push(other as usize);
                }
            }
        }
        pieces.extend((next > 0).then_some(members));
    }
    pieces.sort_by_cached_key(|members| {
        std::cmp::Reverse(
            members
                .iter()
                .map(|&member| polygons[member].outline.area().abs())
                .sum::<f32>()
                .to_bits(),
        )
    });
    pieces
}
