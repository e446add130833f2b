//! Turns a landing that a sweep has found into a link. It works back from the landing through the gates,
//! to find the part of the floor from which the flight succeeds with the most room for error.

use super::flight::{AirJump, Flight, FlightGate};
use super::floor::Floor;
use super::inertia::{RunUp, States};
use super::link::{SideLink, Traversal};
use super::parameters::{JUMP_MARGINS, JumpParameters};
use super::span::Span;
use super::sweep::{Landing, Sweep};
use crate::base::tuning;
use std::sync::Arc;

tuning! {
    /// What a flight costs, and the least room that it needs. `comforts` has the margins that are tried.
    TAKEOFF: TakeoffSettings {
        /// Pixels of running that a jump is worth. At 0 agents would hop where they could walk.
        jump_cost: f32 = 24.0,
        /// Ticks of running that each jump in the air may lose, since it can only be made at the start of a tick.
        air_jump_ticks: f32 = 4.0,
        /// A drop costs a jump's cost divided by this. At 1 agents would jump off ledges that they could
        /// step off.
        drop_divisor: f32 = 4.0,
        /// The share of the running speed at which the margin grows for a flight that starts at a wall.
        /// Near 1 no such flight would fit.
        clearing_share: f32 = 0.4,
        /// Pixels that a landing keeps from the ends of what can be reached. At 0 rounding would miss
        /// the floor.
        landing_inset: f32 = 0.4,
        /// The least share of the running speed at which a body walks off a brink. At 0 it would never leave.
        least_step_off: f32 = 0.05,
    }
}

/// How a flight starts.
#[derive(Clone, Copy)]
pub(crate) struct Takeoff {
    pub span: Span,
    pub y: f32,
    /// Pixels by which the body may start lower than that, because a run-up on a slope ends a little off.
    pub height_error: f32,
    /// The body's speed downward, so a jump's is negative.
    pub speed: f32,
    pub step_off: f32,
    pub brinks: Span,
    /// The part of the floor, and of those beside it, that a run-up can use.
    pub runway: Span,
    /// The speed along X of a body that is in the air already, and so cannot choose one.
    pub run_speed: Option<f32>,
}

/// How much room a flight leaves for error.
#[derive(Clone, Copy)]
struct Comfort {
    margin: f32,
    /// The greatest share of the running speed that the flight may need.
    pace: f32,
    /// Pixels by which the flight has to rise over its landing.
    clearance: f32,
    /// Pixels for each gate that a driven body gains by lingering.
    grace: f32,
    /// The share of the longest slide down a slope that the landing leaves room for.
    slide_share: f32,
    /// Pixels of running that a route would rather do than accept so little room.
    cost: f32,
}

/// The levels of room for error that are tried for each landing, the roomiest first.
fn comforts(parameters: &JumpParameters) -> [Comfort; 4] {
    let least = parameters.tick_margin();
    let rise = parameters.launch_speed() * parameters.tick;
    let footing = parameters.footing();
    // Lingering would not help a body with inertia to turn round. That needs a narrow margin only to enter a narrow gap.
    let last_resort = if parameters.has_inertia() {
        Comfort {
            margin: 0.8,
            pace: 0.95,
            clearance: 2.0,
            grace: 0.0,
            slide_share: 0.0,
            cost: 1024.0,
        }
    } else {
        Comfort {
            margin: 0.4,
            pace: 1.0,
            clearance: 0.3,
            grace: 1.0,
            slide_share: 0.0,
            cost: 256.0,
        }
    };
    [
        Comfort {
            margin: footing.max(least),
            pace: 0.8,
            clearance: 2.0 + rise,
            grace: 0.0,
            slide_share: 1.0,
            cost: 0.0,
        },
        Comfort {
            margin: (footing / 2.0).max(least),
            pace: 0.93,
            clearance: 2.0,
            grace: 0.0,
            slide_share: 1.0,
            cost: 24.0,
        },
        Comfort {
            margin: least,
            pace: 1.0,
            clearance: 0.6,
            grace: 0.0,
            slide_share: 1.0,
            cost: 96.0,
        },
        last_resort,
    ]
}

/// The part of a floor on which a body that falls `fall` pixels a tick comes down and stays.
fn landing_span(floor: &Floor, fall: f32, comfort: Comfort) -> Option<Span> {
    let overlap = if floor.is_one_way() {
        JUMP_MARGINS.one_way_overlap * fall + TAKEOFF.landing_inset
    } else {
        0.0
    };
    let mut safe = floor.brinks.inset(comfort.margin.max(overlap));
    // A body that lands on a slope slides down it for the rest of the tick.
    let descent = floor.descent(1.0);
    let slide = comfort.slide_share * fall * descent.abs() / (1.0 + descent * descent);
    if descent > 0.0 {
        safe.high = safe.high.min(floor.brinks.high - slide - TAKEOFF.landing_inset);
    } else if descent < 0.0 {
        safe.low = safe.low.max(floor.brinks.low + slide + TAKEOFF.landing_inset);
    }
    floor.span().meet(safe).filter(|_| safe.width() >= 0.0)
}

/// A way to a landing that a sweep has found, before it is known to be the best.
pub(crate) struct Attempt {
    comfort: Comfort,
    run_up: Option<RunUp>,
    brinks: Span,
    pub takeoff: Span,
    pub landing: Span,
    pub cost: f32,
}

impl Takeoff {
    /// The margin at `time` into the flight. A flight that starts from a single point needs time to get
    /// clear of the wall beside it.
    fn margin_at(&self, time: f32, comfort: Comfort, parameters: &JumpParameters) -> f32 {
        let is_pinned = self.span.width() == 0.0;
        comfort.margin.min(if is_pinned {
            TAKEOFF.clearing_share * parameters.run_speed * time
        } else {
            f32::MAX
        })
    }

    /// The most comfortable way to a landing on `floor`, if it is one that `is_wanted`. It adds to `work`.
    pub fn attempt(
        &self,
        sweep: &Sweep,
        landing: &Landing,
        floor: &Floor,
        parameters: &JumpParameters,
        is_wanted: impl Fn(&Attempt) -> bool,
        work: &mut usize,
    ) -> Option<Attempt> {
        let fall = parameters.fall_per_tick(landing.mark.gate.y - landing.top);
        comforts(parameters).into_iter().find_map(|comfort| {
            let is_from_below =
                (self.speed < 0.0 || landing.mark.gate.arc > 0) && !landing.has_bumped;
            let clears_the_edge = !is_from_below
                || landing.mark.gate.y - landing.top >= comfort.clearance + self.height_error;
            if !clears_the_edge {
                return None;
            }
            let duration = landing.mark.time;
            let lost = f32::from(landing.mark.gate.arc) * TAKEOFF.air_jump_ticks * parameters.tick;
            let comfort = Comfort {
                pace: comfort.pace * (1.0 - lost / duration.max(2.0 * lost + f32::EPSILON)),
                ..comfort
            };
            let speed = parameters.run_speed * comfort.pace;
            let goal = landing_span(floor, fall, comfort)?
                .meet(landing.mark.gate.span.inset(TAKEOFF.landing_inset))?;
            let mut later = landing.mark;
            let mut way = goal;
            let mut end = goal;
            for mark in sweep.trail(landing).skip(1) {
                let reach = speed * (later.time - mark.time) + later.push + comfort.grace;
                let gate = mark.gate.span.inset(self.margin_at(mark.time, comfort, parameters));
                way = way.grown(reach).meet(gate)?;
                later = mark;
                end = end.meet(gate).filter(|_| mark.time == duration).unwrap_or(end);
            }
            let start = self.span.meet(self.brinks.inset(comfort.margin))?;
            let takeoff = way.grown(speed * later.time + later.push + comfort.grace).meet(start)?;
            let end = end.meet(takeoff.grown(speed * duration)).unwrap_or(end);
            let effort = if self.speed < 0.0 {
                TAKEOFF.jump_cost
            } else {
                TAKEOFF.jump_cost / TAKEOFF.drop_divisor
            };
            let effort = effort + TAKEOFF.jump_cost * f32::from(landing.mark.gate.arc);
            let cost = parameters.run_speed * duration + comfort.cost + effort;
            let brinks = floor.brinks.inset(comfort.margin);
            let attempt = Attempt { comfort, run_up: None, brinks, takeoff, landing: end, cost };
            if !is_wanted(&attempt) {
                return None;
            }
            if !parameters.has_inertia() {
                return Some(attempt);
            }
            *work += States::work_of(landing.mark.time, landing.mark.depth);
            self.with_run_up(attempt, sweep, landing, parameters)
        })
    }

    /// The speeds along X with which a flight of at most `top_speed` may start.
    fn speeds(&self, top_speed: f32, parameters: &JumpParameters) -> Span {
        match self.run_speed {
            Some(speed) => {
                let change = parameters.acceleration(false) * parameters.tick;
                Span::at(speed.clamp(-top_speed, top_speed)).grown(change / 2.0)
            }
            None if self.step_off == 0.0 => Span::ALL,
            None => {
                let least = TAKEOFF.least_step_off * parameters.run_speed;
                Span::between(least * self.step_off, f32::INFINITY * self.step_off)
            }
        }
    }

    /// The attempt as a body with inertia can make it, if it can.
    fn with_run_up(
        &self,
        attempt: Attempt,
        sweep: &Sweep,
        landing: &Landing,
        parameters: &JumpParameters,
    ) -> Option<Attempt> {
        let comfort = attempt.comfort;
        let gates =
            sweep.trail(landing).skip(1).filter(|mark| mark.jumps_after.is_none()).map(|mark| {
                (mark.gate.span.inset(self.margin_at(mark.time, comfort, parameters)), mark.time)
            });
        let gates = [(attempt.landing, landing.mark.time)].into_iter().chain(gates);
        let legs = [parameters.run_speed * comfort.pace, parameters.planned_acceleration(false)];
        let states = States::before(gates, (0.0, attempt.brinks), legs, parameters);
        let speeds = self.speeds(legs[0], parameters);
        let run_up = RunUp::to(states, attempt.takeoff, speeds, self.runway, parameters)?;
        let takeoff = run_up.states.extent(glam::Vec2::X)?.meet(attempt.takeoff)?;
        let cost = attempt.cost
            + 2.0 * parameters.stopping_distance() * (run_up.speed / parameters.run_speed).powi(2);
        Some(Attempt { run_up: Some(run_up), takeoff, cost, ..attempt })
    }

    pub fn link(
        &self,
        attempt: Attempt,
        sweep: &Sweep,
        landing: &Landing,
        parameters: &JumpParameters,
    ) -> SideLink {
        let Attempt { comfort, run_up, brinks, takeoff, landing: end, cost } = attempt;
        let mut air_jumps = Vec::new();
        let mut top = landing.top;
        let mut gates = vec![FlightGate { span: end, ..landing.mark.gate }];
        for mark in sweep.trail(landing).skip(1) {
            if let Some(earlier_top) = mark.jumps_after {
                air_jumps.insert(
                    0,
                    AirJump { y: mark.gate.y, top: std::mem::replace(&mut top, earlier_top) },
                );
                continue;
            }
            let span = mark.gate.span.inset(self.margin_at(mark.time, comfort, parameters));
            let is_alike = |gate: &FlightGate| {
                (gate.span, gate.is_rising, gate.arc) == (span, mark.gate.is_rising, mark.gate.arc)
            };
            // Along a straight wall, only the first and the last gate matter.
            if matches!(&gates[..], [_, .., a, b] if is_alike(a) && is_alike(b)) {
                gates.pop();
            }
            gates.push(FlightGate { span, ..mark.gate });
        }
        gates.reverse();
        let flight = Flight {
            launch: (-self.speed).max(0.0),
            step_off: self.step_off,
            gates: gates.into(),
            top,
            air_jumps: air_jumps.into(),
            run_up: run_up.map(Box::new),
            brinks,
            duration: landing.mark.time,
            margin: comfort.margin,
        };
        SideLink {
            to: landing.floor,
            takeoff,
            landing: end,
            cost,
            door: None,
            way: Traversal::Flight(Arc::new(flight)),
        }
    }
}
