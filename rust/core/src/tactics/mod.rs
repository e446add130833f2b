//! Ways of closing in and getting up: flanking and climbing.

mod corner;
mod flanking;
mod vine;

pub use corner::{CornerTurn, Hang, Stance};
pub use flanking::spread_flanks;
pub use vine::{Climber, Grip, Limb, Resolved, VineEnd, Vines};

#[cfg(test)]
mod flanking_tests;
#[cfg(test)]
mod vine_tests;
