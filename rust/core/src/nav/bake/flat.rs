//! Bakes one tile of a 2D level: what is left of its floor once the walls have been grown by the agent's radius.
//!
//! The work is done on a grid of 1/256 px. The walls are joined, grown and taken from the floor. The terrains'
//! outlines are split where they cross by snap rounding, a constrained Delaunay triangulation follows those,
//! and its triangles are merged into convex polygons. A corner is cut by a tangent every 45°, and by one
//! more toward any gap that those would close.

use super::convex;
use super::offset::{self, EdgeRows, Ring, edges_of, snapped};
use super::tile_job::TileJob;
use super::volumes::clip_to;
use crate::base::OrderedMap;
use crate::collision::{Aabb, BoundingVolume, Cover};
use crate::nav::mesh::{Across, BakedPolygon, FloorSource, Outline, Plane, Terrain};
use glam::{DVec2, Vec3, Vec3Swizzles};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::Overlay;
use i_overlay::core::overlay_rule::OverlayRule;

/// The number of grid steps in a metre.
const GRID: f64 = 8192.0;
/// Half the widest crack between two floors that is closed, in grid steps.
const WELD: f64 = 128.0;
/// Grid steps by which a corner may be out of line and still be dropped as straight.
const ROUNDING: f64 = 8.0;
/// A gap with fewer grid steps than this to spare is closed, because a body keeps a margin from walls and
/// would wedge in it.
const SPARE: f64 = 100.0;

/// The greatest coordinate, in grid steps. Rounding can leave a corner of a vast shape far outside the tile
/// that it was cut to, and the clipper's integers overflow at twice this.
const LIMIT: DVec2 = DVec2::splat((1 << 29) as f64);

/// Converts between the world and a tile's own integer grid.
struct TileGrid {
    tile: Aabb,
    side: f64,
}

impl TileGrid {
    fn ring(&self, points: &[Vec3]) -> Ring {
        let place = |at: &Vec3| (at.xz().as_dvec2() - self.tile.mins.xz().as_dvec2()) * GRID;
        points.iter().map(place).map(|at| snapped(at.clamp(-LIMIT, LIMIT))).collect()
    }

    /// Converts a point of the grid to the world. Neighbouring tiles get the very same numbers for their
    /// border.
    fn point(&self, at: DVec2) -> Vec3 {
        let Aabb { mins, maxs } = self.tile;
        let place = |along: f64, low: f32, high: f32| {
            if along == self.side { high } else { (f64::from(low) + along / GRID) as f32 }
        };
        Vec3::new(place(at.x, mins.x, maxs.x), 0.0, place(at.y, mins.z, maxs.z))
    }

    /// Returns a ring with its edges split to at most `max_edge`, except those along the tile's border.
    fn subdivided(&self, ring: &Ring, max_edge: f64) -> Ring {
        let corners = |[a, b]: [DVec2; 2]| {
            let is_inner = self.border_of(a, b) == Across::Wall;
            let count = if is_inner { (a.distance(b) / max_edge).ceil() } else { 1.0 };
            (0..count as usize).map(move |index| snapped(a.lerp(b, index as f64 / count)))
        };
        edges_of(ring).flat_map(corners).collect()
    }

    fn border_of(&self, a: DVec2, b: DVec2) -> Across {
        let sides = [(0, 0.0), (1, self.side), (0, self.side), (1, 0.0)];
        let side = sides.iter().position(|&(axis, line)| a[axis] == line && b[axis] == line);
        side.map_or(Across::Wall, |side| Across::Border(side as u8))
    }
}

fn square(Aabb { mins, maxs }: Aabb) -> [Vec3; 4] {
    [mins, mins.with_x(maxs.x), maxs, maxs.with_x(mins.x)].map(|corner| corner.with_y(0.0))
}

fn combine(subject: &[Ring], clip: &[Ring], rule: OverlayRule) -> Vec<Ring> {
    if subject.is_empty() {
        return Vec::new();
    }
    let shapes = Overlay::from_subj_and_clip(subject, clip).overlay(rule, FillRule::NonZero);
    shapes.into_iter().flatten().collect()
}

fn is_inside(rings: &[Ring], point: DVec2) -> bool {
    let is_crossed = |&[a, b]: &[DVec2; 2]| {
        (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
    };
    rings.iter().flat_map(|ring| edges_of(ring)).filter(is_crossed).count() % 2 == 1
}

/// The outlines round a tile, sorted by what they are.
#[derive(Default)]
struct TileOutlines {
    walls: Vec<Ring>,
    /// The floors' outlines, which have been grown already.
    floors: Vec<Ring>,
    /// The outlines of painted tiles, by rank, kind and the bits of the travel cost.
    paints: OrderedMap<(u32, std::sync::Arc<str>, u32), Vec<Ring>>,
}

impl TileOutlines {
    fn gather(job: &TileJob, plane: Plane, frame: &TileGrid, zone: &Aabb) -> Self {
        let mut layout = Self::default();
        for collider in &job.colliders {
            match collider.cover() {
                Some(Cover::Wall) if collider.owner.layers & job.settings.mask != 0 => {
                    collider.for_each_ring(zone, |ring| layout.walls.push(frame.ring(ring)));
                }
                Some(Cover::Floor { growth }) if plane.floor == FloorSource::Navigation => {
                    collider.for_each_ring(&zone.loosened(growth), |ring| {
                        let radius = f64::from(growth) * GRID + WELD;
                        let grown = offset::grown(&frame.ring(ring), radius, &EdgeRows::default());
                        layout.floors.push(grown);
                    });
                }
                Some(Cover::Paint(paint)) if plane.paint == Some(paint.source) => {
                    let key = (paint.rank, paint.kind, paint.travel.to_bits());
                    let rings = layout.paints.entry(key).or_default();
                    collider.for_each_ring(zone, |ring| rings.push(frame.ring(ring)));
                }
                _ => {}
            }
        }
        layout.paints.sort_keys();
        layout
    }
}

/// Returns the outlines of where the agent's centre can be: the floor without the grown walls.
fn free_ground(
    job: &TileJob,
    plane: Plane,
    layout: &mut TileOutlines,
    frame: &TileGrid,
    zone: Aabb,
) -> Vec<Ring> {
    let radius = f64::from(job.settings.agent_radius) * GRID;
    let lines = offset::take_lines(&mut layout.walls, ROUNDING);
    let walls = combine(&layout.walls, &[], OverlayRule::Subject).into_iter().chain(lines);
    let mut barriers = Vec::from_iter(walls.map(|ring| (ring, radius)));
    if plane.floor == FloorSource::Navigation {
        let voids = combine(&[frame.ring(&square(zone))], &layout.floors, OverlayRule::Difference);
        barriers.extend(voids.into_iter().map(|ring| (ring, radius + WELD)));
    }
    barriers.iter_mut().for_each(|(ring, _)| offset::straighten(ring, ROUNDING));
    let edge_rows = EdgeRows::of(&barriers, frame.side);
    let grown = barriers.iter().map(|(ring, radius)| offset::grown(ring, *radius, &edge_rows));
    let plugs = barriers.iter().flat_map(|(ring, radius)| edge_rows.plugs(ring, *radius, SPARE));
    let tile = square(frame.tile);
    let floor = job.bounds.map_or(tile[..].into(), |bounds| clip_to(&bounds.to_cube, &tile));
    combine(&[frame.ring(&floor)], &Vec::from_iter(grown.chain(plugs)), OverlayRule::Difference)
}

/// Returns each terrain with its outlines in the tile, lowest priority first.
fn paints(job: &TileJob, layout: TileOutlines, frame: &TileGrid) -> Vec<(Terrain, Vec<Ring>)> {
    let tile = square(frame.tile);
    let of_tiles = layout.paints.into_iter().map(|((_, kind, travel), rings)| {
        (Terrain { kind, travel: f32::from_bits(travel), entry: 0.0 }, rings)
    });
    let of_volumes = job.volumes.iter().filter_map(|volume| {
        let to_cube = Some(volume.transform.inverse()).filter(|inverse| inverse.is_finite())?;
        Some((volume.terrain.clone(), vec![frame.ring(&clip_to(&to_cube, &tile))]))
    });
    let crop = |(terrain, rings): (Terrain, Vec<Ring>)| {
        (terrain, combine(&rings, &[frame.ring(&tile)], OverlayRule::Intersect))
    };
    of_tiles.chain(of_volumes).map(crop).collect()
}

/// Returns the tile's polygons and its terrains, or `None` if the polygons are too many.
pub(super) fn polygons(job: &TileJob) -> Option<(Vec<BakedPolygon>, Vec<Terrain>)> {
    let plane = job.settings.plane?;
    let tile = job.settings.tile_bounds(job.key);
    let frame = TileGrid { tile, side: (f64::from(tile.maxs.x - tile.mins.x) * GRID).round() };
    let zone = tile.loosened(job.settings.influence());
    let mut layout = TileOutlines::gather(job, plane, &frame, &zone);
    let ground = free_ground(job, plane, &mut layout, &frame, zone);
    let paints = paints(job, layout, &frame);
    let mut terrains = vec![Terrain::default()];
    let terrain_at = |point: DVec2| {
        if !is_inside(&ground, point) {
            return None;
        }
        let top = paints.iter().rfind(|(_, rings)| is_inside(rings, point));
        let Some((terrain, _)) = top else { return Some(0) };
        if !terrains.contains(terrain) {
            terrains.push(terrain.clone());
        }
        terrains.iter().position(|known| known == terrain).map(|index| index as u16)
    };
    let max_edge = f64::from(job.settings.max_terrain_edge()) * GRID;
    let outlines = paints.iter().flat_map(|(_, rings)| rings);
    let marks = Vec::from_iter(outlines.map(|ring| frame.subdivided(ring, max_edge)));
    let pieces = convex::partition(&ground, &marks, terrain_at)?;
    let bake = |piece: convex::ConvexPiece| {
        let ends = piece.corners.iter().zip(piece.corners.iter().cycle().skip(1));
        let across = ends.map(|(&(a, beyond), &(b, _))| {
            beyond.map_or_else(|| frame.border_of(a, b), Across::Polygon)
        });
        let corners = piece.corners.iter().map(|&(at, _)| frame.point(at)).collect();
        BakedPolygon {
            outline: Outline { corners, surface: Box::default() },
            across: across.collect(),
            terrain: piece.terrain,
            region: 0,
        }
    };
    Some((pieces.into_iter().map(bake).collect(), terrains))
}
