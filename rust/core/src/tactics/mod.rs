//! Ways of closing in, keeping away and getting up: flanking, positions, covered paths, danger and climbing.

mod approach;
mod corner;
mod cover;
mod danger;
mod escape;
mod flanking;
mod position_query;
mod tactical_path;
mod vine;

pub use approach::Approach;
pub use corner::{CornerTurn, Hang, Stance};
pub use cover::{Cover, Shot};
pub use danger::Danger;
pub use flanking::spread_flanks;
pub(crate) use position_query::CHEST;
pub use position_query::{PositionQuery, QueryContext, point_along, runs_at, sort_by_cost};
pub use tactical_path::{PathPoint, TacticalPath};
pub use vine::{Climber, Grip, Limb, Resolved, VineEnd, Vines};

#[cfg(test)]
mod flanking_tests;
#[cfg(test)]
pub(crate) mod position_tests;
#[cfg(test)]
mod tactical_path_tests;
#[cfg(test)]
mod vine_tests;
