//! The order in which an engine's colliders are checked for changes that it does not announce.

mod attention;
mod audit_schedule;
mod fallback;
mod sectors;

pub use attention::Attention;
pub use audit_schedule::AuditSchedule;
pub use fallback::MovingBodyFallback;
pub use sectors::{Sector, SectorView, Sectors};

/// An unannounced change is found within this many seconds, wherever something looks or walks.
pub const AUDIT_PERIOD: f64 = 4.0;

#[cfg(test)]
mod tests;
