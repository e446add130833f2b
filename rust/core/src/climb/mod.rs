//! Ledges and vines.

mod ledge;
mod ledge_top;
mod vine;

pub use ledge::{Ledge, LedgeRules, Rejection};
pub use vine::{Climber, Grip, Limb, Resolved, VineEnd, Vines};

/// Metres by which rays are set off from round coordinates. Jolt lets a ray that runs exactly along
/// the seam between two triangles through, and art is modelled on a grid.
const OFF_GRID: f32 = 0.00037;

#[cfg(test)]
mod ledge_tests;
#[cfg(test)]
mod vine_tests;
