//! The two modes in which the mind does not command the body.

use super::mode::{GuardMode, Mode, Namer, Transition};
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::tick::{GuardScene, GuardTick};

/// The guard has been knocked out, and senses nothing.
#[derive(Clone, Debug)]
pub(crate) struct Down;

/// The game moves the guard, which goes on sensing.
#[derive(Clone, Debug)]
pub(crate) struct Manual;

impl GuardMode for Down {
    fn mode(&self) -> Mode {
        Mode::Down
    }

    fn update(
        &mut self,
        _: &mut SharedState,
        _: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        None
    }

    fn describe(&self, _: &SharedState, _: Namer) -> String {
        "It is down until wake_up is called".to_owned()
    }
}

impl GuardMode for Manual {
    fn mode(&self) -> Mode {
        Mode::Manual
    }

    fn update(
        &mut self,
        _: &mut SharedState,
        _: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        None
    }

    fn describe(&self, _: &SharedState, _: Namer) -> String {
        "The game has control until release_control is called".to_owned()
    }
}
