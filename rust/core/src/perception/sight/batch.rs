//! Batches the line-of-sight rays of one world and tick. They are gathered, then cast, and then read back.

use super::target::Target;
use super::tracker::{Sighting, Tracker};
use super::viewer::Viewer;
use crate::base::{Filter, NodeId, Occluders, TeamRoster, map_pieces, trim};
use crate::collision::{Aabb, CollisionCache, Occlusion};
use glam::Vec3;
use std::ops::Range;
use std::sync::Arc;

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
    passes_one_way: bool,
    team: u32,
    margin: f32,
    samples: Range<usize>,
    ignored: Range<usize>,
    sighting: Sighting,
    in_sight: bool,
    /// The collision cache has not settled the line, so the engine has to.
    unsure: bool,
    /// The engine has to confirm the line if it seems clear. The collision cache may lack a body that only
    /// the physics server knows, so it is trusted with a clear line only while a sighting lasts.
    needs_confirmation: bool,
    /// The engine settles the line whatever the collision cache says, and the two are compared.
    is_audited: bool,
    /// What the collision cache has said of an audited line, if it was sure.
    is_clear_in_cache: Option<bool>,
}

/// Takes what the collision cache cannot tell as clear, and notes that it did.
struct CacheOccluders<'a> {
    cache: &'a CollisionCache,
    /// The factor from the lines' units to the collision cache's.
    scale: f32,
    unsure: bool,
}

impl Occluders for CacheOccluders<'_> {
    fn blocker(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<NodeId> {
        match self.cache.occlusion(from * self.scale, to * self.scale, filter) {
            Occlusion::Clear => None,
            Occlusion::Blocked(blocker) => Some(blocker),
            Occlusion::AskTheEngine => {
                self.unsure = true;
                None
            }
        }
    }
}

impl Line {
    /// Casts a ray to each sample until one is clear, and forgets the samples before that one. Returns how
    /// many rays were cast.
    fn cast(
        &mut self,
        samples: &[Sample],
        (ignored, roster): (&[NodeId], &TeamRoster),
        occluders: &mut impl Occluders,
    ) -> usize {
        let filter = Filter::new(self.mask, &ignored[self.ignored.clone()]);
        let filter = Filter {
            passes_one_way: self.passes_one_way,
            teammates: Some((roster, self.team)),
            ..filter
        };
        let mut rays = 0;
        let clear = samples[self.samples.clone()].iter().position(|sample| {
            let segment = trim(self.eye, sample.point, self.margin).filter(|_| self.mask != 0);
            segment.is_none_or(|(from, to)| {
                rays += 1;
                occluders.blocker(from, to, filter).is_none()
            })
        });
        self.in_sight = clear.is_some();
        self.samples.start += clear.unwrap_or(0);
        self.sighting.point = samples[self.samples.start].index;
        rays
    }
}

/// The sight lines of one tick. It reuses its memory from tick to tick.
#[derive(Default)]
pub struct SightBatch {
    /// Tells whose bodies each line passes through.
    pub roster: Arc<TeamRoster>,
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

    /// Returns the number of lines so far. They are numbered in the order that they are added, so a
    /// detector's own form a range.
    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// Adds a line if some sample point of `target` is in view. Returns whether it did.
    pub fn add(&mut self, viewer: &Viewer, tracker: &Tracker, target: &Target) -> bool {
        let Viewer { cone, eye, offsets, .. } = viewer;
        if offsets.is_empty() && !cone.may_meet(eye, target.position(), target.radius()) {
            return false;
        }
        let (detected, was_in_sight, last_visible) = tracker.hints(target.id());
        let first = self.samples.len();
        let is_plain = viewer.is_undimmed(target);
        let mut index = 0;
        target.for_each_point(viewer.eye.position, viewer.offsets, |point| {
            if viewer.cone.contains(&viewer.eye, point, detected)
                && (is_plain || viewer.is_visible_enough(&viewer.factors(target, point)))
            {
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
            passes_one_way: viewer.passes_one_way,
            team: viewer.acuity.unblocking_team,
            margin: viewer.margin,
            samples: first..self.samples.len(),
            ignored: first_ignored..self.ignored.len(),
            sighting: Sighting { target: target.id(), position: target.position(), point: 0 },
            in_sight: false,
            unsure: true,
            needs_confirmation: !was_in_sight,
            is_audited: false,
            is_clear_in_cache: None,
        });
        true
    }

    /// Has the engine settle the lines from this one on, as a check on the collision cache.
    pub fn audit(&mut self, first: usize) {
        self.lines[first..].iter_mut().for_each(|line| line.is_audited = true);
    }

    /// Whether the engine has contradicted the collision cache on any of these lines.
    pub fn contradicts_cache(&self, lines: Range<usize>) -> bool {
        self.lines[lines].iter().any(|line| line.is_clear_in_cache == Some(!line.in_sight))
    }

    /// Returns a box round each line.
    pub fn extents(&self) -> impl Iterator<Item = Aabb> {
        self.lines.iter().map(|line| {
            let points = self.samples[line.samples.clone()].iter().map(|sample| sample.point);
            Aabb::from_points(points.chain([line.eye]))
        })
    }

    /// Every layer that blocks some line.
    pub fn blocking_layers(&self) -> u32 {
        self.lines.iter().fold(0, |layers, line| layers | line.mask)
    }

    /// Settles the lines that the collision cache can. Each keeps its place, so threads change no order.
    /// Returns the number of rays. `metre` is in the lines' units.
    pub fn cast_in_cache(
        &mut self,
        (cache, metre): (&CollisionCache, f32),
        helpers: usize,
    ) -> usize {
        /// The lines that a thread takes at a time.
        const LINES_PER_JOB: usize = 128;
        let cast = |line: &mut Line| {
            let mut occluders = CacheOccluders { cache, scale: metre.recip(), unsure: false };
            let all_samples = line.samples.clone();
            let rays = line.cast(&self.samples, (&self.ignored, &self.roster), &mut occluders);
            line.unsure = occluders.unsure || line.in_sight && line.needs_confirmation;
            if line.is_audited {
                line.is_clear_in_cache = (!occluders.unsure).then_some(line.in_sight);
                line.samples = all_samples;
                line.unsure = true;
            }
            rays
        };
        let cast_all = |_, lines: &mut [Line]| lines.iter_mut().map(cast).sum::<usize>();
        if helpers == 0 {
            // Without helpers the lines are cast in one piece, which allocates nothing.
            return cast_all(0, &mut self.lines);
        }
        map_pieces(helpers, &mut self.lines, LINES_PER_JOB, cast_all).iter().sum()
    }

    /// Casts every line that is not yet settled. Returns the number of rays.
    pub fn cast(&mut self, occluders: &mut impl Occluders) -> usize {
        let unsettled = self.lines.iter_mut().filter(|line| line.unsure);
        unsettled
            .map(|line| line.cast(&self.samples, (&self.ignored, &self.roster), occluders))
            .sum()
    }

    pub fn sightings(&self, lines: Range<usize>) -> impl Iterator<Item = Sighting> {
        self.lines[lines].iter().filter(|line| line.in_sight).map(|line| line.sighting)
    }
}
