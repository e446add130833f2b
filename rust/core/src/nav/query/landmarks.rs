//! The landmark heuristic (ALT). By the triangle inequality, no way between two points is shorter than the difference
//! of their distances from any landmark. On a winding map that is a far better estimate than the straight line.

use super::view::MeshQuery;
use crate::nav::mesh::{Distances, Location, NONE};
use glam::{Vec3, Vec3Swizzles, Vec4};

/// The steepest that an estimate is taken to change along an edge. At 1 the best crossing would be infinitely far off.
const MAX_SLOPE: f32 = 0.9999;

/// Estimates the metres that are left to one goal.
pub(super) struct LandmarkEstimate {
    goal: Distances,
}

/// The estimates at the two ends of a portal.
pub(super) struct PortalEstimate<'a> {
    ends: [&'a Distances; 2],
    goal: &'a Distances,
}

/// The share of the way from `left` to `right` at which someone at `from` best crosses, if what is left to pay beyond
/// the edge rises evenly by `rise` along it. This is Snell's law.
#[inline(always)]
pub(super) fn best_share(left: Vec3, right: Vec3, from: Vec3, rise: f32) -> f32 {
    let (along, length) = (right - left).xz().normalize_and_length();
    let gap = (from - left).xz();
    let sine = (rise / length).clamp(-MAX_SLOPE, MAX_SLOPE);
    let offset = gap.dot(along) - along.perp_dot(gap).abs() * sine / (1.0 - sine * sine).sqrt();
    if length > 0.0 { (offset / length).clamp(0.0, 1.0) } else { 0.0 }
}

impl LandmarkEstimate {
    /// `None` unless the distances round the goal have been measured.
    pub fn toward(mesh: MeshQuery, goal: Location) -> Option<Self> {
        let mut least = Distances([Vec4::INFINITY; _]);
        for exit in mesh.graph.exits(goal.polygon.index).iter().filter(|exit| exit.twin != NONE) {
            let [at_left, at_right] = mesh.graph.landmark_distances(exit.portal)?;
            let portal = mesh.portal(exit.portal);
            let by_this_edge = |left: f32, right: f32| {
                let share = best_share(portal.left, portal.right, goal.point, right - left);
                left + (right - left) * share
                    + portal.left.lerp(portal.right, share).xz().distance(goal.point.xz())
            };
            for (least, (left, right)) in least.0.iter_mut().zip(at_left.0.iter().zip(&at_right.0))
            {
                *least = least.min(Vec4::from(std::array::from_fn(|lane| {
                    by_this_edge(left[lane], right[lane])
                })));
            }
        }
        least.0[0].is_finite().then_some(Self { goal: least })
    }

    #[inline(always)]
    pub fn at<'a>(&'a self, mesh: MeshQuery<'a>, portal: u32) -> Option<PortalEstimate<'a>> {
        Some(PortalEstimate { ends: mesh.graph.landmark_distances(portal)?, goal: &self.goal })
    }
}

impl PortalEstimate<'_> {
    /// The metres that are left from the point that is `share` of the way from the left end to the right.
    #[inline(always)]
    pub fn at(&self, share: f32) -> f32 {
        let [left, right] = self.ends;
        let bound =
            |lanes: usize| (left.0[lanes].lerp(right.0[lanes], share) - self.goal.0[lanes]).abs();
        (0..self.goal.0.len()).map(bound).fold(Vec4::ZERO, Vec4::max).max_element()
    }
}
