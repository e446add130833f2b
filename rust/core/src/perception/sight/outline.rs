//! The visibility polygon of a detector, for drawing. It is a fan of rays, with bisection at the corners of
//! walls.

use super::cone::Eye;
use super::viewer::Viewer;
use crate::base::RayCaster;
use glam::Vec3;

/// Degrees between the rays of a rim.
const RAY_SPACING: f32 = 3.0;

/// How often the gap between two rays is halved to find a wall's corner: to within 0.05°.
const CORNER_STEPS: u32 = 6;

#[derive(Clone, Copy)]
struct RimPoint {
    yaw: f32,
    position: Vec3,
    /// The wall's normal, if the ray hit one.
    normal: Option<Vec3>,
}

impl RimPoint {
    /// Whether a straight line between the two follows the edge of what is seen.
    fn continues_to(&self, other: &Self, tolerance: f32) -> bool {
        match (self.normal, other.normal) {
            (None, None) => true,
            (Some(normal), Some(_)) => {
                (other.position - self.position).dot(normal).abs() < tolerance
            }
            _ => false,
        }
    }
}

/// The far edge of the cone in the plane that is level for `eye`, from left to right, cut by walls.
pub fn level_rim(viewer: &Viewer, eye: Eye, rays: &mut impl RayCaster) -> Vec<Vec3> {
    arc(viewer, eye, [0.0, viewer.cone.angle(), RAY_SPACING], viewer.cone.range, rays)
}

/// Returns the rim as [`level_rim`] does, and carries it on round the back at the near range.
pub fn whole_rim(viewer: &Viewer, eye: Eye, rays: &mut impl RayCaster) -> Vec<Vec3> {
    let angle = viewer.cone.angle();
    let near_range = viewer.cone.near_range;
    let mut rim =
        arc(viewer, eye, [0.0, angle, RAY_SPACING], viewer.cone.range.max(near_range), rays);
    if near_range > 0.0 && angle < 360.0 {
        rim.append(&mut arc(
            viewer,
            eye,
            [180.0, 360.0 - angle, 3.0 * RAY_SPACING],
            near_range,
            rays,
        ));
    }
    rim
}

/// Returns the rim of one arc. The arc's middle, its width and the spacing of its rays are in degrees.
fn arc(
    viewer: &Viewer,
    eye: Eye,
    [middle, angle, spacing]: [f32; 3],
    range: f32,
    rays: &mut impl RayCaster,
) -> Vec<Vec3> {
    let mut probe = |yaw: f32| {
        let end = eye.position + eye.turned(yaw, 0.0) * range;
        let hit = rays.cast(eye.position, end, viewer.filter());
        RimPoint {
            yaw,
            position: hit.map_or(end, |hit| hit.position),
            normal: hit.map(|hit| hit.normal),
        }
    };
    let steps = (angle / spacing).ceil().max(1.0);
    let mut last = probe(middle - angle / 2.0);
    let mut rim = vec![last.position];
    for step in 1..=steps as u32 {
        let next = probe(middle + angle * (step as f32 / steps - 0.5));
        refine(last, next, CORNER_STEPS, range * 2e-3, &mut probe, &mut rim);
        last = next;
    }
    rim
}

/// Appends the rim after `from`, up to and including `to`.
fn refine(
    from: RimPoint,
    to: RimPoint,
    depth: u32,
    tolerance: f32,
    probe: &mut impl FnMut(f32) -> RimPoint,
    rim: &mut Vec<Vec3>,
) {
    if depth == 0 || from.continues_to(&to, tolerance) {
        return rim.push(to.position);
    }
    let middle = probe((from.yaw + to.yaw) / 2.0);
    refine(from, middle, depth - 1, tolerance, probe, rim);
    refine(middle, to, depth - 1, tolerance, probe, rim);
}

/// The directions that bound the cone above and below its axis.
pub fn upper_and_lower_edges(viewer: &Viewer) -> [Vec3; 2] {
    let cone = viewer.cone;
    let height = if cone.vertical_angle() > 0.0 { cone.vertical_angle() } else { cone.angle() };
    [0.5, -0.5].map(|side| viewer.eye.turned(0.0, height * side))
}
