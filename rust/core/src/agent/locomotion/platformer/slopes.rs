//! Walking down slopes. The engine lets a body run straight off the top of one, so that it comes down in hops.

use super::follower::FOLLOWER;
use super::motion::{SideMotion, Situation};
use crate::nav::side::{Floor, Rect, RunUp, SideMap, Span};
use glam::Vec2;

/// Gives a walking body enough downward speed to stay on a slope that leads down.
pub(super) fn follow_slope(map: &SideMap, now: &Situation, motion: &mut SideMotion) {
    if now.body.is_on_floor && now.body.velocity.y >= 0.0 && motion.velocity.x != 0.0 {
        let feet = now.body.feet;
        let step = motion.velocity.x * now.delta;
        let reach = step.abs() * map.parameters.max_slope.to_radians().tan() + 1.0;
        let over = Vec2::Y * FOLLOWER.slope_sink * map.parameters.size.x;
        let under =
            |x: f32| map.floor_under(feet.with_x(x) - over, over.y + reach).map(|at| at.point.y);
        let is_sloped = |floor: &Floor| !floor.edge.is_level();
        let ahead = Rect::between(feet - over, feet + Vec2::new(step, reach));
        if map.floors_in(ahead).any(is_sloped) {
            let descent = under(feet.x + step).zip(under(feet.x)).map(|(next, now)| next - now);
            motion.velocity.y = descent.unwrap_or(0.0).clamp(0.0, reach) / now.delta;
        }
    }
}

/// The greatest speed along X on the way over some `floors`, to a stop at `stop` or to the take-off of a `run_up`.
/// A body that hops has only the braking that it has in the air, and has to be down again before it can jump.
pub(super) fn top_speed_on_slopes<'a>(
    map: &SideMap,
    now: &Situation,
    floors: impl Iterator<Item = &'a Floor> + Clone,
    stop: f32,
    run_up: Option<&RunUp>,
) -> f32 {
    let parameters = &map.parameters;
    let feet = now.body.feet;
    let braking = parameters.braking(false);
    if braking == 0.0 || floors.clone().all(|floor| floor.edge.is_level()) {
        return f32::INFINITY;
    }
    let slowing_to = |speed: f32, x: f32, braking: f32| {
        (speed * speed + 2.0 * braking * (x - feet.x).abs()).sqrt()
    };
    let Some(run_up) = run_up else { return slowing_to(0.0, stop, braking) };
    let mut most = slowing_to(run_up.speed, run_up.x, braking);
    if now.is_driven && now.body.is_on_floor {
        return most;
    }
    let way = Span::between(feet.x, run_up.x);
    let direction = (run_up.x - feet.x).signum();
    let Some(takeoff) = floors.clone().last().map(|floor| floor.at(run_up.x)) else { return most };
    let hop_speed = |from: Vec2, fall_speed: f32| {
        // A body that leaves a floor spends a tick without gravity.
        let time = parameters.fall_time(fall_speed, takeoff.y - from.y) + 2.0 * parameters.tick;
        (takeoff.x - from.x).abs() / time
    };
    if !now.body.is_on_floor {
        return most.min(hop_speed(feet, now.body.velocity.y.max(0.0)));
    }
    let braking = braking.min(parameters.planned_acceleration(true));
    for floor in floors.filter(|floor| floor.descent(direction) > 0.0) {
        let Some(part) = floor.span().meet(way) else { continue };
        let top = floor.at(part.end(-direction));
        let speed = hop_speed(top, 0.0).max(parameters.clinging_speed(floor.descent(direction)));
        most = most.min(slowing_to(speed, top.x, braking));
    }
    most
}
