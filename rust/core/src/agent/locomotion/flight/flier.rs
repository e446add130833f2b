//! One flier: how it wishes to move, and how it is getting on.

use super::doors::DoorWatch;
use super::flock::{Flock, Member};
use super::following::follow;
use super::input::{FlightInput, FlightSite};
use super::queueing::Queueing;
use super::replanning::Replanner;
use super::sliding::WallSense;
use super::steering::limit;
use super::tuning::FLIGHT;
use crate::agent::movement::{
    AgentEvent, AgentStatus, Gait, Gap, MoveRequest, Posture, RepathReason,
};
use crate::base::{NodeId, View, on_plane};
use crate::collision::CollisionCache;
use crate::nav::air::AirWorld;
use crate::nav::query::{Path, PathStatus};
use glam::Vec3;

#[derive(Default)]
pub struct Flier {
    planner: Replanner,
    /// Seconds until the next review of the route.
    until_review: f32,
    /// Where the flier last made progress, and the seconds since.
    progress_at: Vec3,
    stuck_for: f32,
    /// Seconds for which the flier has been much slower than it wishes.
    held_for: f32,
    status: AgentStatus,
    doors: DoorWatch,
    queueing: Queueing,
    walls: WallSense,
    /// What the flier has handed in to its flock in this tick.
    member: Member,
    gait: Gait,
    posture: Posture,
    /// The unit direction of the last motion.
    heading: Vec3,
    /// The direction in which the flier backs out of a jam, and the seconds for which it still does.
    retreat: (Vec3, f32),
    /// A shove, and the seconds until it has died away.
    shove: (Vec3, f32),
    /// Metres over the ground at the last review. It is measured only for a guard, and for a landing.
    altitude: Option<f32>,
    has_landed: bool,
    is_behind_crowd: bool,
    delta: f32,
}

impl Flier {
    /// Says how the flier wishes to move in this tick.
    pub fn step(
        &mut self,
        input: &FlightInput,
        site: &mut FlightSite,
        events: &mut Vec<AgentEvent>,
    ) -> Member {
        let FlightInput { position, radius, delta, .. } = *input;
        site.world.attend_to(position);

        self.until_review -= delta;
        let is_due = self.until_review <= 0.0;
        if is_due {
            // The node's number keeps the reviews of a swarm out of step.
            self.until_review = FLIGHT.review_time * (0.75 + (input.node.0 % 17) as f32 / 32.0);
        }
        if is_due && (input.posture.is_guarded || input.lands) {
            let query = site.query();
            self.altitude = query.locate(position, 0.0).and_then(|here| query.altitude(here));
        }
        let wish = match input.request {
            _ if input.lands && self.altitude.is_some() => {
                self.descend(input, site.world.map.settings.view)
            }
            Some(request) if site.world.is_ready() => {
                self.pursue(&request, input, site, is_due, events)
            }
            request => {
                self.forget_route();
                self.status =
                    if request.is_some() { AgentStatus::Waiting } else { AgentStatus::Idle };
                self.rise_when_idle(input, site)
            }
        };
        let wish = self.wait_if_need_be(wish, input, site, events);
        self.retreat.1 = (self.retreat.1 - delta).max(0.0);
        let wish = if self.retreat.1 > 0.0 { self.retreat.0 * input.speed / 2.0 } else { wish };
        let moved = (position - self.member.position) / delta;
        let is_slow = moved.dot(wish) < FLIGHT.held_share * wish.length_squared();
        self.held_for = if is_slow {
            self.held_for + delta
        } else {
            (self.held_for - 2.0 * delta).clamp(0.0, 1.0)
        };
        self.heading = input
            .facing
            .filter(|_| self.member.velocity == Vec3::ZERO)
            .map_or(self.heading, on_plane);
        self.gait = input.gait;
        self.posture = input.posture;
        self.delta = delta;
        let end = input.request.and_then(|request| self.planner.route.end_for(request.goal));
        self.member = Member {
            node: None,
            target: input.request.and_then(|request| request.target),
            position,
            radius,
            velocity: self.member.velocity,
            wish,
            max_speed: input.speed,
            way: end.map_or(Vec3::ZERO, |end| end - position),
            priority: input.settings.avoidance_priority,
            held_for: self.held_for,
            retreat_left: self.retreat.1,
            is_at_wall: self.walls.is_touching(),
        };
        self.member
    }

    /// The velocity of this tick, once the flock has steered. `index` is the flier's number in that.
    pub fn settle(
        &mut self,
        flock: &Flock,
        index: usize,
        level: (&AirWorld, &CollisionCache),
    ) -> Vec3 {
        let Member { position, radius, velocity: last, .. } = self.member;
        let steer = flock.steer_of(index);
        let in_plane = |vector: Vec3| {
            if level.0.map.settings.view.is_2d() { vector.with_y(0.0) } else { vector }
        };
        let mut wanted =
            limit(self.gait, last, &mut self.heading, in_plane(steer.velocity), self.delta);
        wanted = self.posture.allowed_part_of(wanted);
        if steer.is_behind_rester {
            self.queueing.note_rester_ahead();
        }
        self.retreat = steer.retreat.unwrap_or(self.retreat);
        let shove = self.shove_velocity();
        if shove != Vec3::ZERO {
            wanted = shove + wanted.clamp_length_max((wanted.length() - shove.length()).max(0.0));
            self.shove.1 -= self.delta;
        }
        let velocity = in_plane(self.walls.slide(
            (position, radius),
            wanted,
            &steer.contacts,
            level,
            self.delta,
        ));
        self.member.velocity = if shove == Vec3::ZERO { velocity } else { Vec3::ZERO };
        velocity
    }

    fn shove_velocity(&self) -> Vec3 {
        self.shove.0 * (self.shove.1 / FLIGHT.shove_time).max(0.0)
    }

    pub fn add_shove(&mut self, velocity: Vec3) {
        self.shove = (self.shove_velocity() + velocity, FLIGHT.shove_time);
    }

    pub fn forget_route(&mut self) {
        self.planner.forget();
        self.is_behind_crowd = false;
    }

    /// The velocity up to the `hover_height` of a flier without a goal. A guard's own modes choose its height.
    fn rise_when_idle(&self, input: &FlightInput, site: &FlightSite) -> Vec3 {
        let height = input.settings.hover_height;
        if height <= 0.0
            || input.request.is_some()
            || input.posture.is_guarded
            || !site.world.is_ready()
        {
            return Vec3::ZERO;
        }
        let query = site.query();
        let Some(here) = query.locate(input.position, 0.0) else { return Vec3::ZERO };
        let rise = query.at_least_at(here, height) - here;
        if rise.length() < input.radius / 2.0 {
            return Vec3::ZERO;
        }
        (rise / FLIGHT.rise_time).clamp_length_max(input.speed)
    }

    fn descend(&mut self, input: &FlightInput, view: View) -> Vec3 {
        self.forget_route();
        self.status = AgentStatus::Moving;
        let is_low =
            self.altitude.is_some_and(|altitude| altitude < FLIGHT.landed_height * input.radius);
        // The last altitude is a little out of date, so the walls have the last word.
        self.has_landed = self.held_for > if is_low { 2.0 * input.delta } else { 1.0 };
        -view.up() * input.speed.max(input.radius)
    }

    /// Keeps the route up, and returns the velocity along it.
    fn pursue(
        &mut self,
        request: &MoveRequest,
        input: &FlightInput,
        site: &mut FlightSite,
        is_due: bool,
        events: &mut Vec<AgentEvent>,
    ) -> Vec3 {
        if self.planner.take(request) {
            self.status = AgentStatus::Waiting;
            self.stuck_for = 0.0;
        }
        if let Some(reason) = self.planner.step(request, input, site, is_due) {
            if self.planner.route.status == PathStatus::Unreachable {
                if self.status != AgentStatus::Unreachable {
                    events.push(AgentEvent::Unreachable);
                }
                self.status = AgentStatus::Unreachable;
            } else if self.status != AgentStatus::Blocked {
                self.status = AgentStatus::Moving;
            }
            events.push(AgentEvent::PathChanged(reason));
        }
        let wish = follow(&mut self.planner.route, request, input, site.world.map.settings.view);
        let is_crowded_out =
            self.queueing.step((input.position, input.radius), request.goal, input.delta);
        self.is_behind_crowd = is_crowded_out && !request.has_arrived;
        let wish = if self.is_behind_crowd { Vec3::ZERO } else { wish };
        self.watch_progress(wish, input, events);
        wish
    }

    /// Slows a wish for a door that has yet to open, and stops it behind a crowd at the goal.
    fn wait_if_need_be(
        &mut self,
        wish: Vec3,
        input: &FlightInput,
        site: &mut FlightSite,
        events: &mut Vec<AgentEvent>,
    ) -> Vec3 {
        let room = self.doors.step(
            self.planner.door_ahead,
            (input.position, input.radius),
            (site.nav, site.doors),
            events,
        );
        let is_waiting = self.is_behind_crowd || room.is_some() && self.doors.door().is_some();
        self.status = match self.status {
            AgentStatus::Moving if is_waiting => AgentStatus::Queued,
            AgentStatus::Queued if !is_waiting => AgentStatus::Moving,
            status => status,
        };
        let most =
            |room: f32| input.gait.braking_speed(room, 0.0, input.delta).min(room / input.delta);
        room.map_or(wish, |room| wish.clamp_length_max(most(room)))
    }

    fn watch_progress(&mut self, wish: Vec3, input: &FlightInput, events: &mut Vec<AgentEvent>) {
        // A slow flier is not stuck, so the distance is at most what a third of its speed gives.
        let stuck_time = input.settings.planning.stuck_time;
        let progress = (FLIGHT.progress * input.radius).min(input.speed * stuck_time / 3.0);
        if wish == Vec3::ZERO || input.position.distance(self.progress_at) > progress {
            self.progress_at = input.position;
            self.stuck_for = 0.0;
            if self.status == AgentStatus::Blocked {
                self.status = AgentStatus::Moving;
            }
            return;
        }
        let before = (self.stuck_for / stuck_time).floor();
        self.stuck_for += input.delta;
        let now = (self.stuck_for / stuck_time).floor();
        if now > before {
            self.planner.ask_for_plan(RepathReason::Stuck);
        }
        if now >= FLIGHT.blocked_after
            && matches!(self.status, AgentStatus::Moving | AgentStatus::Queued)
        {
            self.status = AgentStatus::Blocked;
            events.push(AgentEvent::Blocked);
        }
    }

    /// What is left between a position and the goal. An arrival measures over the ground, so each gap is laid flat.
    pub fn gap_to(&self, goal: Vec3, position: Vec3) -> Gap {
        let laid_flat = |gap: Vec3| gap.with_y(0.0).normalize_or(Vec3::X) * gap.length();
        let is_in_sight = self.planner.route.status == PathStatus::Complete
            && self.planner.route.is_straight_from(position);
        Gap {
            straight: laid_flat(goal - position),
            walkable: self
                .planner
                .route
                .end_for(goal)
                .filter(|_| is_in_sight)
                .map(|end| laid_flat(end - position)),
            is_waiting: self.status == AgentStatus::Waiting,
        }
    }

    pub fn status(&self) -> AgentStatus {
        self.status
    }

    pub fn is_held_up(&self) -> bool {
        self.held_for > 1.0
    }

    pub fn has_landed(&self) -> bool {
        self.has_landed
    }

    pub fn altitude(&self) -> Option<f32> {
        self.altitude
    }

    pub fn door(&self) -> Option<NodeId> {
        self.doors.door()
    }

    pub fn next_corner(&self) -> Option<Vec3> {
        self.planner.route.next_corner()
    }

    pub fn remaining_distance(&self) -> Option<f32> {
        self.planner.route.length_from(self.member.position)
    }

    pub fn path(&self) -> Option<Path> {
        self.planner.route.to_path(self.member.position)
    }
}
