//! Looks at every sample point of one target, for the questions that a game asks on demand.

use super::{OutOfView, Target, Viewer};
use crate::NodeId;
use crate::rays::{Filter, Occluders, trim};
use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PointVerdict {
    InSight,
    Blocked(NodeId),
    OutOfView(OutOfView),
}

impl PointVerdict {
    /// Lower for a point that came closer to being seen.
    fn shortfall(&self) -> (u8, f32) {
        match *self {
            Self::InSight => (0, 0.0),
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
}

impl Inspection {
    pub fn points_in_sight(&self) -> usize {
        self.points.iter().filter(|(_, verdict)| *verdict == PointVerdict::InSight).count()
    }

    /// The share of the sample points that are in sight.
    pub fn visibility(&self) -> f64 {
        self.points_in_sight() as f64 / self.points.len().max(1) as f64
    }

    /// A sentence about the sample point that came closest to being seen.
    pub fn explain(&self, unit: &str, name_of: impl Fn(NodeId) -> String) -> String {
        let verdicts = self.points.iter().map(|&(_, verdict)| verdict);
        let best = verdicts.reduce(|a, b| if b.shortfall() < a.shortfall() { b } else { a });
        match best {
            None => "no sample points".to_owned(),
            Some(PointVerdict::InSight) => {
                format!("in sight, {} of {} points", self.points_in_sight(), self.points.len())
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

/// `detected` picks the range. The caller checks [`Viewer::may_see`].
pub fn inspect(
    viewer: &Viewer,
    target: &Target,
    detected: bool,
    occluders: &mut impl Occluders,
) -> Inspection {
    let ignored = [&[target.body], viewer.ignored].concat();
    let viewer = Viewer { ignored: &ignored, ..*viewer };
    let mut points = Vec::new();
    target.for_each_point(viewer.eye.position, viewer.offsets, |point| {
        points.push((point, inspect_point(&viewer, point, detected, occluders)));
    });
    Inspection { points }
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
    let filter = Filter { mask: viewer.mask, ignored: viewer.ignored };
    trim(viewer.eye.position, point, viewer.margin)
        .filter(|_| viewer.mask != 0)
        .and_then(|(from, to)| occluders.blocker(from, to, filter))
        .map_or(PointVerdict::InSight, PointVerdict::Blocked)
}
