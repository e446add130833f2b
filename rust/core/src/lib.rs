//! Prowl's rules and algorithms. Nothing here knows an engine: the world arrives as plain data and
//! through the traits in [`rays`]. Y is up, and a 2D scene lies in the XZ plane.

pub mod alert;
pub mod cache;
pub mod climb;
pub mod flank;
pub mod grid;
pub mod mirror;
pub mod motion;
pub mod pursuit;
pub mod rays;
pub mod save;
pub mod sight;
pub mod stealth;
pub mod track;
pub mod workers;

pub use glam;

/// The engine's identity for an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u64);

/// Seconds of slack for sums of tick lengths, which never add up exactly.
pub(crate) const TIME_SLACK: f64 = 1e-6;

#[cfg(test)]
mod testing;
