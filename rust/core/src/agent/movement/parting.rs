//! Takes bodies out of each other, such as enemies from one spawn point.

use crate::base::{NodeId, on_plane};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;

/// The level unit direction in which a body leaves those that it is inside of. Each is a node and its
/// place. In a side view, the direction is along X.
pub fn parting_direction(
    (own, place): (NodeId, Vec3),
    others: &[(NodeId, Vec3)],
    is_side_on: bool,
) -> Vec3 {
    let level = if is_side_on { Vec2::X } else { Vec2::ONE };
    let away = |&(_, other): &(NodeId, Vec3)| ((place - other).xz() * level).normalize_or_zero();
    // Bodies on the very same spot take directions in the order of their age, evenly round a circle.
    let older = others.iter().filter(|&&(other, _)| other < own).count();
    let by_age = Vec2::from_angle(TAU * older as f32 / (others.len() + 1) as f32) * level;
    on_plane((others.iter().map(away).sum::<Vec2>() + by_age / 2.0).normalize_or(Vec2::X))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bodies_from_one_spot_all_get_clear_of_each_other() {
        for (count, is_side_on) in [(2, false), (9, false), (2, true), (9, true)] {
            let mut bodies = Vec::from_iter((0..count).map(|id| (NodeId(id), Vec3::ZERO)));
            let inside = |bodies: &[(NodeId, Vec3)], (own, place): (NodeId, Vec3)| {
                let near = |&(id, at): &(NodeId, Vec3)| id != own && at.distance(place) < 0.6;
                Vec::from_iter(bodies.iter().copied().filter(near))
            };
            for index in (0..bodies.len()).cycle().take(300 * bodies.len()) {
                let (body, others) = (bodies[index], inside(&bodies, bodies[index]));
                if !others.is_empty() {
                    bodies[index].1 += parting_direction(body, &others, is_side_on) * 0.05;
                }
            }
            for &body in &bodies {
                assert!(inside(&bodies, body).is_empty(), "{bodies:?}");
                assert!(body.1.length() < 0.4 * count as f32 && (body.1.z == 0.0 || !is_side_on));
            }
        }
    }
}
