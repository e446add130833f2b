//! The guard walks over to a stimulus and examines the place.

use super::mode::{GuardMode, Mode, Namer, Staged, Transition};
use super::search::search_duration;
use crate::base::flat_distance;
use crate::behaviour::guard::commands::MoveResult;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::stimulus::{Cause, Stimulus};
use crate::behaviour::guard::tick::{GuardEvent, GuardScene, GuardTick};
use crate::behaviour::guard::tuning::{INVESTIGATE, MIND};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum InvestigateStage {
    #[default]
    Approach,
    Examine,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Investigate {
    pub stage: Staged<InvestigateStage>,
}

impl GuardMode for Investigate {
    fn mode(&self) -> Mode {
        Mode::Investigate
    }

    fn update(
        &mut self,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        let stimulus = shared.stimulus?;
        if self.stage.current == InvestigateStage::Approach {
            if !approach(&stimulus, shared, tick) {
                return None;
            }
            self.stage.begin(InvestigateStage::Examine);
            report_evidence_reached(&stimulus, shared, tick);
        }
        let place = stimulus.memory.position;
        shared.commands.stand();
        shared.commands.look_at = (flat_distance(tick.senses.feet, place)
            > INVESTIGATE.min_look_distance * tick.senses.scale)
            .then_some(place);
        match stimulus.cause {
            Cause::HidingSpot => {
                shared.open_known_spot(self.stage.time, tick);
                None
            }
            _ if stimulus.is_evidence() && self.stage.time < tick.settings.look_time => None,
            Cause::Oddity | Cause::OpenDoor => Some(Transition::back_to_duty(shared)),
            // Suspicion is rising, and there is no need to search for someone who is in view.
            Cause::Sight if tick.senses.has_suspect_in_view() => None,
            _ => {
                let duration = search_duration(&stimulus, false, tick);
                Some(Transition::SearchHere { duration, is_after_chase: false })
            }
        }
    }

    fn describe(&self, _: &SharedState, _: Namer) -> String {
        match self.stage.current {
            InvestigateStage::Approach => "It walks over".to_owned(),
            InvestigateStage::Examine => "It examines the place".to_owned(),
        }
    }

    fn pass_time(&mut self, delta: f32) {
        self.stage.time += delta;
    }

    fn restart(&mut self) {
        self.stage.begin(InvestigateStage::Approach);
    }

    fn take_up(&mut self, _: &Stimulus, _: &mut GuardTick<impl GuardScene>) {
        self.restart();
    }

    fn is_meant_to_stand(&self, _: &SharedState) -> bool {
        self.stage.current == InvestigateStage::Examine
    }
}

/// Returns whether the guard has come as near as it is going to.
fn approach(
    stimulus: &Stimulus,
    shared: &mut SharedState,
    tick: &GuardTick<impl GuardScene>,
) -> bool {
    let place = stimulus.memory.position;
    let speed = if stimulus.is_find() && !stimulus.is_odd() {
        tick.settings.jog_speed()
    } else {
        tick.settings.walk_speed
    };
    shared.commands.look_at = tick.senses.contact.map(|_| place);
    let result = shared.commands.go_to(&tick.senses, place, speed, tick.senses.loose_reach());
    let distance = if stimulus.cause == Cause::OpenDoor {
        INVESTIGATE.door_distance
    } else {
        INVESTIGATE.evidence_distance
    };
    let is_at_evidence =
        stimulus.is_evidence() && tick.senses.distance_to(place) < distance * tick.senses.scale;
    result != MoveResult::Underway || is_at_evidence
}

/// Tells the game that the guard is at its evidence, unless it could not get near. A lamp may be high over it.
fn report_evidence_reached(
    stimulus: &Stimulus,
    shared: &mut SharedState,
    tick: &mut GuardTick<impl GuardScene>,
) {
    shared.oddity = None;
    let senses = &tick.senses;
    let gap = senses.level(stimulus.memory.position - senses.feet).length();
    if stimulus.is_evidence() && gap < MIND.open_range * senses.scale {
        tick.events.extend(stimulus.memory.target.map(GuardEvent::EvidenceReached));
    }
}
