//! Turns what a guard's eyes have detected into the sight stimuli of its alert.

use super::alert::{Alert, SightStimulus};
use crate::agent::movement::ARRIVAL_HEIGHT;
use crate::base::NodeId;
use crate::perception::Memory;
use glam::Vec3;

/// How many times faster a cautious guard grows suspicious.
const CAUTION_FACTOR: f64 = 2.0;

/// A target that one detector senses in this tick. Lengths are in the scene's units.
pub struct Detection {
    pub target: NodeId,
    /// Where the target was at the last look, if it was really in sight then.
    pub sighting: Option<Memory>,
    /// Where the detector is.
    pub origin: Vec3,
    /// The factor on the suspicion that this target raises. At 0 it is perfectly disguised.
    pub suspicion_scale: f64,
    pub priority: i64,
}

impl Detection {
    /// The distance to the target. An eye is up to a body's height over the feet of someone on the same floor.
    fn distance(&self) -> f32 {
        let Some(sighting) = self.sighting else { return f32::MAX };
        let gap = sighting.position - self.origin;
        gap.with_y((gap.y.abs() - ARRIVAL_HEIGHT).max(0.0)).length()
    }
}

impl Alert {
    /// Adds a detection to this tick's stimuli. Of several eyes on one target, the best counts.
    /// `visibility` costs rays, and is called only if the alert needs it.
    pub fn add_detection(
        &self,
        stimuli: &mut Vec<SightStimulus>,
        detection: &Detection,
        visibility: impl FnOnce() -> f64,
    ) {
        let Detection { target, sighting, suspicion_scale, priority, .. } = *detection;
        if suspicion_scale == 0.0 || self.trusts(target) {
            return;
        }
        let distance = detection.distance();
        let exposure = if f64::from(distance) < self.settings.instant_range {
            f64::INFINITY
        } else {
            // Suspicion that is at its highest cannot rise, however well the target is seen.
            let can_rise = self.level_of(target) < self.settings.rates.threshold;
            let clarity =
                if self.settings.scales_by_visibility && can_rise { visibility() } else { 1.0 };
            clarity * suspicion_scale * if self.is_cautious { CAUTION_FACTOR } else { 1.0 }
        };
        match stimuli.iter_mut().find(|stimulus| stimulus.target == target) {
            Some(known) => {
                known.exposure = known.exposure.max(exposure);
                known.distance = known.distance.min(distance);
                known.sighting = known.sighting.or(sighting);
            }
            None => stimuli.push(SightStimulus { target, exposure, priority, distance, sighting }),
        }
    }
}
