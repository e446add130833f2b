//! The sight nodes, and the pass that runs all of a world's detectors together.

mod acceleration;
mod api;
mod candidates;
mod detector;
mod drawing;
mod fov_detector;
mod fov_detector_2d;
mod fov_display;
mod helpers;
mod persistence;
mod questions;
mod settings;
mod sight_accelerator;
mod signals;
mod targets;
mod world;

use crate::alert::Senses;
use crate::class::state_of;
use crate::engine::node_from;
use crate::save::Persists;
use fov_detector::FovDetector;
use fov_detector_2d::FovDetector2D;
use prowl_core::NodeId;
use std::rc::Rc;

pub use world::observers_of;

pub fn register() {
    FovDetector::register_properties();
    FovDetector2D::register_properties();
    sight_accelerator::SightAccelerator::register_properties();
}

pub fn detector_of(node: NodeId) -> Option<Rc<dyn Senses>> {
    Some(state_of!(node, FovDetector, FovDetector2D))
}

/// What a detector says of each of the targets nearest to it.
pub fn explanations_of(node: NodeId) -> Option<Vec<String>> {
    let in_3d = node_from::<FovDetector>(node).map(|eye| eye.bind().state.explain_nearest());
    in_3d.or_else(|| node_from::<FovDetector2D>(node).map(|eye| eye.bind().state.explain_nearest()))
}

pub fn persistent(node: NodeId) -> Option<Rc<dyn Persists>> {
    Some(state_of!(node, FovDetector, FovDetector2D))
}
