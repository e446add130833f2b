//! One jump or fall: the gates that it has to pass, and how to steer through them.
//!
//! A gate is a limit that the sweep's front met on its way, such as a corner. The follower steers through the
//! gates from where its body really is, so a jump that starts a little off still lands.

use super::parameters::JumpParameters;
use super::span::Span;
use crate::base::tuning;
use glam::Vec2;

tuning! {
    /// How a body is steered through a flight's gates.
    FLIGHT: FlightSettings {
        /// Ticks by which a body aims to be at a gate early. At 0 rounding to whole ticks would clip the
        /// corner.
        early_ticks: f32 = 1.5,
        /// The share of the flight's margin by which a body may be outside a gate before it lingers.
        /// More lets it hit the corner.
        miss_share: f32 = 0.5,
        /// Pixels short of a gate at which a body lingers. At 0 it could count as having passed.
        linger_gap: f32 = 0.15,
    }
}

/// Where the feet have to be as they pass a height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FlightGate {
    pub y: f32,
    pub span: Span,
    pub is_rising: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Flight {
    /// The body's speed upward as it leaves the floor.
    pub(crate) launch: f32,
    /// The direction in which the body walks off a brink, or 0 if it jumps or drops through.
    pub(crate) step_off: f32,
    /// The gates in the order in which they are passed. The last is the landing.
    pub(crate) gates: Box<[FlightGate]>,
    /// The Y of the flight's highest point.
    pub(crate) top: f32,
    pub(crate) duration: f32,
    /// The pixels that the flight keeps from corners and brinks.
    pub(crate) margin: f32,
}

/// A body in the air. Its speed is downward.
#[derive(Clone, Copy)]
pub(crate) struct Airborne {
    pub feet: Vec2,
    pub speed: f32,
}

impl Flight {
    /// The gates that are still to come, each with the seconds until then.
    fn ahead(
        &self,
        body: Airborne,
        parameters: &JumpParameters,
    ) -> impl Iterator<Item = (FlightGate, f32)> {
        let y = body.feet.y;
        let rising = (-body.speed).max(0.0);
        let rise = parameters.height_of(rising).min(y - self.top).max(0.0);
        let last = self.gates.len() - 1;
        let until_top = parameters.rise_time(rising, rise);
        self.gates.iter().enumerate().filter_map(move |(index, &gate)| {
            let time = if gate.is_rising {
                (rising > 0.0 && gate.y < y).then(|| parameters.rise_time(rising, y - gate.y))?
            } else if gate.y > y - rise || index == last {
                until_top + parameters.fall_time(body.speed.max(0.0), gate.y - y + rise)
            } else {
                return None;
            };
            Some((gate, time))
        })
    }

    /// The speed along X for the next tick: the one nearest to that `wanted` which passes all the
    /// gates, or as many as one speed can. `shift` is how far its landing has moved.
    pub(crate) fn steer(
        &self,
        body: Airborne,
        wanted: f32,
        shift: f32,
        parameters: &JumpParameters,
        delta: f32,
    ) -> f32 {
        let mut speeds = Span::ALL;
        let mut best = wanted;
        let last = self.gates[self.gates.len() - 1];
        for (gate, time) in self.ahead(body, parameters) {
            let span = gate.span.shifted(if gate == last { shift } else { 0.0 } - body.feet.x);
            // The body makes for a gate a little early, and keeps within one a little longer.
            let [early, late] = [(time - FLIGHT.early_ticks * delta).max(delta), time + delta];
            let low = span.low / if span.low > 0.0 { early } else { late };
            let high = span.high / if span.high < 0.0 { early } else { late };
            let through =
                if low <= high { Span { low, high } } else { Span::at(span.nearest(0.0) / early) };
            match speeds.meet(through) {
                Some(both) => speeds = both,
                None => {
                    best = through.nearest(wanted);
                    break;
                }
            }
        }
        speeds.nearest(best).clamp(-parameters.run_speed, parameters.run_speed)
    }

    /// The height at which to linger, if the body would miss a gate on its way to `next_y`.
    pub(crate) fn hitch(
        &self,
        body: Airborne,
        next_y: f32,
        parameters: &JumpParameters,
    ) -> Option<f32> {
        let is_rising = next_y < body.feet.y;
        let on_the_way = Span::between(body.feet.y, next_y);
        let is_missed = |gate: &FlightGate| {
            gate.is_rising == is_rising
                && on_the_way.holds(gate.y)
                && !gate.span.grown(FLIGHT.miss_share * self.margin).holds(body.feet.x)
        };
        let gate = self.ahead(body, parameters).map(|(gate, _)| gate).find(is_missed)?;
        Some(
            on_the_way
                .nearest(gate.y + if is_rising { FLIGHT.linger_gap } else { -FLIGHT.linger_gap }),
        )
    }

    /// The way that the feet take from a point of its take-off.
    pub fn course(&self, from: Vec2, parameters: &JumpParameters) -> Vec<Vec2> {
        let bottom = self.gates[self.gates.len() - 1].y;
        let delta = self.duration.max(0.1) / 24.0;
        let mut body = Airborne { feet: from, speed: -self.launch };
        let mut points = vec![from];
        while (body.speed < 0.0 || body.feet.y < bottom) && points.len() < 48 {
            body.feet.x += self.steer(body, 0.0, 0.0, parameters, delta) * delta;
            let speed = (body.speed + parameters.gravity * delta).min(parameters.max_fall_speed);
            body.feet.y = (body.feet.y + body.speed.midpoint(speed) * delta).max(self.top);
            body.speed = if body.feet.y == self.top { speed.max(0.0) } else { speed };
            body.feet.y = body.feet.y.min(if body.speed > 0.0 { bottom } else { f32::MAX });
            points.push(body.feet);
        }
        points
    }
}
