//! The guard walks its route, or else roams or keeps its post.

use super::mode::{GuardMode, Mode, Namer, Staged, Transition};
use crate::behaviour::guard::commands::{MoveCommand, MoveResult};
use crate::behaviour::guard::route::Waypoint;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::sweep::{Sweep, searcher_of};
use crate::behaviour::guard::tick::{GuardEvent, GuardScene, GuardTick};
use crate::behaviour::guard::tuning::PATROL;
use crate::behaviour::occupancy_map::{OccupancyMap, SearchGoal, Searcher};
use glam::{Quat, Vec3};
use std::f32::consts::TAU;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum PatrolStage {
    /// The guard walks to its waypoint.
    #[default]
    Walk,
    /// The guard waits at its waypoint, and looks around.
    Wait,
    /// The guard could not get to its waypoint, and stands for a moment before it skips it.
    Blocked,
    /// The guard walks to what it has not seen for longest.
    Roam,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Patrol {
    pub stage: Staged<PatrolStage>,
    pub post: PostKeeping,
    /// The place that a roaming guard is going to.
    pub goal: Option<SearchGoal>,
}

/// How a guard without a route is getting on. A loaded guard works this out afresh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum PostKeeping {
    #[default]
    Standing,
    Returning,
    /// The guard's last walk back has ended short of its post.
    HeldUp,
}

impl GuardMode for Patrol {
    fn mode(&self) -> Mode {
        Mode::Patrol
    }

    fn enter(&self, shared: &mut SharedState) {
        shared.route.is_away = false;
        shared.stimulus.take_if(|stimulus| !stimulus.is_new);
    }

    fn update(
        &mut self,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        let Some((index, waypoint)) = shared.route.current(tick.scene) else {
            if tick.settings.roam_radius > 0.0 {
                self.roam(shared, tick);
            } else {
                self.keep_post(shared, tick);
            }
            return None;
        };
        self.post = PostKeeping::Standing;
        match self.stage.current {
            PatrolStage::Roam => self.restart(),
            PatrolStage::Walk => self.walk(index, &waypoint, shared, tick),
            PatrolStage::Wait => self.wait(&waypoint, shared, tick),
            PatrolStage::Blocked if self.stage.time < PATROL.blocked_time => {
                shared.commands.stand()
            }
            PatrolStage::Blocked => self.set_out(shared, tick.scene),
        }
        None
    }

    fn describe(&self, shared: &SharedState, _: Namer) -> String {
        let number = shared.route.waypoint + 1;
        match self.stage.current {
            PatrolStage::Roam => "It roams".to_owned(),
            PatrolStage::Wait => format!("It waits at waypoint {number}"),
            PatrolStage::Blocked => format!("It cannot get to waypoint {number}, and will skip it"),
            PatrolStage::Walk if self.post == PostKeeping::Returning => {
                "It walks back to its post".to_owned()
            }
            PatrolStage::Walk if self.post == PostKeeping::HeldUp => {
                "It cannot get to its post, and will try again".to_owned()
            }
            PatrolStage::Walk if shared.commands.movement == MoveCommand::Stand => {
                "It keeps its post".to_owned()
            }
            PatrolStage::Walk => format!("It walks to waypoint {number}"),
        }
    }

    fn pass_time(&mut self, delta: f32) {
        self.stage.time += delta;
    }

    fn restart(&mut self) {
        self.stage.begin(PatrolStage::Walk);
        self.goal = None;
    }

    fn forget_place(&mut self) {
        self.goal = None;
    }

    fn shift(&mut self, by: Vec3) {
        if let Some(goal) = &mut self.goal {
            goal.place += by;
        }
    }

    fn is_meant_to_stand(&self, shared: &SharedState) -> bool {
        shared.commands.movement == MoveCommand::Stand && self.stage.current != PatrolStage::Blocked
    }
}

impl Patrol {
    fn roam(&mut self, shared: &mut SharedState, tick: &GuardTick<impl GuardScene>) {
        if self.stage.current != PatrolStage::Roam {
            self.stage.begin(PatrolStage::Roam);
            shared.commands.stand();
        }
        let radius = tick.settings.roam_radius;
        let post = tick.scene.post().unwrap_or(tick.senses.feet);
        // The territory is taken out, so that the sweep can borrow it beside the rest.
        let mut territory = shared.territory.take();
        let is_outdated = territory.as_ref().is_none_or(|territory| {
            territory.territory_age() > PATROL.territory_time
                || territory.origin.distance(post) > PATROL.post_radius * tick.senses.scale
                || territory.cells.is_empty()
        });
        if is_outdated && shared.clock.is_due(3) && tick.scene.take_query_budget() {
            let old = territory.as_deref_mut();
            let laid = tick
                .scene
                .position_query(|query| OccupancyMap::lay_territory(post, radius, old, query));
            territory = laid.flatten().map(Box::new).or(territory);
        }
        if let Some(map) = territory.as_deref_mut() {
            let searcher = Searcher {
                roam_radius: Some(radius),
                ..searcher_of(tick, tick.settings.walk_speed)
            };
            let sweep = Sweep { map, goal: &mut self.goal, time: &mut self.stage.time, searcher };
            sweep.update(shared, &tick.senses, tick.scene);
        }
        shared.territory = territory;
    }

    /// Stands at the post, and walks back to it after a shove, a hold-up or a change of home.
    fn keep_post(&mut self, shared: &mut SharedState, tick: &GuardTick<impl GuardScene>) {
        let feet = tick.senses.feet;
        let post = tick.scene.post().unwrap_or(feet);
        // Height does not count, because the post of a guard that hangs on a wall is the floor under it.
        let is_away =
            tick.senses.level(post - feet).length() > PATROL.post_slack * tick.senses.scale;
        if self.stage.current != PatrolStage::Walk {
            self.restart();
        }
        let is_resting = self.post == PostKeeping::HeldUp && self.stage.time < PATROL.retry_time;
        if self.post == PostKeeping::Returning || is_away && !is_resting {
            self.post = PostKeeping::Returning;
            shared.commands.look_at = None;
            let speed = tick.settings.walk_speed;
            if shared.commands.go_to(&tick.senses, post, speed, tick.senses.close_reach())
                == MoveResult::Underway
            {
                return;
            }
            self.restart();
        }
        self.post = if is_away { PostKeeping::HeldUp } else { PostKeeping::Standing };
        shared.commands.stand();
        let facing = shared.route.post_facing.filter(|_| self.stage.time < PATROL.turn_time);
        shared.commands.face(feet, facing.unwrap_or_default());
    }

    fn walk(
        &mut self,
        index: usize,
        waypoint: &Waypoint,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) {
        shared.commands.look_at = None;
        match walk_to(waypoint, shared, tick) {
            MoveResult::Underway => {}
            MoveResult::Failed => self.stage.begin(PatrolStage::Blocked),
            MoveResult::Arrived => {
                tick.events.push(GuardEvent::WaypointReached(index));
                if is_stop(waypoint, tick.scene) {
                    self.stage.begin(PatrolStage::Wait);
                    return;
                }
                // The next leg starts in this tick, so that the guard does not halt at a waypoint that it only passes.
                self.set_out(shared, tick.scene);
                if let Some((_, next)) = shared.route.current(tick.scene) {
                    walk_to(&next, shared, tick);
                }
            }
        }
    }

    fn wait(
        &mut self,
        waypoint: &Waypoint,
        shared: &mut SharedState,
        tick: &GuardTick<impl GuardScene>,
    ) {
        let feet = tick.senses.feet;
        let turn = Quat::from_rotation_y(sweep_angle(waypoint, self.stage.time));
        shared.commands.stand();
        shared.commands.face(feet, turn * waypoint.facing);
        let is_at_post = has_one_waypoint(tick.scene)
            && tick.senses.distance_to(waypoint.place) < PATROL.post_radius * tick.senses.scale;
        if self.stage.time >= waypoint.wait_time && !is_at_post {
            self.set_out(shared, tick.scene);
        }
    }

    fn set_out(&mut self, shared: &mut SharedState, scene: &impl GuardScene) {
        shared.route.advance(scene, &mut shared.random);
        self.stage.begin(PatrolStage::Walk);
    }
}

fn has_one_waypoint(scene: &impl GuardScene) -> bool {
    let (_, count) = scene.route();
    count == 1
}

/// Whether the guard is to stand at a waypoint, and not only pass it.
fn is_stop(waypoint: &Waypoint, scene: &impl GuardScene) -> bool {
    waypoint.wait_time > 0.0 || has_one_waypoint(scene)
}

fn walk_to(
    waypoint: &Waypoint,
    shared: &mut SharedState,
    tick: &GuardTick<impl GuardScene>,
) -> MoveResult {
    let senses = &tick.senses;
    // Someone may be standing on the waypoint.
    let within = if senses.is_held_up { senses.loose_reach() } else { senses.close_reach() };
    if is_stop(waypoint, tick.scene) {
        shared.commands.go_to(senses, waypoint.place, tick.settings.walk_speed, within)
    } else {
        shared.commands.go_through(senses, waypoint.place, tick.settings.walk_speed, within)
    }
}

/// The angle from the waypoint's facing, `time` seconds into the wait. A whole number of looks to both
/// sides fits into the wait, so the guard ends facing as it began.
fn sweep_angle(waypoint: &Waypoint, time: f32) -> f32 {
    let amplitude = waypoint.look_around / 2.0;
    let wait = waypoint.wait_time;
    let natural = (TAU * amplitude / PATROL.sweep_speed).max(PATROL.min_sweep_period);
    let period = if wait > 0.0 { wait / (wait / natural).floor().max(1.0) } else { natural };
    amplitude * (TAU * time / period).sin()
}
