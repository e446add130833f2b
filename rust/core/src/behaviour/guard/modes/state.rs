//! What every mode has to provide, and the enum that holds whichever is current.

use super::combat::Combat;
use super::flee::Flee;
use super::go_home::GoHome;
use super::inactive::{Down, Manual};
use super::investigate::Investigate;
use super::look::Look;
use super::patrol::Patrol;
use super::search::Search;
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
    ) -> Option<State>;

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

    /// Moves any place that the mode has chosen, because the whole level has moved.
    fn shift(&mut self, _by: Vec3) {}
}

#[derive(Clone, Debug)]
pub(crate) enum State {
    Patrol(Patrol),
    Look(Look),
    Investigate(Investigate),
    Search(Search),
    GoHome(GoHome),
    /// Both `Chase` and `Attack`, which are one fight.
    Combat(Combat),
    Flee(Flee),
    Down(Down),
    Manual(Manual),
}

/// Evaluates `$call` with `$mode` bound to the current mode, whatever its type.
macro_rules! with_mode {
    ($state:expr, $mode:ident => $call:expr) => {
        match $state {
            State::Patrol($mode) => $call,
            State::Look($mode) => $call,
            State::Investigate($mode) => $call,
            State::Search($mode) => $call,
            State::GoHome($mode) => $call,
            State::Combat($mode) => $call,
            State::Flee($mode) => $call,
            State::Down($mode) => $call,
            State::Manual($mode) => $call,
        }
    };
}
pub(crate) use with_mode;

impl Default for State {
    fn default() -> Self {
        Self::new(Mode::Patrol)
    }
}

impl State {
    /// A mode at its first stage.
    pub fn new(mode: Mode) -> Self {
        match mode {
            Mode::Patrol => Self::Patrol(Patrol::default()),
            Mode::Look => Self::Look(Look),
            Mode::Investigate => Self::Investigate(Investigate::default()),
            Mode::Search => Self::Search(Search::default()),
            Mode::GoHome => Self::GoHome(GoHome),
            Mode::Chase => Self::Combat(Combat::default()),
            Mode::Attack => Self::Combat(Combat { is_attacking: true, ..Combat::default() }),
            Mode::Flee => Self::Flee(Flee::default()),
            Mode::Down => Self::Down(Down),
            Mode::Manual => Self::Manual(Manual),
        }
    }

    /// The mode for a guard that has nothing more to act on.
    pub fn back_to_duty(shared: &SharedState) -> Self {
        Self::new(if shared.route.is_away { Mode::GoHome } else { Mode::Patrol })
    }

    /// Whether the guard is fighting, or searching after a fight.
    pub fn is_hunting(&self) -> bool {
        match self {
            Self::Combat(_) => true,
            Self::Search(search) => search.is_after_chase,
            _ => false,
        }
    }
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
