//! The guard stops and looks toward a stimulus, and then decides whether to walk over.

use super::mode::{GuardMode, Mode, Namer, Transition};
use crate::behaviour::guard::settings::Role;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::stimulus::Cause;
use crate::behaviour::guard::tick::{GuardScene, GuardTick};
use crate::behaviour::guard::tuning::{INVESTIGATE, MIND};

#[derive(Clone, Debug)]
pub(crate) struct StopAndLook;

impl GuardMode for StopAndLook {
    fn mode(&self) -> Mode {
        Mode::Look
    }

    /// A look does not take the guard off its route.
    fn enter(&self, _: &mut SharedState) {}

    fn update(
        &mut self,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        let stimulus = shared.stimulus?;
        shared.commands.look_at = Some(stimulus.memory.position);
        let look_time = tick.settings.look_time;
        let is_in_view = tick.senses.contact.is_some();
        let is_worth_a_walk = stimulus.alarm >= MIND.investigate_alarm
            || stimulus.cause != Cause::Sight
            || is_in_view && shared.mode_time > INVESTIGATE.longest_stare;
        if is_worth_a_walk && tick.settings.role != Role::Civilian {
            let has_looked = shared.mode_time >= look_time || stimulus.cause == Cause::HidingSpot;
            return has_looked.then_some(Transition::To(Mode::Investigate));
        }
        let is_over = !is_in_view && stimulus.memory.age as f32 >= look_time;
        is_over.then(|| Transition::back_to_duty(shared))
    }

    fn describe(&self, _: &SharedState, _: Namer) -> String {
        "It stops and looks".to_owned()
    }

    fn is_meant_to_stand(&self, _: &SharedState) -> bool {
        true
    }
}
