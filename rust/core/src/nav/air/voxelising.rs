//! Marks the voxels of a tile that colliders block, and those that lie in a box.
//!
//! A convex piece blocks one run of each row. The run's ends are found by stepping in from both sides: the plane
//! that separates a voxel from the piece also tells how many more are free, so a row takes only a few steps.

use super::grid::{AirSettings, TILE, corner_of};
use super::layers::{HeightCuts, Heights, Layer, bits};
use crate::collision::{Aabb, BoundingVolume, Collider, Piece};
use crate::nav::bake::Cuboid;
use crate::nav::mesh::TileKey;
use glam::{Vec3, Vec3Swizzles};
use std::ops::Range;

/// What a collider puts in the way.
pub(super) enum Blocker<'a> {
    /// Everything between two heights in metres, as a large floor does.
    Slab([f32; 2]),
    Piece(Piece<'a>),
}

/// The heights between which a collider fills a tile's surroundings from side to side, if it does nothing else.
pub(super) fn slab_of(collider: &Collider, surroundings: &Aabb) -> Option<[f32; 2]> {
    match collider.half_space() {
        Some((normal, _)) if normal.xz().length() > 1e-6 => None,
        Some((normal, surface)) if normal.y > 0.0 => Some([surroundings.mins.y, surface.y]),
        Some((_, surface)) => Some([surface.y, surroundings.maxs.y]),
        None => collider.upright_box_under(surroundings),
    }
}

pub(super) struct Voxeliser {
    settings: AirSettings,
    pub surroundings: Aabb,
    /// The tile's first voxel.
    corner: Vec3,
}

impl Voxeliser {
    pub fn new(settings: AirSettings, key: TileKey) -> Self {
        Self {
            settings,
            surroundings: settings.surroundings_of(key),
            corner: corner_of(key).as_vec3(),
        }
    }

    pub fn blockers_of<'a>(&self, collider: &'a Collider, found: &mut Vec<Blocker<'a>>) {
        match slab_of(collider, &self.surroundings) {
            Some(heights) => found.push(Blocker::Slab(heights)),
            None => {
                let region = collider.height_limited(&self.surroundings);
                collider.for_each_piece(&region, |piece| found.push(Blocker::Piece(piece)));
            }
        }
    }

    /// Asks for the layers that a blocker needs.
    pub fn cut_for(&self, blocker: &Blocker, cuts: &mut HeightCuts) {
        let (heights, is_prism) = match blocker {
            Blocker::Slab(heights) => (*heights, true),
            Blocker::Piece(piece) => match piece.bounds() {
                Some(Aabb { mins, maxs }) => ([mins.y, maxs.y], piece.is_upright_prism()),
                None => (self.heights_of_plane(piece), false),
            },
        };
        self.cut_at(heights, is_prism, self.settings.influence(), cuts);
    }

    /// Asks for the layers that a box needs.
    pub fn cut_for_box(&self, cuboid: &Cuboid, cuts: &mut HeightCuts) {
        let Aabb { mins, maxs } = cuboid.bounds();
        self.cut_at([mins.y, maxs.y], cuboid.is_upright(), self.settings.voxel(), cuts);
    }

    fn cut_at(&self, [low, high]: [f32; 2], is_prism: bool, margin: f32, cuts: &mut HeightCuts) {
        let voxel = self.settings.voxel();
        let mut cut =
            |low: f32, high: f32| cuts.cut((low - margin) / voxel, (high + margin) / voxel);
        if is_prism {
            cut(low, low);
            cut(high, high);
        } else {
            cut(low, high);
        }
    }

    /// The heights in metres between which an endless plane passes the tile.
    fn heights_of_plane(&self, piece: &Piece) -> [f32; 2] {
        let Piece::Primitive(collider) = piece else { return [0.0; 2] };
        let plane = collider.half_space().filter(|(normal, _)| normal.y.abs() > 1e-4);
        let Some((normal, surface)) = plane else { return [0.0; 2] };
        let middle =
            surface.y - (self.surroundings.center() - surface).xz().dot(normal.xz()) / normal.y;
        let spread = self.surroundings.half_extents().xz().dot(normal.xz().abs())
            + self.settings.influence();
        [-1.0, 1.0].map(|side| middle + side * spread / normal.y.abs())
    }

    /// The X, the layers and the Z of the voxels whose middles may be in a box of metres.
    fn voxels_in(
        &self,
        bounds: &Aabb,
        heights: &Heights,
    ) -> (Range<i32>, Range<usize>, Range<i32>) {
        let [low, high] =
            [bounds.mins, bounds.maxs].map(|at| self.settings.to_voxels(at) - self.corner);
        let across = |low: f32, high: f32| {
            ((low - 0.5).ceil() as i32).max(0)..((high + 0.5).floor() as i32).min(TILE)
        };
        (across(low.x, high.x), heights.layers_meeting(low.y, high.y), across(low.z, high.z))
    }

    /// The middle of a row's first voxel, in metres.
    fn row_start(&self, height: f32, z: i32) -> Vec3 {
        self.settings.to_metres(self.corner + Vec3::new(0.5, height, z as f32 + 0.5))
    }

    pub fn block(&self, blocker: &Blocker, heights: &Heights, blocked: &mut [Layer]) {
        let piece = match blocker {
            Blocker::Piece(piece) => piece,
            Blocker::Slab([low, high]) => {
                let clearance = self.settings.clearance();
                let [low, high] =
                    [low - clearance, high + clearance].map(|at| at / self.settings.voxel());
                return blocked[heights.layers_meeting(low, high)].fill([u64::MAX; TILE as usize]);
            }
        };
        let bounds =
            piece.bounds().map_or(self.surroundings, |own| own.loosened(self.settings.influence()));
        let (xs, layers, zs) = self.voxels_in(&bounds, heights);
        let plane = piece.plane();
        for layer in layers {
            let (height, half_height) = heights.middle_of(layer);
            let half_size = Vec3::new(0.5, half_height, 0.5) * self.settings.voxel();
            for z in zs.clone() {
                let row = &mut blocked[layer][z as usize];
                let start = self.row_start(height, z);
                let near = plane.map_or(u64::MAX, |plane| self.near_plane(plane, start, half_size));
                let open = !*row & bits(xs.clone()) & near;
                if open == 0 {
                    continue;
                }
                let ends = [open.trailing_zeros() as i32, TILE - 1 - open.leading_zeros() as i32];
                if let Some(first) = self.first_blocked(piece, start, half_size, ends, 1) {
                    let last = self.first_blocked(piece, start, half_size, [ends[1], first], -1);
                    *row |= bits(first..last.unwrap_or(first) + 1);
                }
            }
        }
    }

    /// The voxels of a row that a whole plane would block. A triangle in that plane blocks no others.
    #[inline]
    fn near_plane(&self, (normal, point): (Vec3, Vec3), row_start: Vec3, half_size: Vec3) -> u64 {
        let reach = self.settings.clearance() + normal.abs().dot(half_size);
        let distance = (row_start - point).dot(normal);
        let slope = (normal.x.abs() * self.settings.voxel()).max(1e-9).copysign(normal.x);
        let [middle, spread] = [-distance / slope, reach / slope.abs()];
        // The casts round toward 0, and so can only add a voxel at the row's start.
        bits((middle - spread + 1.0) as i32..((middle + spread) as i32).saturating_add(1))
    }

    /// The first X that a piece blocks, on the way from one to another in a `direction` of 1 or -1.
    #[inline]
    fn first_blocked(
        &self,
        piece: &Piece,
        row_start: Vec3,
        half_size: Vec3,
        [mut x, end]: [i32; 2],
        direction: i32,
    ) -> Option<i32> {
        let voxel = self.settings.voxel();
        while (end - x) * direction >= 0 {
            let Some(plane) = piece.separation(row_start + Vec3::X * x as f32 * voxel) else {
                return Some(x);
            };
            let spare =
                plane.distance - self.settings.clearance() - plane.normal.abs().dot(half_size);
            if spare < 0.0 {
                return Some(x);
            }
            let approach = -plane.normal.x * direction as f32 * voxel;
            if approach <= 0.0 {
                break;
            }
            x += ((spare / approach).min(TILE as f32) as i32 + 1) * direction;
        }
        None
    }

    /// Marks the voxels whose middles are in a box.
    pub fn paint(&self, cuboid: &Cuboid, heights: &Heights, marked: &mut [Layer]) {
        let (_, layers, zs) = self.voxels_in(&cuboid.bounds(), heights);
        for layer in layers {
            let (height, _) = heights.middle_of(layer);
            for z in zs.clone() {
                let [first, last] =
                    cuboid.span_along(self.row_start(height, z), Vec3::X * self.settings.voxel());
                marked[layer][z as usize] |=
                    bits(first.ceil() as i32..(last.floor() as i32).saturating_add(1));
            }
        }
    }
}
