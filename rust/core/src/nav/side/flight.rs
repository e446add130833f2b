//! One jump or fall: the gates that it has to pass, and how to steer through them.
//!
//! A gate is a limit that the sweep's front met on its way, such as a corner. The follower steers through the
//! gates from where its body really is, so a jump that starts a little off still lands.

use super::inertia::{RunUp, States};
use super::parameters::JumpParameters;
use super::span::Span;
use crate::base::tuning;
use glam::Vec2;
use smallvec::SmallVec;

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
        /// Pixels above the planned height at which a body may already jump again. At 0 a slightly higher arc delays the jump.
        jump_slack: f32 = 0.5,
        /// How far a body with inertia stays from the speeds that would miss, as a share of its running speed.
        speed_inset: f32 = 0.1,
        /// The share of its speed and acceleration with which such a body would like to be able to pass the gates. At 1 it
        /// would leave everything to the last moment, and miss if a ceiling came a tick early.
        easy_share: f32 = 0.75,
        /// Seconds in which a body that has less in hand makes for the middle of what is possible. Less overshoots.
        centring_time: f32 = 0.1,
    }
}

/// Where the feet have to be as they pass a height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FlightGate {
    pub y: f32,
    pub span: Span,
    pub is_rising: bool,
    /// How many jumps have been made in the air by then.
    pub arc: u8,
}

/// A jump in the air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AirJump {
    /// The Y that the body falls to before it jumps, and that of the highest point afterwards.
    pub y: f32,
    pub top: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Flight {
    /// The body's speed upward as it leaves the floor.
    pub(crate) launch: f32,
    /// The direction in which the body walks off a brink, or 0 if it jumps or drops through.
    pub(crate) step_off: f32,
    /// The gates in the order in which they are passed. The last is the landing.
    pub(crate) gates: Box<[FlightGate]>,
    /// The Y of the highest point before any jump in the air.
    pub(crate) top: f32,
    pub(crate) air_jumps: Box<[AirJump]>,
    /// This is `Some` for a body with inertia.
    pub(crate) run_up: Option<Box<RunUp>>,
    /// The places between which the body has to come to a stop after it lands.
    pub(crate) brinks: Span,
    pub(crate) duration: f32,
    /// The pixels that the flight keeps from corners and brinks.
    pub(crate) margin: f32,
}

/// A body in the air. Its speed is downward.
#[derive(Clone, Copy)]
pub(crate) struct Airborne {
    pub feet: Vec2,
    pub speed: f32,
    /// How many jumps it has made in the air.
    pub arc: u8,
}

impl Flight {
    /// The Y of an arc's highest point.
    fn top_of(&self, arc: u8) -> f32 {
        arc.checked_sub(1).map_or(self.top, |jump| self.air_jumps[usize::from(jump)].top)
    }

    /// Whether a body has fallen as far as it has to before its next jump, by the end of a tick.
    pub(crate) fn is_jump_due(&self, body: Airborne, delta: f32) -> bool {
        let jump = self.air_jumps.get(usize::from(body.arc));
        jump.is_some_and(|jump| {
            body.speed >= 0.0 && body.feet.y + body.speed * delta >= jump.y - FLIGHT.jump_slack
        })
    }

    /// Whether a height is under the landing, with no jump left to make.
    pub(crate) fn is_past(&self, y: f32, arc: u8) -> bool {
        self.gates.last().is_some_and(|last| arc == last.arc && y > last.y)
    }

    /// The gates that are still to come, each with the seconds until then.
    fn ahead(
        &self,
        body: Airborne,
        parameters: &JumpParameters,
    ) -> SmallVec<[(FlightGate, f32); 16]> {
        let last = self.gates[self.gates.len() - 1];
        let mut found = SmallVec::new();
        let (mut y, mut speed, mut start) = (body.feet.y, body.speed, 0.0);
        for arc in body.arc..=last.arc {
            let rising = (-speed).max(0.0);
            let rise = parameters.height_of(rising).min(y - self.top_of(arc)).max(0.0);
            let until_top = start + parameters.rise_time(rising, rise);
            let until =
                |depth: f32| until_top + parameters.fall_time(speed.max(0.0), depth - y + rise);
            for &gate in self.gates.iter().filter(|gate| gate.arc == arc) {
                if gate.is_rising && rising > 0.0 && gate.y < y {
                    found.push((
                        gate,
                        (start + parameters.rise_time(rising, y - gate.y)).min(until_top),
                    ));
                } else if !gate.is_rising && (gate.y > y - rise || gate == last) {
                    found.push((gate, until(gate.y)));
                }
            }
            if let Some(jump) = self.air_jumps.get(usize::from(arc)) {
                // The body jumps in the last tick before it would pass the planned height.
                let earliest = jump.y - FLIGHT.jump_slack;
                let due = until(earliest);
                let gathered = parameters.gravity_at(1.0) * (due - until_top);
                let fall_speed = (speed.max(0.0) + gathered).min(parameters.max_fall_speed);
                start = (due - due % parameters.tick).max(until_top);
                found.iter_mut().for_each(|(_, time): &mut (_, f32)| *time = time.min(start));
                y = (earliest - fall_speed * (due - start)).max(y - rise);
                speed = -parameters.launch_speed();
            }
        }
        found
    }

    /// As `steer`, for a body with inertia that moves at `present` along X. `None` if it cannot pass all the gates.
    pub(crate) fn steer_with_inertia(
        &self,
        body: Airborne,
        [present, wanted, shift]: [f32; 3],
        is_on_floor: bool,
        parameters: &JumpParameters,
    ) -> Option<f32> {
        let delta = parameters.tick;
        let x = body.feet.x;
        let last = self.gates[self.gates.len() - 1];
        let ahead = self.ahead(body, parameters);
        let passing =
            ahead.iter().take_while(|&&(gate, time)| time < delta && gate != last).count();
        let (passing, gates) = ahead.split_at(passing);
        // Within a tick the body moves in a straight line.
        let mut possible = Span::at(present).grown(parameters.acceleration(is_on_floor) * delta);
        for (gate, time) in passing.iter().filter(|(_, time)| *time > 0.0) {
            let through =
                Span { low: (gate.span.low - x) / time, high: (gate.span.high - x) / time };
            possible = possible.meet(through).unwrap_or(possible);
        }
        // The body has to stay between the last gate and the next. A wall would stop it from swerving, but a hazard would not.
        let next = gates.first().map_or(last, |first| first.0);
        let passed = self
            .gates
            .windows(2)
            .find(|pair| pair[1] == next)
            .map_or(Span::ALL, |pair| pair[0].span);
        let corridor = passed.with(next.span).with(Span::at(x));
        // The body is over its landing `early` seconds before it has to be, in case it falls sooner than planned.
        let states_with = |legs: [f32; 2], slack: f32, early: f32| {
            let landing = gates.last().map(|&(_, time)| (last.span.shifted(shift), time));
            let sooner = landing.map_or(0.0, |(_, time)| time - early);
            let earlier =
                gates.iter().rev().skip(1).map(|&(gate, time)| (gate.span, time.min(sooner)));
            let spans =
                landing.into_iter().chain(landing.map(|(span, _)| (span, sooner))).chain(earlier);
            let spans = spans
                .chain([(corridor, delta)])
                .map(|(span, time)| (span.grown(slack), time.max(delta)));
            let end = (delta, self.brinks.shifted(shift).grown(slack));
            States::before(spans, end, legs, parameters)
        };

        let full = [parameters.run_speed, parameters.acceleration(false)];
        let planned = [parameters.run_speed, parameters.planned_acceleration(false)];
        let easy = full.map(|figure| figure * FLIGHT.easy_share);
        let easy_states = states_with(easy, 0.0, delta);
        let easy_speed = easy_states.speeds_from(x, delta).map(|speeds| {
            let speed = speeds.nearest(wanted);
            if speed.abs() >= easy[0] - 0.01 && speed * wanted > speed * speed {
                wanted
            } else {
                speed
            }
        });
        // A body that is a little off uses all its acceleration, and then the margin.
        let tries = [(planned, 0.0, delta), (full, 0.0, delta), (full, 0.0, 0.0)];
        let wider = [0.4, 0.9].map(|share| (full, share * self.margin, 0.0));
        tries.into_iter().chain(wider).find_map(|(legs, slack, early)| {
            let states = states_with(legs, slack, early);
            let speeds = states.speeds_from(x, delta)?;
            let middle = easy_states.middle().or(states.middle())?;
            let wanted = easy_speed
                .unwrap_or(middle.y + (middle.x - x - middle.y * delta) / FLIGHT.centring_time);
            // At the very rim of what works, the least error would miss.
            let comfortable =
                speeds.inset(FLIGHT.speed_inset * parameters.run_speed).nearest(wanted);
            Some(speeds.meet(possible)?.nearest(comfortable))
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
            // A gate that comes within this tick cannot wait for the tick's end.
            let soonest = delta.min(time).max(f32::EPSILON);
            let [early, late] = [(time - FLIGHT.early_ticks * delta).max(soonest), time + delta];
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
            (gate.is_rising, gate.arc) == (is_rising, body.arc)
                && on_the_way.holds(gate.y)
                && !gate.span.grown(FLIGHT.miss_share * self.margin).holds(body.feet.x)
        };
        let gate =
            self.ahead(body, parameters).into_iter().map(|(gate, _)| gate).find(is_missed)?;
        Some(
            on_the_way
                .nearest(gate.y + if is_rising { FLIGHT.linger_gap } else { -FLIGHT.linger_gap }),
        )
    }

    /// How a body has risen or fallen after some seconds more.
    pub(crate) fn advanced(
        &self,
        mut body: Airborne,
        delta: f32,
        parameters: &JumpParameters,
    ) -> Airborne {
        if self.is_jump_due(body, delta / 2.0) {
            body = Airborne { speed: -parameters.launch_speed(), arc: body.arc + 1, ..body };
        }
        let top = self.top_of(body.arc);
        let speed =
            (body.speed + parameters.gravity_at(body.speed) * delta).min(parameters.max_fall_speed);
        body.feet.y = (body.feet.y + body.speed.midpoint(speed) * delta).max(top);
        body.speed = if body.feet.y == top { speed.max(0.0) } else { speed };
        body
    }

    /// The way that the feet take from a point of its take-off.
    pub fn course(&self, from: Vec2, parameters: &JumpParameters) -> Vec<Vec2> {
        let last = self.gates[self.gates.len() - 1];
        let count = 24 * (1 + self.air_jumps.len());
        let delta = self.duration.max(0.1) / count as f32;
        let mut body = Airborne { feet: from, speed: -self.launch, arc: 0 };
        let is_coming_down = |body: &Airborne| body.arc == last.arc && body.speed >= 0.0;
        let mut points = vec![from];
        while !(is_coming_down(&body) && body.feet.y >= last.y) && points.len() < 2 * count {
            body.feet.x += self.steer(body, 0.0, 0.0, parameters, delta) * delta;
            body = self.advanced(body, delta, parameters);
            if is_coming_down(&body) {
                body.feet.y = body.feet.y.min(last.y);
            }
            points.push(body.feet);
        }
        points
    }
}
