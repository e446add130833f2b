//! The last known position of what a guard sensed or was told, and its extrapolation by dead reckoning.

use crate::base::NodeId;
use glam::Vec3;

/// Seconds for which a lost target is taken to have kept going.
const MAX_PREDICTION: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Memory {
    pub position: Vec3,
    pub velocity: Vec3,
    pub target: Option<NodeId>,
    /// Seconds since the thing was sensed.
    pub age: f64,
}

impl Memory {
    pub fn at(position: Vec3, target: Option<NodeId>) -> Self {
        Self { position, velocity: Vec3::ZERO, target, age: 0.0 }
    }

    pub fn predicted(&self) -> Vec3 {
        self.position + self.velocity * self.age.min(MAX_PREDICTION) as f32
    }
}
