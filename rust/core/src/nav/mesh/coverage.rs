//! Tracks which tiles a mesh still lacks, so that no goal is called unreachable while its ground is on the
//! way.

use super::settings::BakeSettings;
use super::tile_key::{TileKey, TileRange};
use glam::Vec3;
use rustc_hash::FxHashSet;

/// What is known of the tiles that have never been baked or asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::nav) enum Horizon {
    /// Those tiles are empty.
    #[default]
    Closed,
    /// The tiles in the range may hold ground. Without a range, any tile may.
    Open(Option<TileRange>),
}

#[derive(Default)]
pub(in crate::nav) struct Coverage {
    pub horizon: Horizon,
    /// The floor has no end, and each tile of it is laid when someone comes near.
    pub is_endless: bool,
    /// Some colliders or links are still to be read, so any verdict may change.
    pub is_incomplete: bool,
    /// The tiles that have been asked for and never baked.
    pub awaited: FxHashSet<TileKey>,
    /// The baked tiles that have new ground on its way.
    pub growing: FxHashSet<TileKey>,
}

impl Coverage {
    pub fn may_have_ground(&self, key: TileKey) -> bool {
        matches!(self.horizon, Horizon::Open(range) if range.is_none_or(|range| range.contains(key)))
            || self.awaited.contains(&key)
    }

    pub fn has_tiles_to_come(&self) -> bool {
        self.is_incomplete || !self.awaited.is_empty()
    }

    /// Whether it is too early to call a goal unreachable, because tiles are still to come. A bubble
    /// is never without such tiles, so there only those round the goal count.
    pub fn may_yet_lead_to(&self, settings: &BakeSettings, goal: Vec3, snap_distance: f32) -> bool {
        self.is_incomplete
            || self.horizon == Horizon::Closed && !self.awaited.is_empty()
            || self.expects_ground_near(settings, goal, snap_distance.min(settings.tile_side()))
    }

    pub fn expects_ground_near(&self, settings: &BakeSettings, point: Vec3, margin: f32) -> bool {
        let is_expected = |key| self.awaited.contains(&key) || self.growing.contains(&key);
        settings.tiles_around(point, margin).keys().any(is_expected)
    }
}
