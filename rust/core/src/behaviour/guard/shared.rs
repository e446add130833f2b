//! The part of a mind that every mode uses, and that outlasts a change of mode.

use super::commands::Commands;
use super::route::RouteProgress;
use super::stimulus::{Cause, Stimulus};
use super::tick::{GuardEvent, GuardScene, GuardTick};
use super::tuning::MIND;
use crate::base::{NodeId, Random};
use crate::behaviour::OccupancyMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct SharedState {
    pub stimulus: Option<Stimulus>,
    pub commands: Commands,
    pub route: RouteProgress,
    /// Seconds since the mode last changed.
    pub mode_time: f32,
    /// Seconds for which the guard stays cautious.
    pub caution_left: f32,
    pub clock: ThinkClock,
    pub random: RandomState,
    /// What a roaming guard has seen of the ground round its post, and when.
    pub territory: Option<Box<OccupancyMap>>,
    /// The guard has broken off a chase at the end of its leash.
    pub is_at_end_of_leash: bool,
    /// The oddity that the guard is on its way to. If it is drawn away, it has to notice that anew.
    pub oddity: Option<NodeId>,
    /// The guard had a leader in its last tick.
    pub has_leader: bool,
}

impl SharedState {
    pub fn pass_time(&mut self, delta: f32) {
        self.mode_time += delta;
        self.commands.look_hold = (self.commands.look_hold - delta).max(0.0);
        self.caution_left = (self.caution_left - delta).max(0.0);
        if let Some(stimulus) = &mut self.stimulus {
            stimulus.memory.age += f64::from(delta);
        }
        if let Some(territory) = &mut self.territory {
            territory.age += delta;
        }
        self.clock.pass_time(delta);
    }

    /// Whether the mode has lasted long enough to end without a new stimulus.
    pub fn may_change_mode(&self) -> bool {
        self.mode_time >= MIND.min_mode_time
    }

    /// Opens the hiding spot that the guard saw someone get into, once it has stood by it for long enough.
    /// The stimulus then becomes a plain report of that place.
    pub fn open_known_spot(&mut self, stood_for: f32, tick: &mut GuardTick<impl GuardScene>) {
        let Some(stimulus) = &mut self.stimulus else { return };
        if stood_for < MIND.open_time {
            return;
        }
        if let Some(spot) = stimulus.memory.target.take()
            && tick.senses.distance_to(stimulus.memory.position)
                < MIND.open_range * tick.senses.scale
        {
            tick.events.push(GuardEvent::Checked(spot));
        }
        stimulus.cause = Cause::Report;
        stimulus.memory.age = 0.0;
    }
}

/// Picks the few ticks of each second in which a guard does costly work.
#[derive(Clone, Debug, Default)]
pub(crate) struct ThinkClock {
    /// Seconds since the last think. It is 0 in the tick of one.
    pub since_think: f32,
    pub thinks: u32,
}

impl ThinkClock {
    /// Whether the next tick, which is this long, has a think.
    pub fn thinks_after(&self, delta: f32) -> bool {
        // The slack is for sums of tick lengths, which never add up exactly.
        self.since_think + delta >= MIND.think_interval - 1e-4
    }

    fn pass_time(&mut self, delta: f32) {
        let thinks = self.thinks_after(delta);
        self.since_think += delta;
        if thinks {
            self.since_think = 0.0;
            self.thinks = self.thinks.wrapping_add(1);
        }
    }

    /// Whether this tick is due for work that is done at one think in `one_in`.
    pub fn is_due(&self, one_in: u32) -> bool {
        self.since_think == 0.0 && self.thinks.is_multiple_of(one_in)
    }
}

/// A guard's own random numbers. The state has 32 bits, so that it passes through JSON unchanged.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RandomState(pub u32);

impl RandomState {
    /// The next number, from 0 to 1.
    pub fn draw(&mut self) -> f32 {
        let mut random = Random::with_seed(self.0.into());
        self.0 = random.u32(..);
        random.f32()
    }

    /// A number from 3/4 to 5/4 that stays the same until the next draw. It keeps guards' timers out of step.
    pub fn time_factor(self) -> f32 {
        0.75 + (self.0 % 65) as f32 / 128.0
    }
}
