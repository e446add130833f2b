//! Looks at every sample point of one target, for the questions that a game asks on demand.

use super::clarity::{FACTOR_NAMES, Factors};
use super::cone::OutOfView;
use super::target::Target;
use super::viewer::Viewer;
use crate::base::{NodeId, Occluders, trim};
use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PointVerdict {
    InSight,
    /// The point is seen less well than `min_visibility`.
    TooFaint,
    Blocked(NodeId),
    OutOfView(OutOfView),
}

impl PointVerdict {
    /// Returns a rank that is lower for a point which came closer to being seen.
    fn shortfall(&self) -> (u8, f32) {
        match *self {
            Self::InSight => (0, 0.0),
            Self::TooFaint => (0, 1.0),
            Self::Blocked(_) => (1, 0.0),
            Self::OutOfView(OutOfView::OffLevel { angle, .. }) => (2, angle),
            Self::OutOfView(OutOfView::OffAxis { angle, .. }) => (3, angle),
            Self::OutOfView(OutOfView::TooFar { distance, .. }) => (4, distance),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Inspection {
    pub points: Vec<(Vec3, PointVerdict)>,
    /// The factors of each point.
    factors: Vec<Factors>,
    /// The mean over the sample points of how well each is seen.
    visibility: f64,
}

impl Inspection {
    pub fn points_in_sight(&self) -> usize {
        self.points.iter().filter(|(_, verdict)| *verdict == PointVerdict::InSight).count()
    }

    pub fn visibility(&self) -> f64 {
        self.visibility
    }

    /// Returns the target's visibility, or `None` if no point is in sight. A near target overflows the cone,
    /// and must be no harder to see for that. So each point that nothing hides counts as if it were at the
    /// best angle of any.
    fn measure(&self, viewer: &Viewer, occluders: &mut impl Occluders) -> Option<f64> {
        use OutOfView::{OffAxis, OffLevel};
        let points = || self.points.iter().zip(&self.factors);
        let in_sight = points().filter(|((_, verdict), _)| *verdict == PointVerdict::InSight);
        let angle = in_sight.map(|(_, factors)| factors.angle()).reduce(f32::max)?;
        let shown = points().filter(|&(&(point, verdict), _)| match verdict {
            PointVerdict::InSight | PointVerdict::TooFaint => true,
            PointVerdict::OutOfView(OffAxis { .. } | OffLevel { .. }) => {
                line_of_sight(viewer, point, occluders) == PointVerdict::InSight
            }
            _ => false,
        });
        let factors = shown.map(|(_, factors)| factors.at_angle(angle));
        let sum: f64 = factors
            .filter(|factors| viewer.is_visible_enough(factors))
            .map(|factors| f64::from(factors.product()))
            .sum();
        Some(sum / self.points.len() as f64)
    }

    /// A sentence about the sample point that came closest to being seen.
    pub fn explain(&self, unit: &str, name_of: impl Fn(NodeId) -> String) -> String {
        let verdicts = self.points.iter().map(|&(_, verdict)| verdict);
        let best = verdicts.reduce(|a, b| if b.shortfall() < a.shortfall() { b } else { a });
        let factors = self
            .points
            .iter()
            .zip(&self.factors)
            .filter(|((_, verdict), _)| Some(*verdict) == best)
            .map(|(_, factors)| factors);
        let clearest = factors
            .max_by(|a, b| a.product().total_cmp(&b.product()))
            .map_or([1.0; 5], |factors| factors.0);
        let dimming = FACTOR_NAMES.iter().zip(clearest).filter(|&(_, factor)| factor < 0.995);
        let dimming: String =
            dimming.map(|(name, factor)| format!(", {name} {factor:.2}")).collect();
        match best {
            Some(PointVerdict::TooFaint) => format!("too faint{dimming}"),
            None => "no sample points".to_owned(),
            Some(PointVerdict::InSight) => {
                format!(
                    "in sight, {} of {} points{dimming}",
                    self.points_in_sight(),
                    self.points.len()
                )
            }
            Some(PointVerdict::Blocked(blocker)) => format!("blocked by {}", name_of(blocker)),
            Some(PointVerdict::OutOfView(OutOfView::TooFar { distance, limit })) => {
                format!("{distance:.1} {unit} away, range {limit} {unit}")
            }
            Some(PointVerdict::OutOfView(OutOfView::OffAxis { angle, limit })) => {
                format!("{angle:.0}° off axis, limit {limit}°")
            }
            Some(PointVerdict::OutOfView(OutOfView::OffLevel { angle, limit })) => {
                format!("{angle:.0}° above or below the axis, limit {limit}°")
            }
        }
    }
}

/// Tests each sample point of a target. `detected` picks the range. The caller has to check
/// [`Viewer::may_see`].
pub fn inspect(
    viewer: &Viewer,
    target: &Target,
    detected: bool,
    occluders: &mut impl Occluders,
) -> Inspection {
    let ignored = [&[target.body], viewer.ignored].concat();
    let viewer = Viewer { ignored: &ignored, ..*viewer };
    let mut inspection = Inspection::default();
    target.for_each_point(viewer.eye.position, viewer.offsets, |point| {
        let verdict = inspect_point(&viewer, point, detected, occluders);
        let factors = viewer.factors(target, point);
        let is_faint = verdict == PointVerdict::InSight && !viewer.is_visible_enough(&factors);
        inspection.points.push((point, if is_faint { PointVerdict::TooFaint } else { verdict }));
        inspection.factors.push(factors);
    });
    inspection.visibility = inspection.measure(&viewer, occluders).unwrap_or(0.0);
    inspection
}

/// Whether [`inspect`] would find a point in sight, for a target that is not detected. It stops at the first.
pub fn has_point_in_sight(
    viewer: &Viewer,
    target: &Target,
    occluders: &mut impl Occluders,
) -> bool {
    let ignored = [&[target.body], viewer.ignored].concat();
    let viewer = Viewer { ignored: &ignored, ..*viewer };
    let mut is_seen = false;
    target.for_each_point(viewer.eye.position, viewer.offsets, |point| {
        is_seen = is_seen
            || viewer.is_visible_enough(&viewer.factors(target, point))
                && inspect_point(&viewer, point, false, occluders) == PointVerdict::InSight;
    });
    is_seen
}

pub fn inspect_point(
    viewer: &Viewer,
    point: Vec3,
    detected: bool,
    occluders: &mut impl Occluders,
) -> PointVerdict {
    if let Some(objection) = viewer.cone.objection(&viewer.eye, point, detected) {
        return PointVerdict::OutOfView(objection);
    }
    line_of_sight(viewer, point, occluders)
}

fn line_of_sight(viewer: &Viewer, point: Vec3, occluders: &mut impl Occluders) -> PointVerdict {
    let filter = viewer.filter();
    trim(viewer.eye.position, point, viewer.margin)
        .filter(|_| viewer.mask != 0)
        .and_then(|(from, to)| occluders.blocker(from, to, filter))
        .map_or(PointVerdict::InSight, PointVerdict::Blocked)
}
