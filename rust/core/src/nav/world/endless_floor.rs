//! Lays the floor of an endless 2D level wherever someone goes or is bound.
//!
//! The streamer bakes every tile that has a collider, with a margin. All other tiles are bare floor, so they can
//! be laid at once, in a strip from a traveller to its goal.

use super::streaming::Streamer;
use crate::base::{OrderedSet, flat_distance};
use crate::collision::CollisionCache;
use crate::nav::bake::TileJob;
use crate::nav::mesh::{NavMesh, TileKey};
use glam::Vec3;

/// The longest strip, in tiles. A goal beyond that is unreachable until the traveller has come nearer.
const MAX_STRIP: f32 = 256.0;
/// Metres from the origin beyond which no floor is laid, since a step is lost in rounding there.
const MAX_COORDINATE: f32 = 100_000.0;
/// The most bare tiles that are kept. Beyond that the oldest go, and are laid again if they are needed.
const MAX_LAID: usize = 16_384;

#[derive(Default)]
pub(super) struct EndlessFloor {
    /// The tiles that have been laid, oldest first.
    laid: OrderedSet<TileKey>,
}

impl EndlessFloor {
    /// Lays the tiles that are missing along a line, and beside it. `is_level_known` says that the streamer has
    /// found every collider.
    pub fn extend(
        &mut self,
        mesh: &mut NavMesh,
        streamer: &mut Streamer,
        [from, to]: [Vec3; 2],
        is_level_known: bool,
    ) {
        if from.abs().max_element() > MAX_COORDINATE {
            return;
        }
        let settings = mesh.settings;
        let side = settings.tile_side();
        let length = (flat_distance(from, to) / side).ceil();
        let steps = if length <= MAX_STRIP { length as u32 } else { 0 };

        for step in 0..=steps {
            let middle = settings.tile_at(from.move_towards(to, step as f32 * side));
            for key in middle.around(1).keys() {
                if mesh.is_baked(key) || mesh.coverage.awaited.contains(&key) {
                    continue;
                }
                if is_level_known {
                    let no_colliders = CollisionCache::default();
                    mesh.install(
                        TileJob::new(key, settings, &no_colliders, std::iter::empty()).bake(),
                    );
                }
                // A true bake follows in any case, because a terrain may lie there.
                streamer.request(mesh, key, false);
                self.laid.insert(key);
            }
        }
    }

    /// Forgets the oldest tiles if there are too many, apart from those that `is_bare` no longer holds for.
    pub fn trim(&mut self, mesh: &mut NavMesh, is_bare: impl Fn(TileKey) -> bool) {
        /// How many tiles go at a time.
        const BATCH: usize = 256;
        if self.laid.len() > MAX_LAID {
            self.laid.drain(..BATCH).filter(|&key| is_bare(key)).for_each(|key| mesh.forget(key));
        }
    }
}
