//! Closing in from the side.

mod api;
mod flank_tactic;
mod flank_tactic_2d;

pub use flank_tactic::FlankTactic;
pub use flank_tactic_2d::FlankTactic2D;

use crate::ffi::registration;

pub fn register_flank() {
    registration::class_enum::<FlankTactic, flank_tactic::FlankSide>();
    FlankTactic::register_properties();
    registration::class_enum::<FlankTactic2D, flank_tactic_2d::FlankSide>();
    registration::class_enum::<FlankTactic2D, flank_tactic_2d::TurnMode>();
    FlankTactic2D::register_properties();
}
