//! A gait's limits on speeding up and turning, in three dimensions.

use super::tuning::FLIGHT;
use crate::agent::movement::Gait;
use glam::Vec3;

/// The most speed at which a flier can turn by an angle, and swing out by no more than `slack`.
pub(super) fn corner_speed(gait: Gait, angle: f32, slack: f32) -> f32 {
    let by_grip =
        if gait.acceleration > 0.0 { gait.corner_speed(angle, slack) } else { f32::INFINITY };
    let turn_radius = slack / (1.0 - angle.cos()).max(1e-4);
    if gait.max_turn_speed > 0.0 { by_grip.min(gait.max_turn_speed * turn_radius) } else { by_grip }
}

/// The velocity that is nearest to the wanted one, of those that a gait allows. It also turns `heading`, which is
/// the unit direction that the flier points in, or zero.
pub(super) fn limit(gait: Gait, last: Vec3, heading: &mut Vec3, wanted: Vec3, delta: f32) -> Vec3 {
    let direction = wanted.normalize_or(*heading);
    let most = gait.max_turn_speed * delta;
    let cosine = heading.dot(direction);
    let mut velocity = wanted;
    if most > 0.0 && *heading != Vec3::ZERO && cosine < most.cos() {
        // A turn right round is made about the vertical, which in 2D keeps it in the plane.
        let aside = (direction - *heading * cosine)
            .try_normalize()
            .or(heading.cross(Vec3::Y).try_normalize());
        *heading = (*heading * most.cos() + aside.unwrap_or(Vec3::X) * most.sin()).normalize();
        // The flier slows for a tight turn, and can creep in any direction. Otherwise it would circle its goal.
        let ahead = *heading * wanted.length() * cosine.max(0.0).powi(3);
        velocity = ahead.lerp(wanted, FLIGHT.creep_share);
    } else {
        *heading = direction;
    }
    if gait.acceleration > 0.0 {
        last.move_towards(velocity, gait.acceleration * delta)
    } else {
        velocity
    }
}
