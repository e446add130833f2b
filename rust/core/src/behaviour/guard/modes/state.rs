//! The enum that holds a guard's current mode, whichever type that has.

use super::combat::Combat;
use super::flee::Flee;
use super::follow::Follow;
use super::go_home::GoHome;
use super::inactive::{Down, Manual};
use super::investigate::Investigate;
use super::look::StopAndLook;
use super::mode::{GuardMode, Mode, Transition};
use super::patrol::Patrol;
use super::search::Search;

#[derive(Clone, Debug)]
pub(crate) enum State {
    Patrol(Patrol),
    Look(StopAndLook),
    Investigate(Investigate),
    Search(Search),
    GoHome(GoHome),
    /// Both `Chase` and `Attack`, which are one fight.
    Combat(Combat),
    Flee(Flee),
    Down(Down),
    Manual(Manual),
    Follow(Follow),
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
            State::Follow($mode) => $call,
        }
    };
}
pub(crate) use with_mode;

impl Default for State {
    fn default() -> Self {
        Self::new(Mode::Patrol)
    }
}

impl From<Transition> for State {
    fn from(transition: Transition) -> Self {
        match transition {
            Transition::To(mode) => Self::new(mode),
            Transition::SearchHere { duration, is_after_chase } => {
                Self::Search(Search::starting_here(duration, is_after_chase))
            }
        }
    }
}

impl State {
    /// A mode at its first stage.
    pub fn new(mode: Mode) -> Self {
        match mode {
            Mode::Patrol => Self::Patrol(Patrol::default()),
            Mode::Look => Self::Look(StopAndLook),
            Mode::Investigate => Self::Investigate(Investigate::default()),
            Mode::Search => Self::Search(Search::default()),
            Mode::Follow => Self::Follow(Follow::default()),
            Mode::GoHome | Mode::Evade => Self::GoHome(GoHome),
            Mode::Chase => Self::Combat(Combat::default()),
            Mode::Attack => Self::Combat(Combat { is_attacking: true, ..Combat::default() }),
            Mode::Flee => Self::Flee(Flee::default()),
            Mode::Down => Self::Down(Down),
            Mode::Manual => Self::Manual(Manual),
        }
    }

    pub fn mode(&self) -> Mode {
        with_mode!(self, mode => mode.mode())
    }

    pub fn interrupt(&mut self) {
        with_mode!(self, mode => mode.interrupt());
    }

    /// Whether the guard has nothing to act on.
    pub fn is_idle(&self) -> bool {
        matches!(self, Self::Patrol(_) | Self::GoHome(_) | Self::Follow(_))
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
