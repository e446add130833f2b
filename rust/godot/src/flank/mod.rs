//! Closing in from the side.

mod api;
mod flank_tactic;
mod flank_tactic_2d;
mod flanker;

use crate::class::registration;
use flank_tactic::FlankTactic;
use flank_tactic_2d::FlankTactic2D;

pub fn register() {
    registration::class_enum::<FlankTactic, flank_tactic::FlankSide>();
    FlankTactic::register_properties();
    registration::class_enum::<FlankTactic2D, flank_tactic_2d::FlankSide>();
    FlankTactic2D::register_properties();
}

pub fn persistent(node: prowl_core::NodeId) -> Option<std::rc::Rc<dyn crate::save::Persists>> {
    Some(crate::class::state_of!(node, FlankTactic, FlankTactic2D))
}
