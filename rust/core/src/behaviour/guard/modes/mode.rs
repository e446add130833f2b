//! What every mode of the guard's state machine has to provide, and how it hands over to the next.

use crate::base::NodeId;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::stimulus::Stimulus;
use crate::behaviour::guard::tick::{GuardScene, GuardTick};
use glam::Vec3;

/// What a guard is doing, as a game sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Patrol,
    Look,
    Investigate,
    Chase,
    Search,
    GoHome,
    Attack,
    Flee,
    Down,
    Manual,
    /// This is no mode of the state machine, but what a game is told while an evasion interrupts one.
    Evade,
    Follow,
}

/// Names the mode that is to follow. The mind builds it, so a mode need not know the others' types.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Transition {
    /// The guard begins this mode at its first stage.
    To(Mode),
    /// The guard has already come to its stimulus, and searches from there for `duration` seconds.
    SearchHere { duration: f32, is_after_chase: bool },
}

impl Transition {
    /// The transition for a guard that has nothing more to act on.
    pub fn back_to_duty(shared: &SharedState) -> Self {
        Self::To(if shared.route.is_away { Mode::GoHome } else { Mode::Patrol })
    }
}

/// Puts a node, or the lack of one, into the game's own words.
pub(super) type Namer<'a> = &'a dyn Fn(Option<NodeId>) -> String;

pub(crate) trait GuardMode {
    fn mode(&self) -> Mode;

    /// Runs when the guard enters the mode, after its body has been stopped.
    fn enter(&self, shared: &mut SharedState) {
        shared.route.is_away = true;
    }

    /// Commands the body for one tick, and returns the mode to go on to if this one is finished.
    /// A mode that has only just begun is kept, so it has to ask again in later ticks.
    fn update(
        &mut self,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition>;

    /// The start of the sentence that `explain()` gives.
    fn describe(&self, shared: &SharedState, name: Namer) -> String;

    /// Runs in every tick, even one in which `update` does not.
    fn pass_time(&mut self, _delta: f32) {}

    /// Goes back to the mode's first stage.
    fn restart(&mut self) {}

    /// Deals with a new stimulus that calls for no other mode.
    fn take_up(&mut self, _stimulus: &Stimulus, _tick: &mut GuardTick<impl GuardScene>) {}

    /// Whether standing still is what the mode wants now, and so no sign of being stuck.
    fn is_meant_to_stand(&self, _shared: &SharedState) -> bool {
        false
    }

    /// The place that the mode has chosen to stand at, which other guards are to keep clear of.
    fn claim(&self) -> Option<Vec3> {
        None
    }

    /// Drops any place that the mode has chosen, because a script has been moving the body.
    fn forget_place(&mut self) {}

    /// Drops the mode's plan, because an evasion or suppression takes the body, or the guard has a new target.
    fn interrupt(&mut self) {}

    /// Moves any place that the mode has chosen, because the whole level has moved.
    fn shift(&mut self, _by: Vec3) {}
}

/// The stage that a mode is in, and how long that has lasted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Staged<S> {
    pub current: S,
    /// Seconds. Some stages set it back to 0 while the body is underway, to time only the stay.
    pub time: f32,
}

impl<S> Staged<S> {
    pub fn begin(&mut self, stage: S) {
        *self = Self { current: stage, time: 0.0 };
    }
}
