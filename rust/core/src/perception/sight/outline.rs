//! The outline of a detector's cone, for drawing. It is exact where the collision cache can give the walls' edges.
//! Otherwise it is a fan of rays, with bisection at the corners of walls.

use super::cone::Eye;
use super::viewer::Viewer;
use super::visibility_polygon::VisibilityPolygon;
use crate::base::{RayCaster, on_plane};
use crate::collision::{Aabb, CollisionCache};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Degrees between the rays of a rim.
const RAY_SPACING: f32 = 3.0;
/// Degrees between the corners of an exact rim, where that is round. The rim then falls short by a thousandth of the range.
const CORNER_SPACING: f32 = 5.0;
/// The factor on those spacings behind the eye, where the rim is small.
const NEAR_COARSENESS: f32 = 3.0;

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

/// The arcs of a cone and of its near range behind the eye. Each has its middle and its width in degrees, the factor on
/// the spacing of its corners, and its range.
fn arcs_of(viewer: &Viewer) -> impl Iterator<Item = ([f32; 3], f32)> {
    let angle = viewer.cone.angle();
    let near_range = viewer.cone.near_range;
    let behind = ([180.0, 360.0 - angle, NEAR_COARSENESS], near_range);
    let ahead = ([0.0, angle, 1.0], viewer.cone.range.max(near_range));
    [ahead].into_iter().chain((near_range > 0.0 && angle < 360.0).then_some(behind))
}

/// Returns the rim as [`level_rim`] does, and carries it on round the back at the near range.
pub fn whole_rim(viewer: &Viewer, eye: Eye, rays: &mut impl RayCaster) -> Vec<Vec3> {
    let cast = |([middle, angle, coarseness], range): ([f32; 3], f32)| {
        arc(viewer, eye, [middle, angle, coarseness * RAY_SPACING], range, rays)
    };
    arcs_of(viewer).flat_map(cast).collect()
}

/// A box of no height that holds a cone and its near range.
pub fn extent_of(viewer: &Viewer, eye: Eye) -> Aabb {
    let forward = eye.forward.xz();
    let half = Vec2::from_angle(viewer.cone.angle().to_radians() / 2.0);
    let sides =
        [half, half * Vec2::new(1.0, -1.0)].map(|side| side.rotate(forward) * viewer.cone.range);
    let reach = |axis: Vec2| {
        if axis.dot(forward) >= half.x {
            viewer.cone.range.max(viewer.cone.near_range)
        } else {
            viewer.cone.near_range
        }
    };
    let extremes = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|axis| axis * reach(axis));
    Aabb::from_points(
        sides.into_iter().chain(extremes).map(|offset| eye.position + on_plane(offset)),
    )
}

/// Returns the rim as [`whole_rim`] does, for a level `eye` and with no rays. `metre` is in the viewer's units.
/// `None` if the collision cache cannot tell what blocks sight there.
pub fn exact_rim(
    viewer: &Viewer,
    eye: Eye,
    cache: &CollisionCache,
    metre: f32,
) -> Option<Vec<Vec3>> {
    let Aabb { mins, maxs } = extent_of(viewer, eye);
    let mut edges = Vec::with_capacity(32);
    if !cache.edges_facing(
        eye.position / metre,
        &Aabb::new(mins / metre, maxs / metre),
        viewer.filter(),
        &mut edges,
    ) {
        return None;
    }
    let mut rim = Vec::with_capacity(64);
    for ([middle, angle, coarseness], range) in arcs_of(viewer) {
        let axis = Vec2::from_angle(middle.to_radians()).rotate(eye.forward.xz());
        let to_arc = Vec2::new(axis.x, -axis.y) * metre;
        let mut polygon = VisibilityPolygon::new(angle.to_radians(), range);
        edges.iter().for_each(|edge| polygon.insert(edge.map(|end| to_arc.rotate(end))));
        let spacing = (coarseness * CORNER_SPACING).to_radians();
        polygon.for_each_corner(spacing, |corner| {
            rim.push(eye.position + on_plane(axis.rotate(corner)))
        });
    }
    Some(rim)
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
