//! The factors that make a point in view harder to see: light, falloff curves, and smoke by the Beer-Lambert
//! law.

use super::target::Target;
use super::viewer::Viewer;
use crate::collision::Collider;
use glam::Vec3;
use smallvec::SmallVec;

/// A curve from 0 to 1, as evenly spaced samples.
#[derive(Clone, Debug)]
pub struct Falloff(Box<[f32]>);

impl Falloff {
    pub fn of(curve: impl Fn(f32) -> f32) -> Self {
        Self((0..=64).map(|index| curve(index as f32 / 64.0).clamp(0.0, 1.0)).collect())
    }

    fn at(&self, share: f32) -> f32 {
        let place = share.clamp(0.0, 1.0) * 64.0;
        let index = (place as usize).min(63);
        self.0[index] + (self.0[index + 1] - self.0[index]) * (place - index as f32)
    }
}

/// The settings that limit what a detector notices within its cone.
#[derive(Clone, Debug, Default)]
pub struct Acuity {
    /// How sight fades over the share of the range.
    pub by_distance: Option<Falloff>,
    /// How sight fades over the share of the way from the cone's axis to its side.
    pub by_angle: Option<Falloff>,
    pub min_visibility: f32,
    /// The detector's team. 0 is none.
    pub team: u32,
    /// The team whose bodies do not block the detector's sight: its own, or else its guard's. 0 is none.
    pub unblocking_team: u32,
    /// The teams that the detector overlooks as it does its own.
    pub allies: Vec<u32>,
}

/// A volume that dims what is seen through it, such as smoke or tall grass.
#[derive(Clone)]
pub struct Concealment {
    pub shapes: SmallVec<[Collider; 1]>,
    pub density: f32,
}

impl Concealment {
    /// Returns the length of a segment that is inside the volume, counted once where its shapes overlap.
    fn thickness(&self, from: Vec3, to: Vec3) -> f32 {
        let mut spans: SmallVec<[(f32, f32); 4]> =
            self.shapes.iter().filter_map(|shape| shape.span_inside(from, to)).collect();
        spans.sort_by(|a, b| a.0.total_cmp(&b.0));
        spans
            .iter()
            .fold((0.0, 0.0), |(total, done), &(start, end)| {
                (total + (end - start.max(done)).max(0.0), end.max(done))
            })
            .0
    }
}

/// The names by which an explanation calls the factors.
pub const FACTOR_NAMES: [&str; 5] = ["visibility", "light", "concealment", "distance", "angle"];

/// How well a point is seen. Each factor is from 0 to 1, in the order of [`FACTOR_NAMES`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factors(pub [f32; 5]);

impl Factors {
    pub fn product(&self) -> f32 {
        self.0.iter().product()
    }

    pub(super) fn angle(&self) -> f32 {
        self.0[4]
    }

    pub(super) fn at_angle(mut self, angle: f32) -> Self {
        self.0[4] = angle;
        self
    }
}

impl Viewer<'_> {
    /// Whether nothing dims the target, so that its factors need not be worked out.
    pub(super) fn is_undimmed(&self, target: &Target) -> bool {
        self.concealments.is_empty()
            && target.visibility.min(target.light) >= 1.0
            && self.acuity.by_distance.is_none()
            && self.acuity.by_angle.is_none()
    }

    pub(super) fn is_visible_enough(&self, factors: &Factors) -> bool {
        factors.product() >= self.acuity.min_visibility.max(f32::MIN_POSITIVE)
    }

    pub(super) fn factors(&self, target: &Target, point: Vec3) -> Factors {
        let (heading, distance) = (point - self.eye.position).normalize_and_length();
        let is_near = self.cone.is_near(&self.eye, point - self.eye.position);
        let haze: f32 = self
            .concealments
            .iter()
            .filter(|_| !is_near)
            .map(|concealment| {
                concealment.density * concealment.thickness(self.eye.position, point)
            })
            .sum();
        let off_axis = || {
            heading.dot(self.eye.forward).clamp(-1.0, 1.0).acos().to_degrees()
                / (self.cone.angle() / 2.0).max(1e-3)
        };
        Factors([
            target.visibility,
            if is_near { 1.0 } else { target.light },
            (-haze).exp(),
            self.acuity
                .by_distance
                .as_ref()
                .map_or(1.0, |table| table.at(distance / self.cone.range.max(1e-6))),
            self.acuity
                .by_angle
                .as_ref()
                .filter(|_| !is_near)
                .map_or(1.0, |table| table.at(off_axis())),
        ])
    }
}
