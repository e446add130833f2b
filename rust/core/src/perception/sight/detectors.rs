//! The detectors of one world, and the pass in which those that are due look.

use super::batch::SightBatch;
use super::clarity::{Acuity, Concealment};
use super::cone::{Cone, Eye};
use super::target::Target;
use super::timer::UpdateTimer;
use super::tracker::{MinimumTimes, Tracker};
use super::viewer::Viewer;
use crate::base::{NodeId, prefetch};
use glam::Vec3;
use slotmap::{DenseSlotMap, SecondaryMap};
use smallvec::SmallVec;
use std::ops::Range;

slotmap::new_key_type! {
    pub struct DetectorKey;
}

/// How a detector sees. The fields are those of a [`Viewer`].
#[derive(Default)]
pub struct Optics {
    pub cone: Cone,
    pub acuity: Acuity,
    pub offsets: Vec<Vec3>,
    pub ignored: SmallVec<[NodeId; 2]>,
    pub ancestors: Vec<NodeId>,
    pub margin: f32,
}

impl Optics {
    pub fn viewer<'a>(&'a self, gaze: Gaze, concealments: &'a [Concealment]) -> Viewer<'a> {
        let Self { cone, acuity, offsets, ignored, ancestors, margin } = self;
        let Gaze { eye, mask, passes_one_way } = gaze;
        Viewer {
            eye,
            cone,
            acuity,
            concealments,
            offsets,
            mask,
            passes_one_way,
            ignored,
            ancestors,
            margin: *margin,
            roster: None,
        }
    }
}

#[derive(Default)]
pub struct Detector {
    pub optics: Optics,
    pub minimum_times: MinimumTimes,
    pub tracker: Tracker,
}

/// Where a detector looks from, and the layers that block it.
#[derive(Clone, Copy)]
pub struct Gaze {
    pub eye: Eye,
    pub mask: u32,
    pub passes_one_way: bool,
}

/// A detector that is to be updated, and its gaze. Without a gaze it sees nothing.
pub type Look = (DetectorKey, Option<Gaze>);

/// The scene as a sight pass asks about it: its targets and its rays.
pub trait Surroundings {
    /// Is called first in each pass, with the mean range of a sample of its detectors.
    fn begin(&mut self, usual_range: f32);

    /// Visits, once each, at least the targets that a detector looks for and has in range.
    fn for_each_target(
        &mut self,
        detector: DetectorKey,
        viewer: &Viewer,
        visit: impl FnMut(&Target),
    );

    /// Settles every line of the batch.
    fn cast(&mut self, batch: &mut SightBatch);
}

pub struct Schedule {
    pub timer: UpdateTimer,
    pub is_running: bool,
}

#[derive(Default)]
pub struct Sight {
    /// The timers are kept apart from the detectors, because every tick reads them all.
    schedules: DenseSlotMap<DetectorKey, Schedule>,
    detectors: SecondaryMap<DetectorKey, Detector>,
    /// How many detectors have been added in this tick. It sets their timers' phases, which so do not depend
    /// on earlier ticks.
    serial: u32,
    batch: SightBatch,
    lines: Vec<Range<usize>>,
}

impl Sight {
    /// Adds a detector, which starts paused. One that has been in a world before brings its `timer`, because
    /// its tracker's times are on that clock.
    pub fn add(&mut self, detector: Detector, timer: Option<UpdateTimer>) -> DetectorKey {
        let mut timer = timer.unwrap_or_else(|| UpdateTimer::new(self.serial, 0.0));
        if detector.tracker.has_suspended() {
            timer.wake_at(0.0);
        }
        let key = self.schedules.insert(Schedule { timer, is_running: false });
        self.serial = self.serial.wrapping_add(1);
        self.detectors.insert(key, detector);
        key
    }

    pub fn remove(&mut self, key: DetectorKey) -> Option<(Detector, UpdateTimer)> {
        Some((self.detectors.remove(key)?, self.schedules.remove(key)?.timer))
    }

    pub fn schedule(&mut self, key: DetectorKey) -> &mut Schedule {
        &mut self.schedules[key]
    }

    /// Moves the clocks on by one tick, and gives the detectors that are due.
    pub fn advance(&mut self, delta: f64) -> impl Iterator<Item = DetectorKey> {
        self.serial = 0;
        let running = self.schedules.iter_mut().filter(|(_, schedule)| schedule.is_running);
        running.filter_map(move |(key, schedule)| schedule.timer.advance(delta).then_some(key))
    }

    /// Updates these detectors together, and leaves in `looks` those that have announcements.
    pub fn look(
        &mut self,
        looks: &mut Vec<Look>,
        concealments: &[Concealment],
        surroundings: &mut impl Surroundings,
    ) {
        let Self { schedules, detectors, batch, lines, .. } = self;
        let sample = looks.iter().step_by(looks.len().div_ceil(16).max(1));
        let total_range: f32 =
            sample.clone().map(|&(key, _)| detectors[key].optics.cone.range).sum();
        surroundings.begin(total_range / sample.len() as f32);
        batch.clear();
        lines.clear();
        for (index, &(key, gaze)) in looks.iter().enumerate() {
            if let Some(&(ahead, _)) = looks.get(index + 4) {
                prefetch(&detectors[ahead]);
            }
            let Detector { optics, tracker, .. } = &detectors[key];
            let first = batch.line_count();
            if let Some(viewer) = gaze.map(|gaze| optics.viewer(gaze, concealments)) {
                surroundings.for_each_target(key, &viewer, |target| {
                    _ = batch.add(&viewer, tracker, target)
                });
            }
            if batch.line_count() > first && schedules[key].timer.takes_audit() {
                batch.audit(first);
            }
            lines.push(first..batch.line_count());
        }
        surroundings.cast(batch);
        let mut lines = lines.drain(..);
        looks.retain(|&(key, _)| {
            let Detector { tracker, minimum_times, .. } = &mut detectors[key];
            let timer = &mut schedules[key].timer;
            let own_lines = lines.next().unwrap_or_default();
            if batch.contradicts_cache(own_lines.clone()) {
                timer.audit_again();
            }
            let sightings = batch.sightings(own_lines);
            if let Some(deadline) = tracker.update(timer.now(), *minimum_times, sightings) {
                timer.wake_at(deadline);
            }
            tracker.has_announcements()
        });
    }
}

impl std::ops::Index<DetectorKey> for Sight {
    type Output = Detector;

    fn index(&self, key: DetectorKey) -> &Detector {
        &self.detectors[key]
    }
}

impl std::ops::IndexMut<DetectorKey> for Sight {
    fn index_mut(&mut self, key: DetectorKey) -> &mut Detector {
        &mut self.detectors[key]
    }
}
