//! What every layer uses: ids, digests, geometry, grids, threads and the ray traits.

mod digest;
mod executor;
mod geometry;
mod grid;
mod handle_track;
mod prefetch;
#[cfg(test)]
mod queue_tests;
mod rays;
mod registry;
mod round_robin;
mod team_roster;
mod tuning;
mod unique_queue;
mod view;

pub use digest::{Digest, checksum};
pub use executor::{
    MAX_THREADS, available_threads, background_threads, join_all, lock, map_pieces, run_detached,
    run_in_background,
};
pub use geometry::{
    Corners, crossing_on, cut, flat_distance, nearest_on_segment, on_plane, refracted_way_across,
    turn, way_across,
};
pub use grid::{PointGrid, cells_between};
pub use handle_track::{Pointer, Rail, Swing};
pub use prefetch::{prefetch, prefetch_bytes};
pub use rays::{Capsule, Clearance, Filter, OFF_GRID, Occluders, RayCaster, RayHit, trim};
pub use registry::{EntryKey, NodeIndex, ProcessState, Registry, RegistryEntry};
pub use round_robin::RoundRobin;
pub use team_roster::{TEAMLESS_GUARDS, TeamRoster};
pub(crate) use tuning::tuning;
pub use unique_queue::UniqueQueue;
pub use view::View;

/// The engine's identity for an object. A later object has a higher one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u64);

/// Seconds of slack for sums of tick lengths, which never add up exactly.
pub const TIME_SLACK: f64 = 1e-6;

/// A hash table whose order follows from its insertions and removals alone.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
pub type OrderedSet<K> = indexmap::IndexSet<K, rustc_hash::FxBuildHasher>;

/// A seeded stream of random numbers. Prowl uses no other source of them, so that runs can be repeated.
pub type Random = fastrand::Rng;

#[cfg(test)]
mod geometry_tests;
#[cfg(test)]
pub(crate) mod random_testing;
#[cfg(test)]
mod work_sharing_tests;
