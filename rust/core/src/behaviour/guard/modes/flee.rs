//! A civilian flees: to a guard if it can get to one, and then away.

use super::mode::{GuardMode, Mode, Namer, Staged, Transition};
use crate::base::NodeId;
use crate::behaviour::guard::commands::MoveResult;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::stimulus::{Cause, Stimulus};
use crate::behaviour::guard::tick::{GuardEvent, GuardScene, GuardTick};
use crate::behaviour::guard::tuning::FLEE;
use crate::perception::Memory;
use crate::tactics::{PositionQuery, runs_at};
use glam::Vec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum FleeStage {
    /// The civilian looks for a guard that it can get to.
    #[default]
    ChooseHelper,
    /// The civilian runs to tell this guard, if that still exists.
    RunForHelp(Option<NodeId>),
    /// The civilian runs to this place, once it has found one, and rests there.
    RunAway(Option<Vec3>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Flee {
    pub stage: Staged<FleeStage>,
}

impl GuardMode for Flee {
    fn mode(&self) -> Mode {
        Mode::Flee
    }

    fn update(
        &mut self,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        let stimulus = shared.stimulus?;
        match self.stage.current {
            FleeStage::ChooseHelper => self.choose_helper(&stimulus, tick),
            FleeStage::RunForHelp(helper) => self.run_for_help(helper, &stimulus, shared, tick),
            FleeStage::RunAway(place) => return self.run_away(place, &stimulus, shared, tick),
        }
        None
    }

    fn describe(&self, _: &SharedState, name: Namer) -> String {
        match self.stage.current {
            FleeStage::RunForHelp(helper) => format!("It runs to tell {}", name(helper)),
            _ => "It flees".to_owned(),
        }
    }

    fn pass_time(&mut self, delta: f32) {
        self.stage.time += delta;
    }

    fn restart(&mut self) {
        self.stage.begin(FleeStage::ChooseHelper);
    }

    fn claim(&self) -> Option<Vec3> {
        match self.stage.current {
            FleeStage::RunAway(place) => place,
            _ => None,
        }
    }

    fn forget_place(&mut self) {
        if let FleeStage::RunAway(place) = &mut self.stage.current {
            *place = None;
        }
    }

    fn shift(&mut self, by: Vec3) {
        if let FleeStage::RunAway(Some(place)) = &mut self.stage.current {
            *place += by;
        }
    }
}

impl Flee {
    pub fn is_choosing(&self) -> bool {
        self.stage.current == FleeStage::ChooseHelper
    }

    fn choose_helper(&mut self, stimulus: &Stimulus, tick: &GuardTick<impl GuardScene>) {
        // The scene lists its helpers only from the tick after a civilian comes to need them.
        if self.stage.time == 0.0 || !tick.scene.take_query_budget() {
            return;
        }
        let helpers = tick.scene.helpers();
        let threat = (stimulus.cause != Cause::Evidence).then_some(stimulus.memory.position);
        let helper = if helpers.is_empty() {
            None
        } else {
            tick.scene
                .position_query(|query| {
                    nearest_safe_helper(&helpers, tick.senses.feet, threat, query)
                })
                .flatten()
        };
        self.stage.begin(match helper {
            Some(_) => FleeStage::RunForHelp(helper),
            None => FleeStage::RunAway(None),
        });
    }

    fn run_for_help(
        &mut self,
        helper: Option<NodeId>,
        stimulus: &Stimulus,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) {
        let Some(helper) = helper.filter(|&helper| tick.scene.is_active(helper)) else {
            return self.restart();
        };
        let Some(place) = tick.scene.position_of(helper) else { return self.restart() };
        let result = shared.commands.go_to(
            &tick.senses,
            place,
            tick.settings.run_speed,
            tick.senses.loose_reach(),
        );
        let is_heard = tick.senses.distance_to(place) < FLEE.earshot * tick.senses.scale
            || result == MoveResult::Arrived;
        if is_heard {
            let memory = Memory { target: stimulus.target(), ..stimulus.memory };
            tick.events.push(GuardEvent::Told(helper, memory));
        }
        if is_heard || result == MoveResult::Failed {
            self.stage.begin(FleeStage::RunAway(None));
        }
    }

    fn run_away(
        &mut self,
        place: Option<Vec3>,
        stimulus: &Stimulus,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        let feet = tick.senses.feet;
        let threat = stimulus.memory.position;
        let speed = tick.settings.run_speed;
        let result = place.map(|place| {
            shared.commands.go_to(&tick.senses, place, speed, tick.senses.loose_reach())
        });
        let is_running = result == Some(MoveResult::Underway);
        if is_running {
            self.stage.time = 0.0;
        }
        shared.commands.look_at = (!is_running).then_some(threat);

        let has_rested = self.stage.time > FLEE.rest_time;
        let is_calm = stimulus.memory.age > tick.settings.search_time.into();
        let is_threatened = stimulus.memory.age < FLEE.fright_time
            && feet.distance(threat) < FLEE.distance * tick.senses.scale;
        let needs_place = place.is_none() || !is_running && is_threatened || has_rested && !is_calm;
        if needs_place && shared.clock.is_due(3) && tick.scene.take_query_budget() {
            let found = tick.scene.position_query(|query| place_away_from(threat, feet, query));
            self.stage.begin(FleeStage::RunAway(found.flatten().or(Some(feet))));
        } else if place.is_none() {
            shared.commands.stand();
        }
        if has_rested && is_calm && shared.may_change_mode() {
            tick.events.push(GuardEvent::CalmedDown);
            return Some(Transition::To(Mode::GoHome));
        }
        None
    }
}

/// The helper with the shortest path that does not lead toward the threat.
fn nearest_safe_helper(
    helpers: &[(NodeId, Vec3)],
    feet: Vec3,
    threat: Option<Vec3>,
    query: &mut PositionQuery,
) -> Option<NodeId> {
    let context = query.context;
    let flood = query.flood(feet, FLEE.help_range * context.graph.thinking_scale())?;
    let safe = helpers.iter().filter_map(|&(helper, place)| {
        let ground = context.graph.ground_at(place)?;
        if threat.is_some_and(|threat| runs_at(&flood.way_to(ground), threat)) {
            return None;
        }
        Some((flood.cost_to(ground)?, helper))
    });
    safe.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, helper)| helper)
}

/// In a small room, the civilian makes do with a third of the distance.
fn place_away_from(threat: Vec3, feet: Vec3, query: &mut PositionQuery) -> Option<Vec3> {
    let distance = FLEE.distance * query.context.graph.thinking_scale();
    [distance, distance / 3.0]
        .into_iter()
        .find_map(|distance| query.find_flee_position(feet, &[threat], distance))
}
