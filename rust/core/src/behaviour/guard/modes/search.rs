//! The guard searches round a stimulus, with an occupancy map that it shares with its squad.

use super::mode::{GuardMode, Mode, Namer, Staged, Transition};
use crate::base::NodeId;
use crate::behaviour::guard::commands::MoveResult;
use crate::behaviour::guard::settings::GuardSettings;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::stimulus::{Cause, Stimulus};
use crate::behaviour::guard::tick::{GuardEvent, GuardScene, GuardTick, Remark};
use crate::behaviour::guard::tuning::{MIND, SEARCH};
use crate::behaviour::occupancy_map::{OccupancyMap, SearchGoal, Searcher};
use crate::perception::Memory;
use glam::{Quat, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum SearchStage {
    /// The guard goes to a new stimulus, to search from there.
    #[default]
    Approach,
    /// The guard walks from one likely place to the next.
    Sweep,
    /// The guard opens this hiding spot, if it still exists.
    CheckSpot(Option<NodeId>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    pub stage: Staged<SearchStage>,
    /// The place that the sweep is going to.
    pub goal: Option<SearchGoal>,
    /// The id of the occupancy map on the blackboard.
    pub map: Option<u32>,
    /// Seconds until the guard gives up.
    pub time_left: f32,
    /// The guard knows that there is an intruder, so it searches longer and faster.
    pub is_after_chase: bool,
}

impl GuardMode for Search {
    fn mode(&self) -> Mode {
        Mode::Search
    }

    fn update(
        &mut self,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        let stimulus = shared.stimulus?;
        if self.stage.current == SearchStage::Approach {
            self.approach(&stimulus, shared, tick);
            return None;
        }
        self.time_left = (self.time_left - tick.delta).max(0.0);
        if self.time_left <= 0.0 && self.stage.current == SearchStage::Sweep {
            return give_up(shared, tick);
        }
        if self.map.is_none_or(|id| tick.blackboard.search(id).is_none()) {
            self.map = join_or_begin_search(&stimulus, tick);
        }
        match self.stage.current {
            SearchStage::CheckSpot(spot) => self.check_spot(spot, shared, tick),
            _ => self.sweep(shared, tick),
        }
        None
    }

    fn describe(&self, _: &SharedState, name: Namer) -> String {
        match self.stage.current {
            SearchStage::Approach => "It takes its search elsewhere".to_owned(),
            SearchStage::Sweep => format!("It searches for {:.0} s more", self.time_left),
            SearchStage::CheckSpot(spot) => format!("It checks {}", name(spot)),
        }
    }

    fn pass_time(&mut self, delta: f32) {
        self.stage.time += delta;
    }

    fn restart(&mut self) {
        self.begin(SearchStage::Approach);
    }

    fn take_up(&mut self, stimulus: &Stimulus, tick: &mut GuardTick<impl GuardScene>) {
        tick.blackboard.leave_searches(tick.guard);
        self.map = None;
        self.is_after_chase |= stimulus.is_alarming();
        self.time_left =
            self.time_left.max(search_duration(stimulus, self.is_after_chase, &tick.settings));
        self.restart();
    }

    fn forget_place(&mut self) {
        self.goal = None;
    }

    fn shift(&mut self, by: Vec3) {
        if let Some(goal) = &mut self.goal {
            goal.place += by;
        }
    }
}

impl Search {
    /// A search by a guard that has already come to its stimulus.
    pub(super) fn starting_here(duration: f32, is_after_chase: bool) -> Self {
        Self {
            stage: Staged { current: SearchStage::Sweep, time: 0.0 },
            time_left: duration,
            is_after_chase,
            ..Self::default()
        }
    }

    fn begin(&mut self, stage: SearchStage) {
        self.stage.begin(stage);
        self.goal = None;
    }

    fn speed(&self, shared: &SharedState, settings: &GuardSettings) -> f32 {
        if !self.is_after_chase {
            settings.walk_speed
        } else if shared.mode_time < SEARCH.run_time {
            settings.run_speed
        } else {
            settings.jog_speed()
        }
    }

    fn approach(
        &mut self,
        stimulus: &Stimulus,
        shared: &mut SharedState,
        tick: &GuardTick<impl GuardScene>,
    ) {
        let place = stimulus.memory.position;
        let speed = if stimulus.is_alarming() {
            tick.settings.run_speed
        } else {
            self.speed(shared, &tick.settings)
        };
        shared.commands.look_at = tick.senses.contact.map(|_| place);
        if shared.commands.go_to(&tick.senses, place, speed, tick.senses.loose_reach())
            != MoveResult::Underway
        {
            self.begin(SearchStage::Sweep);
        }
    }

    fn check_spot(
        &mut self,
        spot: Option<NodeId>,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) {
        shared.commands.stand();
        shared.commands.look_at = spot.and_then(|spot| tick.scene.position_of(spot));
        if self.stage.time >= MIND.open_time {
            tick.events.extend(spot.map(GuardEvent::Checked));
            self.begin(SearchStage::Sweep);
        }
    }

    fn sweep(&mut self, shared: &mut SharedState, tick: &mut GuardTick<impl GuardScene>) {
        let scene = tick.scene;
        let feet = tick.senses.feet;
        let speed = self.speed(shared, &tick.settings);
        let Some(map) = self.map.and_then(|id| tick.blackboard.use_search(id)) else {
            return look_about(shared, feet, scene);
        };
        if shared.clock.is_due(1) {
            let unseen = clear_cells_in_view(map, shared.clock.thinks, scene);
            if self.goal.is_some() {
                glance(shared, feet, unseen, scene);
            }
            self.goal
                .take_if(|goal| self.stage.time > SEARCH.commit_time && map.is_cleared(goal.place));
            if self.goal.is_none() && scene.take_query_budget() {
                let searcher = Searcher { guard: tick.guard, feet, facing: scene.facing(), speed };
                self.goal = scene.position_query(|query| map.pick(searcher, query)).flatten();
                self.stage.time = 0.0;
                if self.goal.is_none() {
                    look_about(shared, feet, scene);
                }
            }
        }
        let Some(goal) = self.goal else { return };
        if shared.commands.go_to(&tick.senses, goal.place, speed, tick.senses.loose_reach())
            != MoveResult::Underway
        {
            map.cross_off(goal, tick.senses.scale);
            let can_open = goal.spot.is_some()
                && feet.distance(goal.place) < MIND.open_range * tick.senses.scale;
            self.begin(if can_open {
                SearchStage::CheckSpot(goal.spot)
            } else {
                SearchStage::Sweep
            });
        }
    }
}

/// Seconds that a search lasts. One for a noise or a glimpse is brief.
pub(super) fn search_duration(
    stimulus: &Stimulus,
    is_after_chase: bool,
    settings: &GuardSettings,
) -> f32 {
    let is_serious = is_after_chase || stimulus.cause == Cause::Evidence;
    settings.search_time * if is_serious { 1.0 } else { SEARCH.brief_share }
}

fn give_up(shared: &SharedState, tick: &mut GuardTick<impl GuardScene>) -> Option<Transition> {
    if !shared.may_change_mode() {
        return None;
    }
    tick.events.extend([GuardEvent::Remarked(Remark::GaveUp), GuardEvent::CalmedDown]);
    Some(Transition::To(Mode::GoHome))
}

/// Returns the id of the map to search, or `None` until there is a navigation map and the budget to query it.
fn join_or_begin_search(stimulus: &Stimulus, tick: &mut GuardTick<impl GuardScene>) -> Option<u32> {
    let age =
        if stimulus.cause == Cause::Evidence { SEARCH.evidence_age } else { stimulus.memory.age };
    let memory = &Memory { age, ..stimulus.memory };
    if let Some(id) = tick.blackboard.search_from(memory) {
        return Some(id);
    }
    if !tick.scene.take_query_budget() {
        return None;
    }
    let spots = tick
        .scene
        .hiding_spots_near(memory.position, OccupancyMap::reach(memory, tick.senses.scale));
    let map = tick
        .scene
        .position_query(|query| OccupancyMap::spread(memory, tick.senses.feet, &spots, query))?;
    Some(tick.blackboard.begin_search(map))
}

/// Returns the direction, outside the guard's view, in which it could see the most from here.
fn clear_cells_in_view(
    map: &mut OccupancyMap,
    thinks: u32,
    scene: &impl GuardScene,
) -> Option<Vec3> {
    let views = scene.fields_of_view();
    scene.position_query(|query| {
        views.into_iter().filter_map(|view| map.look(view, query.context, thinks)).last()
    })?
}

/// Has a walking guard look toward `unseen` and ahead by turns. It does not look behind itself.
fn glance(shared: &mut SharedState, feet: Vec3, unseen: Option<Vec3>, scene: &impl GuardScene) {
    let commands = &mut shared.commands;
    if commands.look_hold > 0.0 {
        return;
    }
    if commands.look_at.take().is_some() {
        commands.look_hold = SEARCH.glance_rest;
    } else if let Some(direction) = unseen
        && direction.dot(scene.facing()) > SEARCH.min_glance_cosine
    {
        commands.look_hold = SEARCH.glance_time;
        commands.face(feet, direction);
    }
}

/// Has a guard with nowhere to go stand and turn at random.
fn look_about(shared: &mut SharedState, feet: Vec3, scene: &impl GuardScene) {
    shared.commands.stand();
    if shared.commands.look_hold <= 0.0 {
        let angle = (shared.random.draw() - 0.5) * SEARCH.idle_turn_range;
        shared.commands.face(feet, Quat::from_rotation_y(angle) * scene.facing());
        shared.commands.look_hold = 2.0 * SEARCH.glance_time;
    }
}
