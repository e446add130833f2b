//! Walks a guard from one unseen place of an occupancy map to the next. A searcher and a roaming guard both do that.

use super::commands::MoveResult;
use super::shared::SharedState;
use super::tick::{GuardScene, GuardTick, Senses};
use super::tuning::SEARCH;
use crate::behaviour::occupancy_map::{OccupancyMap, SearchGoal, Searcher};
use glam::{Quat, Vec3};

/// A sweep, as borrowed from its mode for one tick.
pub(super) struct Sweep<'a> {
    pub map: &'a mut OccupancyMap,
    pub goal: &'a mut Option<SearchGoal>,
    /// Seconds since the goal was picked.
    pub time: &'a mut f32,
    pub searcher: Searcher,
}

pub(super) fn searcher_of(tick: &GuardTick<impl GuardScene>, speed: f32) -> Searcher {
    Searcher {
        guard: tick.guard,
        feet: tick.senses.feet,
        facing: tick.scene.facing(),
        speed,
        roam_radius: None,
    }
}

impl Sweep<'_> {
    /// Commands the body for one tick. Returns the goal once the guard has got as near to it as it will.
    pub fn update(
        self,
        shared: &mut SharedState,
        senses: &Senses,
        scene: &impl GuardScene,
    ) -> Option<SearchGoal> {
        let Self { map, goal, time, searcher } = self;
        if shared.clock.is_due(1) {
            let unseen = clear_cells_in_view(map, shared.clock.thinks, scene);
            if goal.is_some() {
                glance(shared, senses.feet, unseen, scene);
            }
            goal.take_if(|goal| *time > SEARCH.commit_time && map.is_cleared(goal.place));
            if goal.is_none() && scene.take_query_budget() {
                *goal = scene.position_query(|query| map.pick(searcher, query)).flatten();
                *time = 0.0;
                if goal.is_none() {
                    look_about(shared, senses.feet, scene);
                }
            }
        }
        let result =
            shared.commands.go_to(senses, (*goal)?.place, searcher.speed, senses.loose_reach());
        goal.take_if(|_| result != MoveResult::Underway)
            .inspect(|&goal| map.cross_off(goal, senses.scale))
    }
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
pub(super) fn look_about(shared: &mut SharedState, feet: Vec3, scene: &impl GuardScene) {
    shared.commands.stand();
    if shared.commands.look_hold <= 0.0 {
        let angle = (shared.random.draw() - 0.5) * SEARCH.idle_turn_range;
        shared.commands.face(feet, Quat::from_rotation_y(angle) * scene.facing());
        shared.commands.look_hold = 2.0 * SEARCH.glance_time;
    }
}
