//! Tiles that hold nothing but level floors from side to side, which need no voxels.

use super::soup::clipped;
use super::{Across, BakedPolygon, TileJob};
use crate::mirror::{Aabb, Collider};
use crate::pursuit::polygon::Outline;
use crate::pursuit::turn;
use glam::Vec3;
use smallvec::SmallVec;

/// Metres by which a floor may be out of level.
const LEVEL: f32 = 1e-3;
/// The most colliders, and triangles of each, that are looked at.
pub const MAX_COLLIDERS: usize = 4;
pub const QUICK_TRIANGLES: usize = 32;

/// A collider where it crosses a tile.
#[derive(Clone, Copy)]
enum Slab {
    Absent,
    Level { bottom: f32, top: f32 },
}

/// `None` unless its top is one level floor that covers `region`, with no other face above its bottom.
fn slab_of(collider: &Collider, region: &Aabb) -> Option<Slab> {
    let (mut tops, mut undersides) = ([f32::MAX, f32::MIN], [f32::MAX, f32::MIN]);
    let (mut area, mut is_level) = (0.0, true);
    collider.for_each_triangle(&collider.height_limited(region), |triangle| {
        let corners = if is_level { clipped(&triangle, region) } else { SmallVec::new() };
        let Some(&first) = corners.first() else { return };
        let [a, b, c] = triangle;
        let normal = (b - a).cross(c - a);
        let range = if normal.y > 0.0 { &mut tops } else { &mut undersides };
        for corner in &corners {
            *range = [range[0].min(corner.y), range[1].max(corner.y)];
        }
        is_level = range[1] - range[0] < LEVEL;
        if normal.y > 0.0 {
            area -=
                corners.windows(2).map(|pair| turn(pair[0] - first, pair[1] - first)).sum::<f32>();
        }
    });
    let cover = area / 2.0 / (region.extents().x * region.extents().z);
    if tops[0] == f32::MAX && undersides[0] == f32::MAX {
        return Some(Slab::Absent);
    }
    (is_level && (cover - 1.0).abs() < 1e-4 && undersides[1] <= tops[1])
        .then(|| Slab::Level { bottom: undersides[0].min(tops[1]), top: tops[1] })
}

/// One square for each floor, or `None` if the tile is not plain.
pub fn polygons(job: &TileJob) -> Option<Vec<BakedPolygon>> {
    if !job.colliders.is_empty() && !job.volumes.is_empty() || job.colliders.len() > MAX_COLLIDERS {
        return None;
    }
    let (settings, region) = (&job.settings, job.region());
    let mut slabs = SmallVec::<[(f32, f32); MAX_COLLIDERS]>::new();
    for collider in &job.colliders {
        if let Slab::Level { bottom, top } = slab_of(collider, &region)? {
            slabs.push((bottom, top));
        }
    }
    slabs.sort_by(|a, b| a.1.total_cmp(&b.1));
    let headroom = settings.agent_height + 2.0 * settings.cell_height;
    slabs.windows(2).all(|pair| pair[1].0 - pair[0].1 > headroom).then_some(())?;

    let Aabb { mins, maxs } = settings.tile_bounds(job.key);
    let mut squares = Vec::with_capacity(slabs.len());
    for (_, top) in slabs {
        let corners = [(mins.x, mins.z), (maxs.x, mins.z), (maxs.x, maxs.z), (mins.x, maxs.z)]
            .map(|(x, z)| Vec3::new(x, settings.mesh_height(top), z));
        if let Some(bounds) = &job.bounds {
            corners.iter().all(|&corner| bounds.holds_ground(corner, settings)).then_some(())?;
        }
        squares.push(BakedPolygon {
            outline: Outline { corners: SmallVec::from_slice(&corners), surface: Box::default() },
            across: [3, 2, 1, 0].into_iter().map(Across::Border).collect(),
            terrain: 0,
            patch: 0,
        });
    }
    Some(squares)
}
