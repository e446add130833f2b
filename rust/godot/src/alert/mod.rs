//! Suspicion.

mod alert_squad;
mod alert_system;
mod search;
mod squad;
mod state;

use crate::class::{EnumValue, registration};
use alert_system::{AlertState, AlertSystem};

use alert_squad::AlertSquad;
use prowl_core::NodeId;
use prowl_core::alert::Memory;
use prowl_core::glam::Vec3;
use std::rc::{Rc, Weak};

pub use state::Alert;

/// An eye or an ear of either dimension, as an alert system uses it.
pub trait Senses {
    fn sees_anything(&self) -> bool {
        false
    }

    /// A detected target that was really in sight at the last look, `preferred` if that one was.
    fn sighting(&self, _preferred: Option<NodeId>) -> Option<Memory> {
        None
    }

    /// How well its most visible target is seen.
    fn exposure(&self) -> f64 {
        0.0
    }

    fn can_see(&self, _point: Vec3) -> bool {
        false
    }

    /// From now on, what it hears goes to `alert` too.
    fn report_to(&self, _alert: Weak<crate::class::Instance<Alert>>) {}
}

pub fn persistent(node: NodeId) -> Option<Rc<dyn crate::save::Persists>> {
    Some(crate::class::state_of!(node, AlertSystem, AlertSquad))
}

/// An alert system's state, and its level as a share of the threshold.
pub fn reading_of(node: NodeId) -> Option<(prowl_core::alert::AlertState, f64)> {
    let alert = crate::engine::node_from::<AlertSystem>(node)?.bind().state.clone();
    let suspicion = &alert.get().suspicion;
    Some((suspicion.state(), suspicion.ratio()))
}

pub fn register() {
    AlertSquad::register_properties();
    registration::class_enum::<AlertSystem, AlertState>();
    AlertSystem::register_properties();
    registration::read_only::<AlertSystem, EnumValue<AlertState>>(
        "current_state",
        "`ALERT` at the threshold, `SUSPICIOUS` above 0, otherwise `UNAWARE`. Read-only.",
    );
}
