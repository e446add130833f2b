//! The streaming radius round the agents: reference counts tell which tiles have to exist.

use crate::base::{OrderedMap, OrderedSet};
use crate::collision::Aabb;
use crate::nav::mesh::{BakeSettings, TileKey};
use glam::Vec3;

/// Agents are snapped to a grid of squares, so that only a square which fills or empties costs any work. A
/// square's side is the greater of these shares of a tile and of the radius.
const SQUARE: [f32; 2] = [0.25, 1.0 / 12.0];
/// The greatest radius, in tiles. A larger one is cut to this.
const MAX_RADIUS: f32 = 64.0;

/// Tiles, each with the number of squares that it is near.
#[derive(Default)]
struct TileCounts(OrderedMap<TileKey, u32>);

impl TileCounts {
    /// Adds `change` to a tile's count. Returns whether the tile has come or gone by that.
    fn count(&mut self, key: TileKey, change: i32) -> bool {
        let count = self.0.entry(key).or_default();
        let was_there = *count > 0;
        *count = count.saturating_add_signed(change);
        !was_there || *count == 0 && self.0.swap_remove(&key).is_some()
    }
}

/// The tiles round one map's agents. The radius and the mesh's settings must be the same in every update.
#[derive(Default)]
pub(super) struct Bubble {
    squares: Vec<[i32; 2]>,
    spare: Vec<[i32; 2]>,
    wanted: TileCounts,
    /// The tiles that are not dropped. They reach a little further than the wanted ones, so that pacing to
    /// and fro bakes nothing twice.
    kept: TileCounts,
    extra: OrderedSet<TileKey>,
    is_stale: bool,
}

impl Bubble {
    /// Follows the agents to their new places. Returns whether the tiles may have changed.
    pub fn update(
        &mut self,
        agents: impl Iterator<Item = Vec3>,
        radius: f32,
        settings: &BakeSettings,
    ) -> bool {
        let side = settings.tile_side();
        // The radius has to reach the next tile from anywhere in a square.
        let radius = radius.clamp(side * SQUARE[0], side * MAX_RADIUS);
        let square = (side * SQUARE[0]).max(radius * SQUARE[1]);
        let Self { squares, spare: before, wanted, kept, .. } = self;
        std::mem::swap(squares, before);
        squares.clear();
        squares.extend(agents.map(|at| [at.x, at.z].map(|part| (part / square).floor() as i32)));
        squares.sort_unstable();
        squares.dedup();
        let mut has_changed = std::mem::take(&mut self.is_stale);
        // New squares are counted first, so that a tile which passes from one square to another never drops
        // to 0.
        for (these, others, change) in [(&*squares, &*before, 1), (before, squares, -1)] {
            let mut others = others.iter().peekable();
            for own @ &[x, z] in these {
                while others.next_if(|&other| other < own).is_some() {}
                if others.peek() == Some(&own) {
                    continue;
                }
                let center = Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5) * square;
                for key in settings.tiles_around(center, radius + square).keys() {
                    let Aabb { mins, maxs } = settings.tile_bounds(key);
                    let distance = center.distance(center.clamp(mins, maxs));
                    has_changed |= distance <= radius && wanted.count(key, change);
                    has_changed |= distance <= radius + square && kept.count(key, change);
                }
            }
        }
        if has_changed {
            self.extra.clear();
        }
        has_changed
    }

    /// Makes the next `update` report a change.
    pub fn refresh(&mut self) {
        self.is_stale = true;
    }

    /// Wants one more tile, until the next change.
    pub fn add(&mut self, key: TileKey) {
        self.extra.insert(key);
    }

    pub fn keeps(&self, key: TileKey) -> bool {
        self.kept.0.contains_key(&key) || self.extra.contains(&key)
    }

    /// Returns the wanted tiles for which `is_missing` is true.
    pub fn missing(&self, is_missing: impl Fn(TileKey) -> bool) -> Vec<TileKey> {
        let extra = self.extra.iter().filter(|&key| !self.wanted.0.contains_key(key));
        self.wanted.0.keys().chain(extra).copied().filter(|&key| is_missing(key)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{point, seeded};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn it_has_the_tiles_of_a_new_one_and_tells_of_each_change(
            ticks in prop::collection::vec(prop::collection::vec(point(30.0), 0..12), 1..12),
            radius in 1.0f32..120.0,
        ) {
            let (settings, mut bubble) = (BakeSettings::default(), Bubble::default());
            let tiles = |bubble: &Bubble| [&bubble.wanted, &bubble.kept].map(|counts| std::collections::BTreeSet::from_iter(counts.0.keys().copied()));
            for agents in ticks {
                let (before, mut new) = (tiles(&bubble), Bubble::default());
                let has_changed = bubble.update(agents.iter().copied(), radius, &settings);
                new.update(agents.iter().copied(), radius, &settings);
                prop_assert_eq!(tiles(&bubble), tiles(&new));
                prop_assert_eq!(has_changed, tiles(&new) != before);
                prop_assert!(agents.iter().all(|&agent| bubble.keeps(settings.tile_at(agent + Vec3::X * radius))));
            }
        }
    }
}
