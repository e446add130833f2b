//! All the sight lines of one world and tick: gathered, then cast, then read back.

use super::{Sighting, Target, Tracker, Viewer};
use crate::NodeId;
use crate::rays::{Filter, Occluders, trim};
use glam::Vec3;
use std::ops::Range;

/// A sample point that passed the range and angle tests.
#[derive(Clone, Copy)]
struct Sample {
    point: Vec3,
    index: u8,
}

/// One detector and one target with at least one sample point in view.
struct Line {
    eye: Vec3,
    mask: u32,
    margin: f32,
    samples: Range<usize>,
    ignored: Range<usize>,
    sighting: Sighting,
    in_sight: bool,
}

impl Line {
    /// Stops at the first clear ray. Returns how many were cast.
    fn cast(
        &mut self,
        samples: &[Sample],
        ignored: &[NodeId],
        occluders: &mut impl Occluders,
    ) -> usize {
        let filter = Filter { mask: self.mask, ignored: &ignored[self.ignored.clone()] };
        let mut rays = 0;
        let clear = samples[self.samples.clone()].iter().find(|sample| {
            let segment = trim(self.eye, sample.point, self.margin).filter(|_| self.mask != 0);
            segment.is_none_or(|(from, to)| {
                rays += 1;
                occluders.blocker(from, to, filter).is_none()
            })
        });
        self.in_sight = clear.is_some();
        self.sighting.point = clear.map_or(0, |sample| sample.index);
        rays
    }
}

/// Keeps its memory from tick to tick.
#[derive(Default)]
pub struct SightBatch {
    lines: Vec<Line>,
    samples: Vec<Sample>,
    ignored: Vec<NodeId>,
}

impl SightBatch {
    pub fn clear(&mut self) {
        self.lines.clear();
        self.samples.clear();
        self.ignored.clear();
    }

    /// Lines are numbered in the order they are added, so a detector's own form a range.
    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// Adds a line if some sample point of `target` is in view. Returns whether it did.
    pub fn add(&mut self, viewer: &Viewer, tracker: &Tracker, target: &Target) -> bool {
        let (detected, last_visible) = tracker.hints(target.id());
        let first = self.samples.len();
        let mut index = 0;
        target.for_each_point(viewer.eye.position, viewer.offsets, |point| {
            if viewer.cone.contains(&viewer.eye, point, detected) {
                self.samples.push(Sample { point, index });
                if index == last_visible {
                    self.samples[first..].rotate_right(1);
                }
            }
            index += 1;
        });
        if self.samples.len() == first || !viewer.may_see(target) {
            self.samples.truncate(first);
            return false;
        }
        let first_ignored = self.ignored.len();
        self.ignored.push(target.body);
        self.ignored.extend_from_slice(viewer.ignored);
        self.lines.push(Line {
            eye: viewer.eye.position,
            mask: viewer.mask,
            margin: viewer.margin,
            samples: first..self.samples.len(),
            ignored: first_ignored..self.ignored.len(),
            sighting: Sighting { target: target.id(), position: target.position(), point: 0 },
            in_sight: false,
        });
        true
    }

    /// Casts every line. Returns the number of rays.
    pub fn cast(&mut self, occluders: &mut impl Occluders) -> usize {
        self.lines.iter_mut().map(|line| line.cast(&self.samples, &self.ignored, occluders)).sum()
    }

    pub fn sightings(&self, lines: Range<usize>) -> impl Iterator<Item = Sighting> {
        self.lines[lines].iter().filter(|line| line.in_sight).map(|line| line.sighting)
    }
}
