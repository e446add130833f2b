//! Bends an agent's way so that it passes walls and rims at a distance.

use crate::base::{nearest_on_segment, on_plane};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::{FRAC_PI_2, PI};

/// Margins within which a wall is heeded: not at all, and in full.
pub(super) const REACH: [f32; 2] = [4.0, 2.0];
/// Radians by which an agent that touches a wall turns off it.
const RECOIL: f32 = 0.6;

/// The unit direction nearest to that of the next `corner` which keeps `margin` from each wall, or
/// the one midway between walls that leave no such room.
pub(super) fn heading_clear_of(
    walls: impl Iterator<Item = (Vec3, Vec3)>,
    feet: Vec3,
    corner: Vec3,
    margin: f32,
) -> Vec2 {
    let (ahead, length) = (corner - feet).xz().normalize_and_length();
    // Bearings, which rise to the right.
    let mut leftmost = -PI;
    let mut rightmost = PI;
    for (a, b) in walls {
        let into_wall = -(b - a).xz().perp().normalize_or_zero();
        for point in [a, b, nearest_on_segment(a, b, feet)] {
            // The path touches its corners, so their side is that of the wall behind them.
            let inside = point.move_towards(a.midpoint(b), margin / 50.0)
                + on_plane(into_wall * margin / 50.0);
            let gap = (point - feet).xz();
            let bearing = ahead.angle_to((inside - feet).xz());
            let nearness = (REACH[0] - gap.length() / margin) / (REACH[0] - REACH[1]);
            let is_beyond = ((gap.dot(ahead) - length) / margin).clamp(0.0, 1.0);
            let share = margin * nearness.min(1.0) * (1.0 - is_beyond) / gap.length().max(1e-6);
            if share > 0.0 {
                let platform_stop = if share < 1.0 {
                    share.asin()
                } else {
                    FRAC_PI_2 + RECOIL * (1.0 - 1.0 / share)
                };
                if bearing > 0.0 {
                    rightmost = rightmost.min(bearing - platform_stop);
                } else {
                    leftmost = leftmost.max(bearing + platform_stop);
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
