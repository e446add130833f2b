//! Detectors, targets and walls for the tests of sight.

use super::*;
use crate::base::NodeId;
use crate::collision::CollisionCache;
use glam::{Affine3A, Vec3};

/// A detector's defaults in 3D: 120° and 15 m.
pub fn optics() -> Optics {
    let acuity = Acuity { min_visibility: 0.05, ..Acuity::default() };
    Optics { cone: Cone::new(120.0, 0.0, 15.0), acuity, margin: 0.005, ..Optics::default() }
}

pub fn gaze(position: Vec3, forward: Vec3) -> Gaze {
    Gaze { eye: Eye::new(position, forward, Vec3::Y).unwrap(), mask: 1, passes_one_way: false }
}

/// The gaze from the origin along -Z.
pub fn ahead() -> Gaze {
    gaze(Vec3::ZERO, Vec3::NEG_Z)
}

/// A target without shapes, whose one sample point is its origin.
pub fn marker(node: u64, position: Vec3) -> Target {
    let mut target = Target::new(vec![NodeId(node)], NodeId(node));
    target.transform = Affine3A::from_translation(position);
    target
}

/// A capsule of 1.8 m with its middle at `position`.
pub fn person(node: u64, position: Vec3) -> Target {
    let outline = ShapeOutline::new(&[Vec3::Y * 0.5, Vec3::Y * -0.5], 0.4).unwrap();
    let mut target = marker(node, position);
    target.set_parts(&[Part { outline: &outline, transform: target.transform }], Sampling::Upright);
    target
}

#[derive(Default)]
pub struct Scene {
    pub targets: Vec<Target>,
    /// The colliders that the engine has.
    pub walls: CollisionCache,
    /// The accelerator's copy of them, and its number of helper threads.
    pub accelerator: Option<(CollisionCache, usize)>,
    pub engine_rays: usize,
}

impl Surroundings for Scene {
    fn begin(&mut self, _usual_range: f32) {}

    fn for_each_target(&mut self, _: DetectorKey, _: &Viewer, visit: impl FnMut(&Target)) {
        self.targets.iter().for_each(visit);
    }

    fn cast(&mut self, batch: &mut SightBatch) {
        if let Some((cache, helpers)) = &self.accelerator {
            batch.cast_in_cache((cache, 1.0), *helpers);
        }
        self.engine_rays += batch.cast(&mut self.walls.ground());
    }
}
