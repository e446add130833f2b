//! Flights of a body that needs time to change its speed, by backward reachability.
//!
//! A *state* is a place along X and a speed. The states from which a body can still pass all of a flight's gates form a
//! convex polygon, which is found by going back in time from the landing. The polygon at the take-off tells what run-up
//! a flight needs, and the one for the next tick tells how to steer.

use super::parameters::JumpParameters;
use super::span::Span;
use crate::base::tuning;
use glam::Vec2;
use smallvec::SmallVec;

tuning! {
    /// How finely a flight with inertia is planned.
    INERTIA: InertiaSettings {
        /// The most seconds for which the acceleration is taken to be constant. More is quicker, and loses tight flights.
        step_time: f32 = 0.06,
        /// The most steps between two gates, which bounds the work for a very slow fall.
        max_steps: f32 = 24.0,
        /// The work of one step, where a sweep's look at an edge is 1. Too little lets a tick's baking overrun its time.
        step_work: usize = 100,
        /// The share of the possible take-off speeds, at each end, that a run-up does not aim for.
        speed_inset: f32 = 0.3,
    }
}

/// A convex polygon of states, each with its place as X and its speed as Y.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct States(SmallVec<[Vec2; 16]>);

impl States {
    pub fn with_corners(corners: impl IntoIterator<Item = Vec2>) -> Self {
        Self(corners.into_iter().collect())
    }

    pub fn corners(&self) -> impl Iterator<Item = Vec2> {
        self.0.iter().copied()
    }

    fn edges(&self) -> impl Iterator<Item = (Vec2, Vec2)> {
        self.0.iter().copied().zip(self.0.iter().copied().cycle().skip(1))
    }

    /// Keeps the states whose dot product with `normal` is within a span.
    fn clip(&mut self, normal: Vec2, span: Span) {
        for (limit, sign) in [(span.low, 1.0), (span.high, -1.0)] {
            let depth = |state: Vec2| (state.dot(normal) - limit) * sign;
            if self.0.iter().all(|&state| depth(state) >= 0.0) {
                continue;
            }
            let mut kept = SmallVec::new();
            for (a, b) in self.edges() {
                kept.extend((depth(a) >= 0.0).then_some(a));
                kept.extend(
                    (depth(a) * depth(b) < 0.0)
                        .then(|| a.lerp(b, depth(a) / (depth(a) - depth(b)))),
                );
            }
            self.0 = kept;
        }
    }

    /// Becomes the states that lead to these within some seconds. That is a shear, and a Minkowski sum with all that
    /// a constant acceleration can do.
    fn step_back(&mut self, time: f32, acceleration: f32, parameters: &JumpParameters) {
        self.0.iter_mut().for_each(|state| state.x -= state.y * time);
        // The engine changes the speed first, and then moves by the new one.
        let effect = Vec2::new(time * (time - parameters.tick) / 2.0, -time) * acceleration;
        // The polygon is split at its two extremes across that effect. So it gains two corners, whatever rounding has done.
        let across = |index: &usize| effect.perp_dot(self.0[*index]);
        let order = |a: &usize, b: &usize| across(a).total_cmp(&across(b));
        let count = self.0.len();
        let Some((first, last)) = (0..count).min_by(order).zip((0..count).max_by(order)) else {
            return;
        };
        let split = (last + count - first) % count;
        let corner = |step: usize| self.0[(first + step) % count];
        let near_side = (0..=split).map(|step| corner(step) + effect);
        self.0 = near_side.chain((split..=count).map(|step| corner(step) - effect)).collect();
    }

    /// The least and the greatest dot product of a state with `axis`.
    pub fn extent(&self, axis: Vec2) -> Option<Span> {
        let values = self.0.iter().map(|state| Span::at(state.dot(axis)));
        values.reduce(Span::with)
    }

    /// The extent along `axis` of the states whose dot product with `normal` is `value`.
    fn slice(&self, normal: Vec2, value: f32, axis: Vec2) -> Option<Span> {
        let crossings = self.edges().filter_map(|(a, b)| {
            let share = (value - a.dot(normal)) / (b - a).dot(normal);
            (0.0..=1.0).contains(&share).then(|| Span::at(a.lerp(b, share).dot(axis)))
        });
        crossings.reduce(Span::with)
    }

    /// The state in the middle of the polygon's bounds.
    pub fn middle(&self) -> Option<Vec2> {
        Some(Vec2::new(self.extent(Vec2::X)?.middle(), self.extent(Vec2::Y)?.middle()))
    }

    pub fn holds(&self, x: f32, speed: f32) -> bool {
        self.slice(Vec2::Y, speed, Vec2::X).is_some_and(|places| places.holds(x))
    }

    /// The speeds at which a body at `x` is in one of the states after moving for `delta` seconds.
    pub fn speeds_from(&self, x: f32, delta: f32) -> Option<Span> {
        self.slice(Vec2::new(1.0, -delta), x, Vec2::Y)
    }

    /// The work of going back over some seconds and gates, in the units of a sweep.
    pub fn work_of(seconds: f32, gates: u32) -> usize {
        let steps = (seconds / INERTIA.step_time).min(INERTIA.max_steps * (gates + 1) as f32);
        INERTIA.step_work * (steps as usize + gates as usize / 2 + 1)
    }

    /// The states at a time from which a body passes some gates, and can then stop between two `brinks`. Each gate has
    /// its time, and they come last first.
    pub fn before(
        gates: impl IntoIterator<Item = (Span, f32)>,
        (time, brinks): (f32, Span),
        [top_speed, acceleration]: [f32; 2],
        parameters: &JumpParameters,
    ) -> Self {
        let mut gates = gates.into_iter().filter(|&(_, own)| own >= time);
        let Some(mut later) = gates.next() else { return Self::default() };
        let Span { low, high } = later.0.grown(0.05);
        let corners = [(low, -top_speed), (high, -top_speed), (high, top_speed), (low, top_speed)];
        let mut states = Self(corners.into_iter().map(Vec2::from).collect());
        states.clip(Vec2::new(1.0, parameters.stopping_distance() / parameters.run_speed), brinks);
        for gate in gates.chain([(Span::ALL, time)]) {
            let steps = ((later.1 - gate.1) / INERTIA.step_time).ceil().min(INERTIA.max_steps);
            for _ in 0..steps as u32 {
                states.step_back((later.1 - gate.1) / steps, acceleration, parameters);
                states.clip(Vec2::Y, Span::at(0.0).grown(top_speed));
                // A curved way could bulge into the wall between two gates.
                states.clip(Vec2::X, gate.0.with(later.0).grown(0.05));
            }
            states.clip(Vec2::X, gate.0.grown(0.05));
            later = gate;
        }
        states
    }
}

/// How a body has to be moving as it takes off.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RunUp {
    /// The states in which it may take off, and the one that it aims for.
    pub states: States,
    pub x: f32,
    pub speed: f32,
}

impl RunUp {
    /// The run-up to one of some states, within the span `start` and some `speeds`, on a `runway` that the body can
    /// walk all along.
    pub fn to(
        mut states: States,
        start: Span,
        speeds: Span,
        runway: Span,
        parameters: &JumpParameters,
    ) -> Option<Self> {
        states.clip(Vec2::X, start.grown(0.05));
        states.clip(Vec2::Y, speeds);
        // The distance that a speed takes is a parabola, which this line lies over.
        states.clip(Vec2::new(1.0, -parameters.stopping_distance() / parameters.run_speed), runway);
        let speeds = states.extent(Vec2::Y)?;
        let speed = speeds.inset(INERTIA.speed_inset * speeds.width()).nearest(0.0);
        let x = states.slice(Vec2::Y, speed, Vec2::X)?.middle();
        Some(Self { states, x, speed })
    }

    /// The speed that a body on the floor has to make for. If it is too near to gather speed, it backs off first.
    pub fn approach(
        &self,
        x: f32,
        speed: f32,
        walking_speed: f32,
        parameters: &JumpParameters,
    ) -> f32 {
        let way = if self.speed == 0.0 { (self.x - x).signum() } else { self.speed.signum() };
        let (left, present, wanted) = ((self.x - x) * way, speed * way, self.speed.abs());
        let grip = 2.0 * parameters.planned_acceleration(true);
        // The engine changes the speed first, and then moves by the new one, so gathering speed takes half a tick more.
        let length_of = |from: f32, to: f32, grip: f32| {
            (to * to - from * from) / grip + (to - from) * parameters.tick / 2.0
        };
        // A body that has set off goes on while it can, and one that backs off goes a little further than it must.
        let full = parameters.acceleration(true);
        let needed = if present > 0.0 {
            length_of(present, (wanted - full * parameters.tick).max(present), 2.0 * full)
        } else {
            length_of(0.0, wanted, grip) - present * present / grip
        };
        if left < needed.max(0.0) {
            let short = length_of(0.0, wanted, grip) - left;
            let back = (grip * short).max(0.0).sqrt().max(grip * parameters.tick);
            return -way * back.min(walking_speed).min((0.5 + short) / parameters.tick);
        }
        let braking = (wanted * wanted + 0.8 * grip * left).sqrt();
        way * braking.min(walking_speed).min(left / parameters.tick).max(wanted)
    }

    /// Whether a body is to take off now.
    pub fn is_ready(&self, x: f32, speed: f32, parameters: &JumpParameters) -> bool {
        let is_passing =
            (self.x - x).abs() <= 0.55 * speed.abs().max(self.speed.abs()) * parameters.tick + 0.1;
        let change = parameters.acceleration(true) * parameters.tick;
        self.states.holds(x, speed) || is_passing && (self.speed - speed).abs() <= change
    }
}
