//! The lift dispatcher. Each platform is asked for one stop at a time, so a game can simply go where it is told.

use crate::base::{NodeId, tuning};
use std::collections::BTreeMap;

tuning! {
    /// When lifts are called.
    LIFTS: LiftTuning {
        /// Seconds for which a platform may ignore a request before it is asked again.
        repeat_time: f32 = 3.0,
        /// Seconds that a platform is held after the last step on or off, in which a new rider picks its stop.
        dwell_time: f32 = 0.3,
    }
}

/// Why an agent wants a platform at a stop, from the least urgent to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The agent is on its way, or there is no room for it. It keeps up a request, but makes none.
    Approaching,
    Waiting,
    Riding,
}

/// What a platform is doing in this tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct LiftState {
    /// The stop that it is at.
    pub stop: Option<usize>,
    /// Seconds for which it has not moved.
    pub still_for: f32,
}

#[derive(Clone, Copy)]
struct StopRequest {
    stop: usize,
    /// Seconds since the stop was first asked for.
    age: f32,
    /// Seconds since it was last asked for.
    since_repeat: f32,
}

#[derive(Default)]
struct Lift {
    /// `Some` if an agent has needed the lift in this tick.
    state: Option<LiftState>,
    needs: Vec<(usize, Need)>,
    request: Option<StopRequest>,
    /// The stop at which someone steps on or off, and the seconds for which the lift is held there.
    held_at: Option<usize>,
    dwell: f32,
}

impl Lift {
    /// A lift finishes the trip that it is on, as long as someone still wants that. Then riders come first.
    fn next_stop(&self, state: LiftState) -> Option<usize> {
        if self.dwell > 0.0 {
            return self.held_at;
        }
        let is_wanted = |stop: usize| self.needs.iter().any(|need| need.0 == stop);
        let current = self.request.map(|request| request.stop);
        if current != state.stop && current.is_some_and(is_wanted) {
            return current;
        }
        let first_with = |wanted: Need| self.needs.iter().find(|need| need.1 == wanted);
        Some(first_with(Need::Riding).or_else(|| first_with(Need::Waiting))?.0)
    }

    /// Returns the stop, if the game has to be asked for it now.
    fn update_request(&mut self, state: LiftState) -> Option<usize> {
        let stop = self.next_stop(state)?;
        let same = self.request.filter(|request| request.stop == stop);
        let is_ignored = |request: StopRequest| {
            Some(stop) != state.stop
                && request.since_repeat.min(state.still_for) >= LIFTS.repeat_time
        };
        if !same.is_none_or(is_ignored) {
            return None;
        }
        let age = same.map_or(0.0, |request| request.age);
        self.request = Some(StopRequest { stop, age, since_repeat: 0.0 });
        Some(stop)
    }
}

/// The platforms that agents are using.
#[derive(Default)]
pub struct Lifts(BTreeMap<NodeId, Lift>);

impl Lifts {
    fn lift(&mut self, platform: NodeId, state: LiftState) -> &mut Lift {
        let lift = self.0.entry(platform).or_default();
        lift.state = Some(state);
        lift
    }

    /// Notes that an agent wants a platform at a stop in this tick. Of equal needs, the first is served.
    pub fn call(&mut self, platform: NodeId, state: LiftState, stop: usize, need: Need) {
        self.lift(platform, state).needs.push((stop, need));
    }

    /// Holds a platform at a stop, because someone steps on or off there.
    pub fn hold(&mut self, platform: NodeId, state: LiftState, stop: Option<usize>) {
        let lift = self.lift(platform, state);
        lift.held_at = stop;
        lift.dwell = LIFTS.dwell_time;
    }

    /// Whether a platform has just been asked to go elsewhere, and has yet to set off.
    pub fn is_about_to_leave(&self, platform: NodeId, state: LiftState) -> bool {
        let request = self.0.get(&platform).and_then(|lift| lift.request);
        request.is_some_and(|StopRequest { stop, age, .. }| {
            Some(stop) != state.stop && age < LIFTS.repeat_time && age <= state.still_for
        })
    }

    pub(super) fn pass_time(&mut self, delta: f32) {
        for lift in self.0.values_mut() {
            lift.dwell -= delta;
            if let Some(request) = &mut lift.request {
                request.age += delta;
                request.since_repeat += delta;
            }
        }
    }

    /// Calls `ask` with each platform that has to be asked for a stop, and forgets those that nobody needs.
    pub(super) fn dispatch(&mut self, mut ask: impl FnMut(NodeId, usize)) {
        self.0.retain(|&platform, lift| {
            let Some(state) = lift.state.take() else { return lift.dwell > 0.0 };
            if let Some(stop) = lift.update_request(state) {
                ask(platform, stop);
            }
            lift.needs.clear();
            true
        });
    }
}
