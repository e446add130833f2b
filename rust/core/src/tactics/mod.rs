//! Ways of closing in, keeping away and getting up: flanking, positions and climbing.

mod corner;
mod cover;
mod escape;
mod flanking;
mod position_query;
mod vine;

pub use corner::{CornerTurn, Hang, Stance};
pub use cover::Shot;
pub use flanking::spread_flanks;
pub use position_query::{PositionQuery, QueryContext, point_along, runs_at, sort_by_cost};
pub use vine::{Climber, Grip, Limb, Resolved, VineEnd, Vines};

#[cfg(test)]
mod flanking_tests;
#[cfg(test)]
pub(crate) mod position_tests;
#[cfg(test)]
mod vine_tests;
