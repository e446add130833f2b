//! A tiled navmesh, the searches on it, and an agent's use of them.
//!
//! There are two levels. Polygons and the gates between them exist for baked tiles. Patches, the
//! connected pieces of one terrain in a tile, outlive their tile and answer the far questions.

mod anchors;
mod avoidance;
mod bake;
mod baker;
mod bubble;
mod corridor;
mod costs;
mod ladder;
mod links;
mod locate;
mod navigator;
mod navmesh;
mod patches;
mod path;
mod places;
mod polygon;
mod reach;
mod roads;
mod route;
mod search;
mod search_tree;
mod settings;
mod sidestep;
mod smoothing;
mod stitching;
mod streaming;
mod tile_queue;

pub use avoidance::{Crowd, Walker};
pub use bake::{BakedTile, Cuboid, Problem, TileJob, Volume};
pub use costs::{Costs, Terrain};
pub use ladder::Ladder;
pub use links::{ALL_LINKS, Link, LinkKind, LinkSource};
pub use locate::Spot;
pub use navigator::{Navigator, RepathReason, Steering, Wish};
pub use navmesh::{Horizon, NavMesh};
pub use path::{Path, Planner, Status};
pub use roads::{Road, Roads};
pub use search::SearchMode;
pub use settings::{BakeSettings, TileKey, TileRange};
pub use sidestep::Sidestep;
pub use streaming::{Demand, MAX_TILES, Progress, Streamer};

use glam::{Vec3, Vec3Swizzles};

/// Positive if `b` points to the right of `a`, seen from above.
fn turn(a: Vec3, b: Vec3) -> f32 {
    a.xz().perp_dot(b.xz())
}

fn flat_distance(a: Vec3, b: Vec3) -> f32 {
    a.xz().distance(b.xz())
}

/// The point of a segment that is nearest to `point`, seen from above.
fn nearest_on_segment(a: Vec3, b: Vec3, point: Vec3) -> Vec3 {
    let along = (b - a).xz();
    a.lerp(b, ((point - a).xz().dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0))
}

/// Where the line through `from` and `to` meets a segment, or the segment's nearer end.
fn crossing_on(a: Vec3, b: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    let share = turn(to - from, from - a) / turn(to - from, b - a);
    if share.is_finite() {
        a.lerp(b, share.clamp(0.0, 1.0))
    } else {
        nearest_on_segment(a, b, from)
    }
}

#[cfg(test)]
mod streaming_tests;
#[cfg(test)]
mod tests;
