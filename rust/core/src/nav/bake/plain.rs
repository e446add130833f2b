//! The fast path of a 3D bake. A tile that holds only level floors, whole or cut by straight rims, is made by
//! polygon clipping and needs no voxels.

use super::soup::clipped;
use super::tile_job::TileJob;
use crate::base::{Corners, cut, turn};
use crate::collision::{Aabb, Collider};
use crate::nav::mesh::{Across, BakeSettings, BakedPolygon, Outline};
use glam::Vec3;
use smallvec::SmallVec;

/// Metres by which a floor may be out of level.
const LEVEL: f32 = 1e-3;
/// Metres by which a rim may be out of line.
const STRAIGHT: f32 = 5e-3;
/// A tile with more colliders than this is not tried on the fast path.
pub(super) const MAX_COLLIDERS: usize = 4;
/// The most triangles of one collider among which rims are sought.
pub(super) const QUICK_TRIANGLES: usize = 32;

/// A straight edge of a floor.
#[derive(Clone, Copy)]
struct Rim {
    point: Vec3,
    inward: Vec3,
}

impl Rim {
    fn depth_of(self, point: Vec3) -> f32 {
        (point - self.point).dot(self.inward)
    }
}

/// The part of a collider that lies in a tile, with a level top.
struct Slab {
    bottom: f32,
    top: f32,
    rims: SmallVec<[Rim; 2]>,
}

fn square(zone: &Aabb, height: f32) -> Corners {
    let Aabb { mins, maxs } = *zone;
    let corners = [(mins.x, mins.z), (maxs.x, mins.z), (maxs.x, maxs.z), (mins.x, maxs.z)];
    corners.into_iter().map(|(x, z)| Vec3::new(x, height, z)).collect()
}

fn area_of(corners: &[Vec3]) -> f32 {
    let doubled = corners.windows(2).map(|pair| turn(pair[0] - corners[0], pair[1] - corners[0]));
    doubled.sum::<f32>().abs() / 2.0
}

/// Returns a collider as a slab, or `Some(None)` if it misses the zone. Returns `None` unless its top there
/// is one level, convex floor.
fn slab_of(collider: &Collider, zone: &Aabb) -> Option<Option<Slab>> {
    if let Some([bottom, top]) = collider.upright_box_under(zone) {
        return Some(Some(Slab { bottom, top, rims: SmallVec::new() }));
    }
    let mut bottom = f32::MAX;
    let mut top = f32::MIN;
    let mut lowest_floor = f32::MAX;
    let (mut area, mut floors) = (0.0, SmallVec::<[([Vec3; 3], Corners); 2]>::new());
    collider.for_each_triangle(&collider.height_limited(zone), |triangle| {
        if top - lowest_floor >= LEVEL {
            return;
        }
        let corners = clipped(&triangle, zone);
        let [a, b, c] = triangle;
        corners.iter().for_each(|at| (bottom, top) = (bottom.min(at.y), top.max(at.y)));
        if !corners.is_empty() && (b - a).cross(c - a).normalize_or_zero().y > 1e-3 {
            lowest_floor = corners.iter().fold(lowest_floor, |low, corner| low.min(corner.y));
            area += area_of(&corners);
            floors.extend((floors.len() <= QUICK_TRIANGLES).then_some((triangle, corners)));
        }
    });
    if bottom > top {
        return Some(None);
    }
    let is_level = !floors.is_empty() && top - lowest_floor < LEVEL;
    if !is_level {
        return None;
    }
    let whole = square(zone, top);
    let is_covered = |corners: &[Vec3]| (area - area_of(corners)).abs() < 1e-4 * area_of(&whole);
    let mut slab = Slab { bottom, top, rims: SmallVec::new() };
    if is_covered(&whole) {
        return Some(Some(slab));
    }
    if floors.len() > QUICK_TRIANGLES {
        return None;
    }

    // An edge is a rim if it cuts the zone and has the whole floor on its inner side.
    let mut left = whole.clone();
    for (a, b) in floors.iter().flat_map(|&([a, b, c], _)| [(a, b), (b, c), (c, a)]) {
        let rim = Rim { point: a, inward: Vec3::Y.cross(b - a).normalize_or_zero() };
        let is_inside = |&corner: &Vec3| rim.depth_of(corner) > -STRAIGHT;
        if !left.iter().all(is_inside) && floors.iter().flat_map(|floor| &floor.1).all(is_inside) {
            left = cut(&left, |corner| rim.depth_of(corner));
            slab.rims.push(rim);
        }
    }
    // Between rims that face each other lies a passage, which is for the voxels to judge.
    let is_opposed = |a: &Rim| slab.rims.iter().any(|b| a.inward.dot(b.inward) < -0.1);
    (is_covered(&left) && !slab.rims.iter().any(is_opposed)).then_some(Some(slab))
}

/// Returns the walkable part of a slab's top, or `None` if the setback from its rims leaves nothing.
fn polygon_of(slab: &Slab, tile: &Aabb, settings: &BakeSettings) -> Option<BakedPolygon> {
    // The setback is halfway between the least and the most that a voxel bake keeps from a rim.
    let setback = (settings.radius_cells() as f32 + 0.5) * settings.cell_size;
    let mut corners = square(tile, settings.mesh_height(slab.top));
    for rim in &slab.rims {
        corners = cut(&corners, |corner| rim.depth_of(corner) - setback);
    }
    corners.dedup_by(|a, b| a.distance(*b) < LEVEL);
    let across = |(a, b): (Vec3, Vec3)| {
        let sides = [(0, tile.mins.x), (2, tile.maxs.z), (0, tile.maxs.x), (2, tile.mins.z)];
        let side = sides.iter().position(|&(axis, line)| a[axis] == line && b[axis] == line);
        side.map_or(Across::Wall, |side| Across::Border(side as u8))
    };
    let outline = Outline { corners: SmallVec::from_slice(&corners), surface: Box::default() };
    (area_of(&corners) > LEVEL * LEVEL).then(|| BakedPolygon {
        across: outline.edges().map(across).collect(),
        outline,
        terrain: 0,
        region: 0,
    })
}

/// Returns one polygon for each floor, or `None` if the tile is not plain.
pub(super) fn polygons(job: &TileJob) -> Option<Vec<BakedPolygon>> {
    if !job.colliders.is_empty() && !job.volumes.is_empty() || job.colliders.len() > MAX_COLLIDERS {
        return None;
    }
    let settings = &job.settings;
    let zone = job.zone();
    let mut slabs = SmallVec::<[Slab; MAX_COLLIDERS]>::new();
    for collider in &job.colliders {
        slabs.extend(slab_of(collider, &zone)?);
    }
    slabs.sort_by(|a, b| a.top.total_cmp(&b.top));
    let headroom = settings.agent_height + 2.0 * settings.cell_height;
    let has_headroom = slabs.windows(2).all(|pair| pair[1].bottom - pair[0].top > headroom);
    if !has_headroom {
        return None;
    }

    let tile = settings.tile_bounds(job.key);
    let polygons =
        Vec::from_iter(slabs.iter().filter_map(|slab| polygon_of(slab, &tile, settings)));
    let mut corners = polygons.iter().flat_map(|polygon| &polygon.outline.corners);
    job.bounds
        .is_none_or(|bounds| corners.all(|&corner| bounds.holds_ground(corner, settings)))
        .then_some(polygons)
}
