//! Cuts a tile's polygons along the sides of zones, so that each piece is inside a zone or outside it.
//!
//! A zone is a convex prism. The pieces inside it get a terrain number of their own, so searches and regions
//! heed it through `Costs` alone. A door is two zones, and the edge between them is its threshold. A still
//! obstacle, an open door's leaf and the ground under a platform's stop are zones too.

use super::baked_tile::{Across, BakedPolygon};
use super::outline::Outline;
use super::zone::{Zone, ZoneId};
use crate::base::{Corners, NodeId, cut};
use crate::collision::BoundingVolume;
use glam::Vec3;

/// No more polygons are cut once a tile has this many. It leaves a few 16-bit numbers for the last cuts.
const MAX_POLYGONS: usize = u16::MAX as usize - 16;

/// Gives the pieces inside the zones terrains from `first_free` on. Returns the zone of each such
/// terrain, and the terrain under it. A corner within `tolerance` of a side counts as on it.
pub(super) fn stamp<'a>(
    polygons: &mut Vec<BakedPolygon>,
    first_free: u16,
    zones: impl Iterator<Item = (NodeId, &'a Zone)>,
    tolerance: f32,
) -> Vec<(ZoneId, u16)> {
    let mut marks = Vec::new();
    for (node, zone) in zones {
        for index in 0..polygons.len() {
            let BakedPolygon { ref outline, terrain, .. } = polygons[index];
            if terrain >= first_free
                || polygons.len() > MAX_POLYGONS
                || !overlaps(outline, zone, tolerance)
            {
                continue;
            }
            zone.depths().for_each(|depth| split(polygons, index, depth, tolerance));
            let mark = (ZoneId { node, role: zone.role }, terrain);
            let number = marks.iter().position(|&other| other == mark).unwrap_or(marks.len());
            if number == marks.len() {
                marks.push(mark);
            }
            polygons[index].terrain = first_free + number as u16;
        }
    }
    marks
}

fn overlaps(outline: &Outline, zone: &Zone, tolerance: f32) -> bool {
    if !outline.bounds().intersects(&zone.bounds) {
        return false;
    }
    let inside = zone.depths().fold(Corners::from_slice(&outline.corners), |corners, depth| {
        cut(&corners, |point| depth(point) - tolerance)
    });
    let middle = inside.iter().sum::<Vec3>() / inside.len() as f32;
    inside.len() > 2
        && (zone.bounds.mins.y..=zone.bounds.maxs.y).contains(&outline.grounded(middle).y)
}

/// Splits a polygon along a line. It keeps the part where `depth` is positive, and the rest becomes a new
/// polygon.
fn split(
    polygons: &mut Vec<BakedPolygon>,
    index: usize,
    depth: impl Fn(Vec3) -> f32,
    tolerance: f32,
) {
    let side_of = |point: Vec3| {
        let depth = depth(point);
        i8::from(depth > tolerance) - i8::from(depth < -tolerance)
    };
    let has = |side: i8| polygons[index].outline.corners.iter().any(|&at| side_of(at) == side);
    if !(has(1) && has(-1)) {
        return;
    }
    // Each corner, with its side of the line and what is across the edge that starts there.
    let whole = polygons[index].clone();
    let mut ring = Vec::new();
    for ((a, b), &across) in whole.outline.edges().zip(&whole.across) {
        ring.push((a, side_of(a), across));
        if side_of(a) * side_of(b) < 0 {
            let corner = a + (b - a) * (depth(a) / (depth(a) - depth(b)));
            ring.push((corner, 0, across));
            if let Some((neighbour, edge)) = edge_back(polygons, across, index, [a, b]) {
                neighbour.outline.corners.insert(edge + 1, corner);
                neighbour.across.insert(edge + 1, Across::Polygon(index as u16));
            }
        }
    }
    // The outer part runs from the last corner on the line before it to the first one after it.
    let count = ring.len();
    let outer = ring.iter().position(|corner| corner.1 < 0).unwrap_or(0);
    ring.rotate_left(outer);
    let before = ring.iter().rposition(|corner| corner.1 >= 0).unwrap_or(0);
    ring.rotate_left(before);
    let after = (1..count).find(|&at| ring[at].1 >= 0).unwrap_or(count - 1);
    ring.push(ring[0]);

    let new = polygons.len();
    for pair in ring[..=after].windows(2) {
        if let Some((neighbour, edge)) =
            edge_back(polygons, pair[0].2, index, [pair[0].0, pair[1].0])
        {
            neighbour.across[edge] = Across::Polygon(new as u16);
        }
    }
    let piece = |corners: &[(Vec3, i8, Across)], sign: f32, beyond: usize| {
        let edges = corners[..corners.len() - 1].iter().map(|corner| corner.2);
        BakedPolygon {
            outline: Outline {
                corners: corners.iter().map(|corner| corner.0).collect(),
                surface: surface_where(&whole.outline, |point| depth(point) * sign + tolerance),
            },
            across: edges.chain([Across::Polygon(beyond as u16)]).collect(),
            ..whole
        }
    };
    polygons[index] = piece(&ring[after..], 1.0, new);
    polygons.push(piece(&ring[..=after], -1.0, index));
}

/// The polygon across an edge of polygon `from`, and the number of that edge in it.
fn edge_back(
    polygons: &mut [BakedPolygon],
    across: Across,
    from: usize,
    [a, b]: [Vec3; 2],
) -> Option<(&mut BakedPolygon, usize)> {
    let Across::Polygon(other) = across else { return None };
    let neighbour = &mut polygons[other as usize];
    let edges = neighbour.outline.edges().zip(&neighbour.across).enumerate();
    let shared = edges.filter(|(_, (_, across))| **across == Across::Polygon(from as u16));
    let (edge, _) = shared
        .min_by_key(|(_, ((start, end), _))| (start.distance(b) + end.distance(a)).to_bits())?;
    Some((neighbour, edge))
}

fn surface_where(outline: &Outline, depth: impl Fn(Vec3) -> f32) -> Box<[[Vec3; 3]]> {
    let mut triangles = Vec::new();
    for triangle in &outline.surface {
        let kept = cut(triangle, &depth);
        triangles.extend(kept.windows(2).skip(1).map(|pair| [kept[0], pair[0], pair[1]]));
    }
    triangles.into()
}
