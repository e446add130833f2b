//! The order in which an engine's colliders are checked for changes that it does not announce.

mod attention;
mod fallback;
mod round_robin;
mod sectors;

pub use attention::Attention;
pub use fallback::MovingBodyFallback;
pub use round_robin::RoundRobin;
pub use sectors::{Sector, Sectors, View};

/// Seconds within which such a change is found, wherever something looks or walks.
pub const AUDIT_PERIOD: f64 = 4.0;

#[cfg(test)]
mod tests;
