//! The guard searches round a stimulus, with an occupancy map that it shares with its squad.

use super::mode::{GuardMode, Mode, Namer, Staged, Transition};
use crate::base::NodeId;
use crate::behaviour::guard::commands::MoveResult;
use crate::behaviour::guard::settings::GuardSettings;
use crate::behaviour::guard::shared::{RandomState, SharedState};
use crate::behaviour::guard::stimulus::{Cause, Stimulus};
use crate::behaviour::guard::sweep::{Sweep, look_about, searcher_of};
use crate::behaviour::guard::tick::{GuardEvent, GuardScene, GuardTick, Remark};
use crate::behaviour::guard::tuning::{MIND, SEARCH};
use crate::behaviour::occupancy_map::{OccupancyMap, SearchGoal};
use crate::perception::Memory;
use glam::Vec3;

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
            self.map = join_or_begin_search(&stimulus, &mut shared.random, tick);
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
        self.time_left = self.time_left.max(search_duration(stimulus, self.is_after_chase, tick));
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
        let feet = tick.senses.feet;
        let searcher = searcher_of(tick, self.speed(shared, &tick.settings));
        let Some(map) = self.map.and_then(|id| tick.blackboard.use_search(id)) else {
            return look_about(shared, feet, tick.scene);
        };
        let sweep = Sweep { map, goal: &mut self.goal, time: &mut self.stage.time, searcher };
        if let Some(goal) = sweep.update(shared, &tick.senses, tick.scene) {
            let can_open = goal.spot.is_some()
                && tick.senses.distance_to(goal.place) < MIND.open_range * tick.senses.scale;
            self.begin(if can_open {
                SearchStage::CheckSpot(goal.spot)
            } else {
                SearchStage::Sweep
            });
        }
    }
}

/// Seconds that a search lasts. One for a noise or a glimpse is brief, and so is a companion's.
pub(super) fn search_duration(
    stimulus: &Stimulus,
    is_after_chase: bool,
    tick: &GuardTick<impl GuardScene>,
) -> f32 {
    let is_serious = is_after_chase && tick.senses.leader.is_none()
        || matches!(stimulus.cause, Cause::Evidence | Cause::Order);
    let usual = tick.settings.search_time * if is_serious { 1.0 } else { SEARCH.brief_share };
    stimulus.search_time.unwrap_or(usual)
}

fn give_up(shared: &SharedState, tick: &mut GuardTick<impl GuardScene>) -> Option<Transition> {
    if !shared.may_change_mode() {
        return None;
    }
    tick.events.extend([GuardEvent::Remarked(Remark::GaveUp), GuardEvent::CalmedDown]);
    Some(Transition::To(Mode::GoHome))
}

/// Returns the id of the map to search, or `None` until there is a navigation map and the budget to query it.
fn join_or_begin_search(
    stimulus: &Stimulus,
    random: &mut RandomState,
    tick: &mut GuardTick<impl GuardScene>,
) -> Option<u32> {
    let is_timeless = matches!(stimulus.cause, Cause::Evidence | Cause::Order);
    let age = if is_timeless { SEARCH.evidence_age } else { stimulus.memory.age };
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
    let checked =
        spots.iter().filter(|spot| spot.check_chance >= 1.0 || random.draw() < spot.check_chance);
    let spots = Vec::from_iter(checked.map(|spot| (spot.node, spot.place)));
    let map = tick
        .scene
        .position_query(|query| OccupancyMap::spread(memory, tick.senses.feet, &spots, query))?;
    Some(tick.blackboard.begin_search(map))
}
