//! The sight nodes, and the pass that runs all of a world's detectors together.

mod acceleration;
mod api;
mod candidates;
mod detector;
mod drawing;
mod fov_detector;
mod fov_detector_2d;
mod helpers;
mod questions;
mod sight_accelerator;
mod targets;
mod world;

use crate::engine::node_from;
use fov_detector::FovDetector;
use fov_detector_2d::FovDetector2D;
use prowl_core::NodeId;
use std::rc::{Rc, Weak};

pub fn register() {
    FovDetector::register_properties();
    FovDetector2D::register_properties();
    sight_accelerator::SightAccelerator::register_properties();
}

/// A detector of either dimension, as other nodes use it.
pub trait Senses {
    fn sees_anything(&self) -> bool;
}

/// `None` if the node is no detector.
pub fn senses_of(node: NodeId) -> Option<Weak<dyn Senses>> {
    let senses: Rc<dyn Senses> = match node_from::<FovDetector>(node) {
        Some(detector) => detector.bind().state.clone(),
        None => node_from::<FovDetector2D>(node)?.bind().state.clone(),
    };
    Some(Rc::downgrade(&senses))
}
