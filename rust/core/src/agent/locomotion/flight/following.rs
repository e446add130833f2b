//! The velocity at which a flier wishes to follow its route.

use super::input::FlightInput;
use super::route::Route;
use super::steering::corner_speed;
use super::tuning::FLIGHT;
use crate::agent::movement::{Gait, MoveRequest};
use crate::base::{View, on_plane};
use glam::{Vec3, Vec3Swizzles};

/// Passes any corner that the flier has come to, and returns the velocity along the rest of the route.
pub(super) fn follow(
    route: &mut Route,
    request: &MoveRequest,
    input: &FlightInput,
    view: View,
) -> Vec3 {
    let FlightInput { position, radius, gait, delta, .. } = *input;
    let passing = (FLIGHT.passing_distance * radius).max(input.speed * delta);
    if route.next_corner().is_some_and(|corner| corner.distance(position) < passing) {
        route.pass_corner();
    }
    let Some((next, end)) = route.next_corner().zip(route.end_for(request.goal)) else {
        return Vec3::ZERO;
    };
    if request.has_arrived {
        return Vec3::ZERO;
    }
    let later = route.later_corner();
    let (direction, distance) =
        (if later.is_some() { next } else { end } - position).normalize_and_length();
    let stop_distance = request.approach.stop_distance.max(0.0);
    let way_left = match route.length_from(position) {
        Some(length) if !route.is_straight_from(position) => length,
        _ => position.distance(end) - stop_distance,
    };
    if way_left <= 0.0 || distance == 0.0 {
        return Vec3::ZERO;
    }
    // The step goes a hair past the stop distance, so that rounding does not leave the flier outside that.
    let mut speed = input.speed.min((way_left + 1e-3 * stop_distance) / delta);
    if !request.is_passing {
        speed = speed.min(gait.braking_speed(way_left, request.final_speed(position), delta));
    }
    if later.is_some() && gait != Gait::default() {
        let later = route.point_beyond_corner(FLIGHT.turn_length * radius);
        let turn = direction.angle_between((later - next).normalize_or(direction));
        let at_corner = corner_speed(gait, turn, FLIGHT.swing * radius);
        // A flier that can stop at once slows only at the corner.
        let on_approach = if gait.acceleration <= 0.0 && distance < FLIGHT.swing * radius {
            at_corner
        } else {
            gait.braking_speed(distance, at_corner.min(speed), delta)
        };
        speed = speed.min(on_approach.max(FLIGHT.creep_share * input.speed));
    }
    let is_flanking = later.is_none() && request.approach.lean != 0.0 && view != View::Side;
    let aside = if is_flanking {
        on_plane(direction.xz().perp()) * request.approach.lean
    } else {
        Vec3::ZERO
    };
    (direction + aside).normalize_or_zero() * speed
}
