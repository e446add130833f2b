//! Whom an air map is for, and the voxel grid that follows from that.

use crate::base::View;
use crate::collision::Aabb;
use crate::nav::mesh::{Terrain, TileKey, TileRange};
use glam::{IVec3, Vec3, Vec3A};

/// The voxels along a tile's side, which are the bits of one row.
pub(super) const TILE: i32 = 64;
/// The highest and the lowest voxel, and the furthest from the origin.
pub(super) const LIMIT: i32 = 1 << 22;
/// The multiple of its radius that the middle of a flier keeps from colliders, anywhere in a free voxel.
const SKIN: f32 = 1.02;
/// A voxel's side as a share of the radius. A gap of four radii then holds a chain of free voxels at any angle,
/// also for a flier that is 3% smaller: `SKIN` and one diagonal of a voxel make 2 / 1.03.
const VOXEL: f32 = 0.532;

/// What an agent moves through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    Air,
    Water,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AirSettings {
    /// Metres.
    pub radius: f32,
    pub medium: Medium,
    pub view: View,
    /// The layers that are in the way.
    pub mask: u32,
}

pub(super) fn is_water(terrain: &Terrain) -> bool {
    &*terrain.kind == "water"
}

/// Positions inside this module are counted in voxels, unless they are said to be metres.
impl AirSettings {
    /// A voxel's side in metres.
    pub fn voxel(&self) -> f32 {
        self.radius * VOXEL
    }

    /// Metres that a free voxel is from every collider, at least.
    pub fn clearance(&self) -> f32 {
        self.radius * SKIN
    }

    /// Metres beyond which a collider cannot block the voxel round a point.
    pub(super) fn influence(&self) -> f32 {
        self.clearance() + self.voxel() * 0.87
    }

    pub(super) fn to_voxels(self, metres: Vec3) -> Vec3 {
        let point = (metres / self.voxel())
            .clamp(Vec3::splat(-LIMIT as f32), Vec3::splat((LIMIT - 1) as f32));
        if self.view.is_2d() { point.with_y(0.5) } else { point }
    }

    pub(super) fn to_metres(self, voxels: Vec3) -> Vec3 {
        let point = voxels * self.voxel();
        if self.view.is_2d() { point.with_y(0.0) } else { point }
    }

    /// The lowest voxel, and the one above the highest.
    pub(super) fn heights(&self) -> [i32; 2] {
        if self.view.is_2d() { [0, 1] } else { [-LIMIT, LIMIT] }
    }

    pub(super) fn tile_at(&self, metres: Vec3) -> TileKey {
        tile_of(self.to_voxels(metres).floor().as_ivec3())
    }

    /// The tiles whose voxels depend on what is in a box of metres.
    pub(super) fn tiles_near(&self, bounds: &Aabb) -> TileRange {
        TileRange {
            low: self.tile_at(bounds.mins - self.influence()),
            high: self.tile_at(bounds.maxs + self.influence()),
        }
    }

    /// The box of metres in which colliders matter to a tile.
    pub(super) fn surroundings_of(&self, key: TileKey) -> Aabb {
        let [low, high] = self.heights();
        let corner = corner_of(key);
        Aabb::new(
            self.to_metres(corner.with_y(low).as_vec3()) - self.influence(),
            self.to_metres((corner + TILE).with_y(high).as_vec3()) + self.influence(),
        )
    }
}

#[inline]
pub(super) fn voxel_at(point: Vec3A) -> IVec3 {
    point.floor().as_ivec3()
}

#[inline]
pub(super) fn tile_of(voxel: IVec3) -> TileKey {
    TileKey { x: voxel.x.div_euclid(TILE), z: voxel.z.div_euclid(TILE) }
}

/// A tile's first voxel at height 0.
pub(super) fn corner_of(key: TileKey) -> IVec3 {
    IVec3::new(key.x * TILE, 0, key.z * TILE)
}
