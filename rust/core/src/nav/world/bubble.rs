//! Which tiles have to exist round the agents.

use crate::base::OrderedSet;
use crate::collision::Aabb;
use crate::nav::mesh::{BakeSettings, TileKey};
use glam::Vec3;
use rustc_hash::FxHashSet;

/// Agents are placed to within a square of this share of a tile, and nothing is worked out again
/// until one of them leaves its square.
const SQUARE: f32 = 0.25;
/// In tiles. A larger radius is cut to this.
const MAX_RADIUS: f32 = 64.0;

#[derive(Default)]
pub(super) struct Bubble {
    squares: Vec<[i32; 2]>,
    spare: Vec<[i32; 2]>,
    wanted: OrderedSet<TileKey>,
    /// A little more than is wanted, so that pacing to and fro bakes nothing twice.
    kept: FxHashSet<TileKey>,
}

impl Bubble {
    /// Returns whether the tiles may have changed.
    pub fn update(
        &mut self,
        agents: impl Iterator<Item = Vec3>,
        radius: f32,
        settings: &BakeSettings,
    ) -> bool {
        let (side, square) = (settings.tile_side(), settings.tile_side() * SQUARE);
        self.spare.clear();
        self.spare.extend(agents.map(|at| [at.x, at.z].map(|part| (part / square).floor() as i32)));
        self.spare.sort_unstable();
        self.spare.dedup();
        if self.spare == self.squares {
            return false;
        }
        std::mem::swap(&mut self.squares, &mut self.spare);
        self.wanted.clear();
        self.kept.clear();
        // It has to reach the next tile from anywhere in a square.
        let radius = radius.clamp(square, side * MAX_RADIUS);
        for &[x, z] in &self.squares {
            let center = Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5) * square;
            for key in settings.tiles_around(center, radius + square).keys() {
                let Aabb { mins, maxs } = settings.tile_bounds(key);
                let distance = center.distance(center.clamp(mins, maxs));
                self.wanted.extend((distance <= radius).then_some(key));
                self.kept.extend((distance <= radius + square).then_some(key));
            }
        }
        true
    }

    /// Makes the next `update` work everything out again.
    pub fn refresh(&mut self) {
        self.squares = vec![[i32::MIN; 2]];
    }

    /// Wants one more tile, until the next change.
    pub fn add(&mut self, key: TileKey) {
        self.wanted.insert(key);
        self.kept.insert(key);
    }

    pub fn keeps(&self, key: TileKey) -> bool {
        self.kept.contains(&key)
    }

    /// The wanted tiles that `is_missing`.
    pub fn missing(&self, is_missing: impl Fn(TileKey) -> bool) -> Vec<TileKey> {
        self.wanted.iter().copied().filter(|&key| is_missing(key)).collect()
    }
}
