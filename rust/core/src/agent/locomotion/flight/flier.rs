//! One flier: when it plans, how it wishes to move, and how it is getting on.

use super::doors::DoorWatch;
use super::flock::{Flock, Member};
use super::route::Route;
use super::sliding::WallSense;
use super::steering::{corner_speed, limit};
use super::tuning::FLIGHT;
use crate::agent::movement::{
    AgentEvent, AgentSettings, AgentStatus, Gait, Gap, MoveRequest, RepathReason, RequestId,
};
use crate::base::{NodeId, View, on_plane};
use crate::collision::CollisionCache;
use crate::nav::air::{AirCosts, AirPathRequest, AirQuery, AirWorld};
use crate::nav::query::{Path, PathStatus};
use crate::nav::world::NavWorld;
use crate::traffic::Doors;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// One flier in one tick. Lengths are metres.
pub struct FlightInput<'a> {
    pub node: NodeId,
    /// The middle of the body.
    pub position: Vec3,
    pub radius: f32,
    pub request: Option<MoveRequest>,
    pub speed: f32,
    pub gait: Gait,
    /// The way that the body faces, if it has to fly the way that it faces.
    pub facing: Option<Vec2>,
    pub settings: &'a AgentSettings,
    /// The flier is a guard's. Those are sent to places on the ground, and fly over them.
    pub is_guard: bool,
    pub home: Option<Vec3>,
    /// A unit direction in which the flier does not go.
    pub barred_direction: Option<Vec3>,
    /// The flier is to sink to the ground, as soon as it is over any.
    pub lands: bool,
    pub delta: f32,
}

/// The world that a flier is in.
pub struct FlightSite<'a> {
    pub world: &'a mut AirWorld,
    pub walls: &'a CollisionCache,
    pub costs: AirCosts<'a>,
    pub nav: &'a NavWorld,
    pub doors: &'a mut Doors,
}

impl FlightSite<'_> {
    fn query(&self) -> AirQuery<'_> {
        AirQuery { map: &self.world.map, walls: self.walls, costs: self.costs }
    }
}

#[derive(Default)]
pub struct Flier {
    route: Route,
    /// The request that the route is for, and the map's revision that it was last checked against.
    request: Option<RequestId>,
    revision: u32,
    /// Why a plan is needed, and for how many ticks the flier has waited for its turn to make it.
    wanted_plan: Option<RepathReason>,
    ticks_waited: u32,
    /// Seconds since the last plan, and until the next review of the route.
    since_plan: f32,
    until_review: f32,
    /// Where the flier last made progress, and the seconds since.
    progress_at: Vec3,
    stuck_for: f32,
    /// Seconds for which the flier has been much slower than it wishes.
    held_for: f32,
    status: AgentStatus,
    doors: DoorWatch,
    walls: WallSense,
    /// What the flier has handed in to its flock in this tick.
    member: Member,
    gait: Gait,
    barred_direction: Vec3,
    /// The unit direction of the last motion.
    heading: Vec3,
    /// The direction in which the flier backs out of a jam, and the seconds for which it still does.
    retreat: (Vec3, f32),
    /// A shove, and the seconds until it has died away.
    shove: (Vec3, f32),
    /// Metres over the ground at the last review. It is measured only for a guard, and for a landing.
    altitude: Option<f32>,
    has_landed: bool,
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
        self.since_plan += delta;
        self.until_review -= delta;
        let is_due = self.until_review <= 0.0;
        if is_due {
            // The node's number keeps the reviews of a swarm out of step.
            self.until_review = FLIGHT.review_time * (0.75 + (input.node.0 % 17) as f32 / 32.0);
        }
        if is_due && (input.is_guard || input.lands) {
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
                Vec3::ZERO
            }
        };
        let wish = self.wait_for_door(wish, input, site, events);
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
        self.barred_direction = input.barred_direction.unwrap_or_default();
        self.delta = delta;
        let end = input.request.and_then(|request| self.route.end_for(request.goal));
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
        wanted -= self.barred_direction * wanted.dot(self.barred_direction).max(0.0);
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
        if self.request.take().is_some() {
            self.route = Route::default();
            self.wanted_plan = None;
            self.doors.ahead = None;
        }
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
        if self.request != Some(request.id()) {
            self.forget_route();
            self.request = Some(request.id());
            self.wanted_plan = Some(RepathReason::NewTarget);
            self.status = AgentStatus::Waiting;
            self.stuck_for = 0.0;
        } else if is_due && self.status != AgentStatus::Waiting {
            self.wanted_plan = self.review(request, input, site).err().or(self.wanted_plan);
        }
        let pause = FLIGHT.replan_time[usize::from(self.route.status != PathStatus::Complete)];
        if let Some(reason) = self
            .wanted_plan
            .filter(|&reason| reason == RepathReason::NewTarget || self.since_plan >= pause)
        {
            if site.world.grants_plan(self.ticks_waited) {
                self.plan(request, input, site, events);
                events.push(AgentEvent::PathChanged(reason));
            } else {
                self.ticks_waited += 1;
            }
        }
        let wish = self.follow(request, input, site.world.map.settings.view);
        self.watch_progress(wish, input, events);
        wish
    }

    /// The point that a flight to a goal is to end at.
    fn aim_for(request: &MoveRequest, input: &FlightInput, query: AirQuery) -> Option<Vec3> {
        let end = query.locate(request.goal, input.settings.planning.snap_distance)?;
        let is_on_ground = input.is_guard && request.target.is_none() && end != request.goal;
        Some(if is_on_ground {
            query.at_height(end, query.cruise_height(input.settings.hover_height, input.home))
        } else {
            end
        })
    }

    fn plan(
        &mut self,
        request: &MoveRequest,
        input: &FlightInput,
        site: &mut FlightSite,
        events: &mut Vec<AgentEvent>,
    ) {
        let AirWorld { map, planner, revision, .. } = site.world;
        let query = AirQuery { map, walls: site.walls, costs: site.costs };
        let hover_height = input.settings.hover_height;
        let to = Self::aim_for(request, input, query).unwrap_or(request.goal);
        let snap_distance = input.settings.planning.snap_distance;
        let path = planner.find_path(
            query,
            AirPathRequest { from: input.position, to, snap_distance, hover_height },
        );
        let here = path.points.first().copied();
        self.route = Route::new(path, request.goal, hover_height > 0.0);
        let door = here.and_then(|here| self.route.look_ahead(query, here, Self::near(input)).ok());
        self.doors.ahead = door.flatten();
        self.revision = *revision;
        self.wanted_plan = None;
        self.ticks_waited = 0;
        self.since_plan = 0.0;
        if self.route.status == PathStatus::Unreachable {
            if self.status != AgentStatus::Unreachable {
                events.push(AgentEvent::Unreachable);
            }
            self.status = AgentStatus::Unreachable;
        } else if self.status != AgentStatus::Blocked {
            self.status = AgentStatus::Moving;
        }
    }

    /// The distance within which the flier will be at a corner before its next review, or has to brake for a door.
    fn near(input: &FlightInput) -> f32 {
        4.0 * input.radius + 3.0 * FLIGHT.review_time * input.speed
    }

    /// Fits the route to where the flier and its goal are now, or tells why it has to be planned again.
    fn review(
        &mut self,
        request: &MoveRequest,
        input: &FlightInput,
        site: &FlightSite,
    ) -> Result<(), RepathReason> {
        let query = site.query();
        let has_map_changed =
            std::mem::replace(&mut self.revision, site.world.revision) != self.revision;
        let is_outdated = has_map_changed
            && (self.route.status != PathStatus::Complete || !self.route.is_intact(query));
        let mut verdict = if is_outdated { Err(RepathReason::MeshChanged) } else { Ok(()) };
        let Some(here) = query.locate(input.position, f32::MAX) else { return verdict };
        if self.route.has_goal_moved(request.goal) {
            let end = Self::aim_for(request, input, query).ok_or(RepathReason::TargetMoved);
            verdict = verdict
                .and(end.and_then(|end| self.route.follow_goal(query, here, request.goal, end)));
        }
        let near = Self::near(input);
        if self.route.status == PathStatus::Partial
            && self.route.length_from(here).is_none_or(|left| left < near)
        {
            verdict = Err(RepathReason::SearchLimit);
        }
        match self.route.look_ahead(query, here, near) {
            Ok(door) => self.doors.ahead = door,
            Err(reason) => {
                verdict = verdict.and(Err(if has_map_changed {
                    RepathReason::MeshChanged
                } else {
                    reason
                }))
            }
        }
        verdict
    }

    /// The velocity along the route.
    fn follow(&mut self, request: &MoveRequest, input: &FlightInput, view: View) -> Vec3 {
        let FlightInput { position, radius, gait, delta, .. } = *input;
        let passing = (FLIGHT.passing_distance * radius).max(input.speed * delta);
        if self.route.next_corner().is_some_and(|corner| corner.distance(position) < passing) {
            self.route.pass_corner();
        }
        let Some((next, end)) = self.route.next_corner().zip(self.route.end_for(request.goal))
        else {
            return Vec3::ZERO;
        };
        if request.has_arrived {
            return Vec3::ZERO;
        }
        let later = self.route.later_corner();
        let (direction, distance) =
            (if later.is_some() { next } else { end } - position).normalize_and_length();
        let stop_distance = request.approach.stop_distance.max(0.0);
        let way_left = match self.route.length_from(position) {
            Some(length) if !self.route.is_straight_from(position) => length,
            _ => position.distance(end) - stop_distance,
        };
        if way_left <= 0.0 || distance == 0.0 {
            return Vec3::ZERO;
        }
        // The step goes a hair past the stop distance, so that rounding does not leave the flier outside that.
        let mut speed = input.speed.min((way_left + 1e-3 * stop_distance) / delta);
        if !request.is_passing {
            speed = speed.min(gait.braking_speed(way_left, 0.0, delta));
        }
        if later.is_some() && gait != Gait::default() {
            let later = self.route.point_beyond_corner(FLIGHT.turn_length * radius);
            let turn = direction.angle_between((later - next).normalize_or(direction));
            let at_corner = corner_speed(gait, turn, FLIGHT.swing * radius);
            // A flier that can stop at once slows only at the corner.
            let on_approach = if gait.acceleration <= 0.0 && distance < FLIGHT.swing * radius {
                at_corner
            } else {
                gait.braking_speed(distance, at_corner.min(speed), delta)
            };
            speed = speed.min(on_approach.max(FLIGHT.creep_share * input.speed));
        }
        let is_flanking = later.is_none() && request.approach.lean != 0.0 && view != View::Side;
        let aside = if is_flanking {
            on_plane(direction.xz().perp()) * request.approach.lean
        } else {
            Vec3::ZERO
        };
        (direction + aside).normalize_or_zero() * speed
    }

    fn wait_for_door(
        &mut self,
        wish: Vec3,
        input: &FlightInput,
        site: &mut FlightSite,
        events: &mut Vec<AgentEvent>,
    ) -> Vec3 {
        let room = self.doors.step((input.position, input.radius), (site.nav, site.doors), events);
        let is_waiting = room.is_some() && self.doors.door().is_some();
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
            self.wanted_plan.get_or_insert(RepathReason::Stuck);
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
        let is_in_sight =
            self.route.status == PathStatus::Complete && self.route.is_straight_from(position);
        Gap {
            straight: laid_flat(goal - position),
            walkable: self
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
        self.route.next_corner()
    }

    pub fn remaining_distance(&self) -> Option<f32> {
        self.route.length_from(self.member.position)
    }

    pub fn path(&self) -> Option<Path> {
        self.route.to_path(self.member.position)
    }
}
