//! The one `Simulation` that all of a game's nodes share.

use crate::class::global;
use prowl_core::simulation::Simulation;
use std::cell::{RefCell, RefMut};

global!(pub(super) fn simulation_cell() -> RefCell<Simulation>);

/// Borrows the simulation. Let go of it before anything that can run a script, such as a signal.
///
/// Core asks the senses questions while it is borrowed, so nothing that answers those may call this.
pub fn simulation() -> RefMut<'static, Simulation> {
    simulation_cell().borrow_mut()
}
