//! One jump or fall: the gates that it has to pass, and how to steer through them.
//!
//! A gate is a limit that the sweep's front met on its way, such as a corner. The follower steers through the
//! gates from where its body really is, so a jump that starts a little off still lands.

use super::map::{Floor, Link, Way};
use super::parameters::JumpParameters;
use super::span::Span;
use super::sweep::{Landing, Sweep};
use glam::Vec2;
use std::sync::Arc;

/// Pixels of running that leaving the ground is worth.
const EFFORT: f32 = 24.0;

/// Where the feet have to be as they pass a height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gate {
    pub y: f32,
    pub span: Span,
    pub is_rising: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Flight {
    /// Its speed upward as it leaves.
    pub(crate) launch: f32,
    /// The direction in which it walks off a brink, or 0.
    pub(crate) step_off: f32,
    /// The last is its landing.
    pub(crate) gates: Box<[Gate]>,
    pub(crate) top: f32,
    pub(crate) duration: f32,
    /// The pixels that it keeps from corners and brinks.
    pub(crate) margin: f32,
}

/// How a flight starts.
#[derive(Clone, Copy)]
pub(crate) struct Takeoff {
    pub span: Span,
    pub y: f32,
    /// Downward.
    pub speed: f32,
    pub step_off: f32,
    pub brinks: Span,
}

/// How much room a flight leaves for error.
#[derive(Clone, Copy)]
struct Comfort {
    margin: f32,
    /// The share of the running speed that it needs at most.
    pace: f32,
    /// Pixels by which it rises over its landing.
    clearance: f32,
    /// Pixels for each gate that a driven body gains by lingering.
    grace: f32,
    cost: f32,
}

/// The best first.
fn comforts(parameters: &JumpParameters) -> [Comfort; 4] {
    let (least, rise) = (parameters.tick_margin(), parameters.launch_speed() * parameters.tick);
    [
        (parameters.footing().max(least), 0.8, 2.0 + rise, 0.0, 0.0),
        ((parameters.footing() / 2.0).max(least), 0.93, 2.0, 0.0, 24.0),
        (least, 1.0, 0.6, 0.0, 96.0),
        (0.4, 1.0, 0.3, 1.0, 256.0),
    ]
    .map(|(margin, pace, clearance, grace, cost)| Comfort {
        margin,
        pace,
        clearance,
        grace,
        cost,
    })
}

/// A way to a landing that a sweep has found, before it is known to be the best.
#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    comfort: Comfort,
    pub takeoff: Span,
    pub landing: Span,
    pub cost: f32,
}

impl Takeoff {
    /// One that starts from a single point needs time to get clear of the wall beside it.
    fn margin_at(&self, time: f32, comfort: Comfort, parameters: &JumpParameters) -> f32 {
        let is_pinned = self.span.width() == 0.0;
        comfort.margin.min(if is_pinned { 0.4 * parameters.run_speed * time } else { f32::MAX })
    }

    /// The most comfortable way to a landing on `floor`.
    pub fn attempt(
        &self,
        sweep: &Sweep,
        landing: &Landing,
        floor: &Floor,
        parameters: &JumpParameters,
    ) -> Option<Attempt> {
        comforts(parameters).into_iter().find_map(|comfort| {
            let is_from_below = self.speed < 0.0 && !landing.has_bumped;
            let clears_the_edge =
                !is_from_below || landing.mark.gate.y - landing.top >= comfort.clearance;
            if !clears_the_edge {
                return None;
            }
            let (speed, duration) = (parameters.run_speed * comfort.pace, landing.mark.time);
            let goal = floor.safe_span(comfort.margin)?.meet(landing.mark.gate.span.inset(0.4))?;
            let mut later = landing.mark;
            let mut way = goal;
            let mut end = goal;
            for mark in sweep.trail(landing).skip(1) {
                let reach = speed * (later.time - mark.time) + later.push + comfort.grace;
                let gate = mark.gate.span.inset(self.margin_at(mark.time, comfort, parameters));
                (later, way) = (mark, way.grown(reach).meet(gate)?);
                end = end.meet(gate).filter(|_| mark.time == duration).unwrap_or(end);
            }
            let start = self.span.meet(self.brinks.inset(comfort.margin))?;
            let takeoff = way.grown(speed * later.time + later.push + comfort.grace).meet(start)?;
            let landing = end.meet(takeoff.grown(speed * duration)).unwrap_or(end);
            let cost = parameters.run_speed * duration + comfort.cost;
            let effort = if self.speed < 0.0 { EFFORT } else { EFFORT / 4.0 };
            Some(Attempt { comfort, takeoff, landing, cost: cost + effort })
        })
    }

    pub fn link(
        &self,
        attempt: Attempt,
        sweep: &Sweep,
        landing: &Landing,
        parameters: &JumpParameters,
    ) -> Link {
        let Attempt { comfort, takeoff, landing: end, cost } = attempt;
        let mut gates = vec![Gate { span: end, ..landing.mark.gate }];
        for mark in sweep.trail(landing).skip(1) {
            let span = mark.gate.span.inset(self.margin_at(mark.time, comfort, parameters));
            let is_alike = |gate: &Gate| (gate.span, gate.is_rising) == (span, mark.gate.is_rising);
            // Along a straight wall, only the first and the last matter.
            if matches!(&gates[..], [_, .., a, b] if is_alike(a) && is_alike(b)) {
                gates.pop();
            }
            gates.push(Gate { span, ..mark.gate });
        }
        gates.reverse();
        let flight = Flight {
            launch: (-self.speed).max(0.0),
            step_off: self.step_off,
            gates: gates.into(),
            top: landing.top,
            duration: landing.mark.time,
            margin: comfort.margin,
        };
        Link {
            to: landing.floor,
            takeoff,
            landing: end,
            cost,
            door: None,
            way: Way::Flight(Arc::new(flight)),
        }
    }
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
    ) -> impl Iterator<Item = (Gate, f32)> {
        let (y, rising) = (body.feet.y, (-body.speed).max(0.0));
        let rise = parameters.height_of(rising).min(y - self.top).max(0.0);
        let (last, until_top) = (self.gates.len() - 1, parameters.rise_time(rising, rise));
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
        let (mut speeds, mut best) = (Span::ALL, wanted);
        let last = self.gates[self.gates.len() - 1];
        for (gate, time) in self.ahead(body, parameters) {
            let span = gate.span.shifted(if gate == last { shift } else { 0.0 } - body.feet.x);
            // It makes for a gate a little early, and keeps within one a little longer.
            let [early, late] = [(time - 1.5 * delta).max(delta), time + delta];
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

    /// The height short of a gate that it would miss on its way to `next_y`.
    pub(crate) fn hitch(
        &self,
        body: Airborne,
        next_y: f32,
        parameters: &JumpParameters,
    ) -> Option<f32> {
        let is_rising = next_y < body.feet.y;
        let on_the_way = Span::between(body.feet.y, next_y);
        let is_missed = |gate: &Gate| {
            gate.is_rising == is_rising
                && on_the_way.holds(gate.y)
                && !gate.span.grown(0.5 * self.margin).holds(body.feet.x)
        };
        let gate = self.ahead(body, parameters).map(|(gate, _)| gate).find(is_missed)?;
        Some(on_the_way.nearest(gate.y + if is_rising { 0.15 } else { -0.15 }))
    }

    /// The way that the feet take from a point of its take-off.
    pub fn course(&self, from: Vec2, parameters: &JumpParameters) -> Vec<Vec2> {
        let (bottom, delta) = (self.gates[self.gates.len() - 1].y, self.duration.max(0.1) / 24.0);
        let (mut body, mut points) = (Airborne { feet: from, speed: -self.launch }, vec![from]);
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
