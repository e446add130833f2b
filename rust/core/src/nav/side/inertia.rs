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
        /// The share of the possible take-off speeds, at each end, that a run-up does not aim for.
        speed_inset: f32 = 0.3,
        /// The least share of the running speed at which a body walks off a brink. At 0 it would never leave.
        least_step_off: f32 = 0.05,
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
        let side_of = |(a, b): (Vec2, Vec2)| effect * effect.perp_dot(b - a).signum();
        let mut grown = SmallVec::new();
        let mut before = self.edges().last().map_or(effect, side_of);
        for edge in self.edges().filter(|(a, b)| a != b) {
            let after = side_of(edge);
            grown.push(edge.0 + before);
            grown.extend((after != before).then_some(edge.0 + after));
            before = after;
        }
        self.0 = grown;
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

    pub fn holds(&self, x: f32, speed: f32) -> bool {
        self.slice(Vec2::Y, speed, Vec2::X).is_some_and(|places| places.holds(x))
    }

    /// The speeds at which a body at `x` is in one of the states after moving for `delta` seconds.
    pub fn speeds_from(&self, x: f32, delta: f32) -> Option<Span> {
        self.slice(Vec2::new(1.0, -delta), x, Vec2::Y)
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
    /// The run-up to one of some states, within the span `start`, on a `runway` that the body can walk all along.
    /// `step_off` is the direction in which it walks off a brink, or 0.
    pub fn to(
        mut states: States,
        start: Span,
        runway: Span,
        step_off: f32,
        parameters: &JumpParameters,
    ) -> Option<Self> {
        states.clip(Vec2::X, start.grown(0.05));
        // The distance that a speed takes is a parabola, which this line lies over.
        states.clip(Vec2::new(1.0, -parameters.stopping_distance() / parameters.run_speed), runway);
        if step_off != 0.0 {
            let least = INERTIA.least_step_off * parameters.run_speed;
            states.clip(Vec2::Y * step_off, Span { low: least, ..Span::ALL });
        }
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
        // A body that has set off goes on while it can, and one that backs off goes a little further than it must.
        let can_gather = if present > 0.0 {
            present * present + 2.0 * parameters.acceleration(true) * left >= wanted * wanted
        } else {
            present * present + grip * left >= wanted * wanted
        };
        if left < 0.0 || !can_gather {
            let back = (wanted * wanted - grip * left).max(0.0).sqrt().max(grip * parameters.tick);
            return -way
                * back
                    .min(walking_speed)
                    .min((0.5 + wanted * wanted / grip - left) / parameters.tick);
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
