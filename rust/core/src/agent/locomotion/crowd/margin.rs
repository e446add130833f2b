//! Bends an agent's heading so that it passes walls and rims at a distance.
//!
//! Each nearby wall point rules out the bearings between the tangents to a circle of one margin round
//! it. The agent takes the free bearing that is nearest to its next corner.

use crate::base::{nearest_on_segment, on_plane, tuning};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::{FRAC_PI_2, PI};

tuning! {
    /// How a wall turns an agent that keeps a margin.
    WALL_MARGIN: WallMarginSettings {
        /// Margins beyond which a wall is ignored. More reads more of the mesh in each tick.
        outer_reach: f32 = 4.0,
        /// Margins within which a wall counts in full. Near `outer_reach`, the heading would jump as a
        /// wall comes near.
        inner_reach: f32 = 2.0,
        /// Radians by which an agent that touches a wall turns away from it. At 0 it would slide along
        /// the wall for good.
        recoil: f32 = 0.6,
        /// A corner's side is tested a margin divided by this inside its wall. Far more lets rounding
        /// pick the side.
        probe_divisor: f32 = 50.0,
    }
}

/// The unit direction nearest to that of the next `corner` which keeps `margin` from each wall, or
/// the one midway between walls that leave no such room.
pub(super) fn heading_clear_of(
    walls: impl Iterator<Item = (Vec3, Vec3)>,
    feet: Vec3,
    corner: Vec3,
    margin: f32,
) -> Vec2 {
    let (ahead, length) = (corner - feet).xz().normalize_and_length();
    // These limit the free bearings, in radians. Bearings rise to the right.
    let mut leftmost = -PI;
    let mut rightmost = PI;
    for (a, b) in walls {
        let into_wall = -(b - a).xz().perp().normalize_or_zero();
        for point in [a, b, nearest_on_segment(a, b, feet)] {
            // The path touches its corners, so their side is that of the wall behind them.
            let inside = point.move_towards(a.midpoint(b), margin / WALL_MARGIN.probe_divisor)
                + on_plane(into_wall * margin / WALL_MARGIN.probe_divisor);
            let gap = (point - feet).xz();
            let bearing = ahead.angle_to((inside - feet).xz());
            let nearness = (WALL_MARGIN.outer_reach - gap.length() / margin)
                / (WALL_MARGIN.outer_reach - WALL_MARGIN.inner_reach);
            let is_beyond = ((gap.dot(ahead) - length) / margin).clamp(0.0, 1.0);
            let share = margin * nearness.min(1.0) * (1.0 - is_beyond) / gap.length().max(1e-6);
            if share > 0.0 {
                let half_angle = if share < 1.0 {
                    share.asin()
                } else {
                    FRAC_PI_2 + WALL_MARGIN.recoil * (1.0 - 1.0 / share)
                };
                if bearing > 0.0 {
                    rightmost = rightmost.min(bearing - half_angle);
                } else {
                    leftmost = leftmost.max(bearing + half_angle);
                }
            }
        }
    }
    let bearing = if leftmost <= rightmost {
        0f32.clamp(leftmost, rightmost)
    } else {
        leftmost.midpoint(rightmost)
    };
    Vec2::from_angle(bearing).rotate(ahead)
}
