//! Takes a follower along the ground to its next link or its goal.

use super::crossing::SideCrossing;
use super::follower::Follower;
use super::motion::{SideMotion, SideMoveRequest, Situation};
use super::slopes::{follow_slope, top_speed_on_slopes};
use super::standing::{IN_PLACE, free_place};
use crate::agent::movement::{AgentEvent, AgentStatus};
use crate::base::{NodeId, tuning};
use crate::nav::side::{Route, SideLeg, SideMap, Span, Spot, Traversal};
use crate::traffic::Traffic;
use glam::Vec2;

/// Pixels within which an agent without a stop distance is on its goal.
const ON_THE_SPOT: f32 = 0.5;

tuning! {
    /// How a follower walks to its next link.
    WALKING: WalkingSettings {
        /// How many walking legs ahead an agent aims. Fewer makes it brake at the joints of short
        /// floors.
        lookahead_legs: usize = 8,
        /// Pixels inside a take-off at which an agent aims. At 0 it could stop just outside.
        takeoff_inset: f32 = 1.5,
        /// Agent widths before a link at which an agent checks whether it has to wait. Less leaves no
        /// room to queue.
        wait_widths: f32 = 2.0,
        /// Seconds of walking that are added to that distance, so that a fast agent can stop in time.
        wait_time: f32 = 0.2,
        /// Pixels that an agent walks onto the next floor before it may turn round. At 0 it would never
        /// count as being on it.
        joint_overstep: f32 = 0.6,
        /// Pixels by which a stride has to reach over a step. The body is lifted as far above the step, or it could slip back.
        step_overlap: f32 = 0.15,
        /// The share of the stop distance at which an agent stops. At 1 rounding could leave it short of
        /// arriving.
        stop_share: f32 = 0.99,
    }
}

/// Where an agent walks to next, and what it does there.
struct Approach<'a> {
    aim: f32,
    /// The X at which it has to wait for a door, a platform or its turn.
    wait: Option<f32>,
    /// The take-off of its next link, if that starts from the floor that it is on.
    start: Option<Span>,
    /// The leg that it runs up to, if its body has inertia.
    run_up_to: Option<&'a SideLeg>,
}

/// The pixels of walking to its goal, if nothing else lies between.
fn walk_left(route: &Route, x: f32) -> Option<f32> {
    let is_plain = route.legs.len() <= WALKING.lookahead_legs
        && route.legs.iter().all(|leg| leg.link.is_walk());
    let corners = route.legs.iter().map(|leg| leg.link.takeoff.low).chain([route.end.point.x]);
    is_plain.then(|| corners.fold((x, 0.0), |(at, sum), next| (next, sum + (next - at).abs())).1)
}

/// How far a body at `x` has to be lifted, if a `stride` takes it up the step that a leg leads over.
fn step_lift(map: &SideMap, leg: &SideLeg, x: f32, stride: f32) -> f32 {
    let Traversal::Walk(way) = leg.link.way else { return 0.0 };
    let rise = map
        .floor(leg.from)
        .zip(map.floor(leg.link.to))
        .map_or(0.0, |(from, to)| from.rise_to(to, &leg.link));
    let meets_step =
        stride * way > 0.0 && (x + stride - leg.link.takeoff.low) * way > WALKING.step_overlap;
    if meets_step && rise > 0.0 { rise + WALKING.step_overlap } else { 0.0 }
}

impl Follower {
    /// Where a leg is started from. After a miss, that is as near to its landing as can be, and
    /// after each further one somewhere else again.
    fn takeoff_of(&self, SideLeg { from, link }: &SideLeg) -> Span {
        let span = link.takeoff;
        let toward = link.landing.middle() - link.takeoff.middle();
        match self.misses.count(*from, link) {
            0 => span,
            count => {
                let back = span.width() * ((count - 1) as f32 * 0.618).fract();
                Span::at(span.end(toward) - back.copysign(toward))
            }
        }
    }

    /// Follows the walks with which a route begins, up to its first other link or to where the agent has to wait.
    fn look_ahead<'a>(
        &mut self,
        map: &SideMap,
        traffic: &mut Traffic,
        now: &Situation,
        route: &'a Route,
        x: f32,
        is_aboard: bool,
    ) -> Approach<'a> {
        let mut aim = route.end.point.x;
        let mut wait = None;
        let mut start = None;
        let mut run_up_to = None;
        let mut passed: Option<(f32, f32)> = None;
        for (index, leg) in route.legs.iter().enumerate() {
            let takeoff = self.takeoff_of(leg);
            aim = takeoff.inset(WALKING.takeoff_inset).nearest(x);
            let reach = WALKING.wait_widths * map.parameters.size.x + now.speed * WALKING.wait_time;
            if (aim - x).abs() < reach || index == 0 && is_aboard {
                wait = self.wait_before(map, traffic, now, leg, aim, x);
            }
            match leg.link.way {
                _ if wait.is_some() => break,
                Traversal::Walk(way)
                    if index < WALKING.lookahead_legs
                        && passed.is_none_or(|(last, _)| last == way) =>
                {
                    passed = Some((way, aim));
                    aim = route.end.point.x;
                }
                Traversal::Walk(_) => break,
                _ => {
                    start = (index == 0).then_some(takeoff);
                    run_up_to = Some(leg);
                    break;
                }
            }
        }
        // The agent has to get onto the next floor, even if it turns round there.
        if let Some((way, joint)) = passed.filter(|_| wait.is_none()) {
            aim = joint + way * ((aim - joint) * way).max(WALKING.joint_overstep);
        }
        Approach { aim, wait, start, run_up_to }
    }

    pub(super) fn walk(
        &mut self,
        map: &SideMap,
        traffic: &mut Traffic,
        now: &Situation,
        request: &SideMoveRequest,
        spot: Spot,
        motion: &mut SideMotion,
    ) {
        let Some(mut route) = self.route.take() else { return };
        let last_leg = route.is_complete.then(|| map.leg_to_rung(route.end, request)).flatten();
        let planned = route.legs.len();
        route.legs.extend(last_leg);
        self.commitment_time -= now.delta;
        let x = now.body.feet.x - map.drift_of(spot.floor).x;
        let floor = map.floor(spot.floor);
        let aboard =
            floor.and_then(|floor| floor.platform_stop).map(|platform_stop| platform_stop.platform);
        if let Some(node) = aboard {
            traffic.occupancy.occupy(node);
            self.facility = Some(node);
        }
        // A door may have been shut on the agent. If it has the key, it asks for that door to be opened.
        let can_open = |&door: &NodeId| {
            map.placed
                .door(door)
                .is_some_and(|door| now.query_filter.doors.cost_of(&door.access).is_finite())
        };
        let is_shut_in = floor
            .and_then(|floor| floor.door)
            .filter(can_open)
            .is_some_and(|door| !self.passes(door, map, traffic, true));
        self.admitted = aboard.or(self.admitted);

        let Approach { aim, wait, start, run_up_to } =
            self.look_ahead(map, traffic, now, &route, x, aboard.is_some());
        let run_up = run_up_to.and_then(|leg| leg.link.run_up());
        let left = walk_left(&route, x).filter(|_| wait.is_none() && route.is_complete);
        let left =
            left.filter(|_| request.goal.spot.is_some_and(|goal| goal.floor == route.end.floor));
        let over =
            if request.goal.is_airborne { route.end.point.y - request.goal.point.y } else { 0.0 };
        motion.gap = left
            .filter(|_| now.body.is_on_floor)
            .map(|left| Vec2::new(left.copysign(aim - x), over));
        let to_aim = wait.unwrap_or(aim) - x;
        let stop = WALKING.stop_share * request.share * request.stop_distance;
        let to_stop =
            left.map_or(to_aim, |left| to_aim.abs().min(left - stop).max(0.0).copysign(to_aim));
        let rests = left.is_some() && request.has_arrived && request.share == 1.0;
        let mut length = if rests { 0.0 } else { to_stop };
        if let Some(floor) =
            floor.filter(|_| left.is_some() && aboard.is_none() && now.body.is_on_floor)
        {
            let goal = route.end.point.x;
            if let Some(place) = free_place(map, floor, now, request, x + to_stop, goal) {
                length = if (place - x).abs() < IN_PLACE { 0.0 } else { place - x };
                self.wait_behind_others(request, length == 0.0, motion);
            }
            motion.is_standing = length.abs() < IN_PLACE;
        }
        self.run(map, now, length, start.is_none() || map.parameters.has_inertia(), motion);
        if let Some(run_up) = run_up {
            motion.velocity.x = run_up.approach(
                x,
                now.run_speed,
                now.speed.min(map.parameters.run_speed),
                &map.parameters,
            );
        }
        let walks =
            route.legs.iter().take(WALKING.lookahead_legs).take_while(|leg| leg.link.is_walk());
        let ahead = floor.into_iter().chain(walks.filter_map(|leg| map.floor(leg.link.to)));
        let most = top_speed_on_slopes(map, now, ahead, x + length, run_up);
        motion.velocity.x = motion.velocity.x.clamp(-most, most);
        if let Some(leg) = route.legs.front().filter(|_| now.is_driven && now.body.is_on_floor) {
            motion.sink = -step_lift(map, leg, x, motion.velocity.x * now.delta);
        }

        if wait.is_some() && self.status == AgentStatus::Moving {
            self.status = if aboard.is_some() { AgentStatus::OnLink } else { AgentStatus::Queued };
        }
        self.watch_queue(map, now);
        if request.stop_distance <= 0.0 && left.is_some_and(|left| left < ON_THE_SPOT) {
            self.status = AgentStatus::Arrived;
        }
        self.has_asked &= wait.is_some() || is_shut_in;
        // The game is told of a landing while the body is on the ground.
        let has_landed = self.events.contains(&AgentEvent::LinkExited);
        let leg = route.legs.front().filter(|_| now.body.is_on_floor && !has_landed);
        let begun = leg
            .zip(start)
            .and_then(|(leg, takeoff)| SideCrossing::begin(map, leg, takeoff, (x, now.run_speed)));
        if let Some(leg) = leg.filter(|_| begun.is_some() && planned > 0) {
            self.misses.note_attempt(leg.from, &leg.link);
        }
        let is_trying = length.abs() > 1.0 || wait.is_none() && left.is_none() && planned > 0;
        self.watch_headway(map, now, is_trying, route.legs.front(), motion);
        self.watch_run_up(map, now, run_up_to.filter(|_| begun.is_none()));
        route.legs.truncate(planned);
        self.route = Some(route);
        if let Some(crossing) = begun {
            self.events.push(AgentEvent::LinkEntered(crossing.progress().link));
            self.crossing = Some(crossing);
            self.cross(map, traffic, now, motion);
        }
    }

    /// Walks `length` along X, or as much of it as a tick allows.
    pub(super) fn run(
        &self,
        map: &SideMap,
        now: &Situation,
        length: f32,
        stops: bool,
        motion: &mut SideMotion,
    ) {
        let mut speed = now.speed.copysign(length);
        // The map's own acceleration is applied last, so here it only sets the braking.
        let on_floors = map.parameters.braking(true);
        let limits = [now.acceleration, on_floors].into_iter().filter(|&limit| limit > 0.0);
        if let Some(deceleration) = limits.reduce(f32::min).filter(|_| stops) {
            speed = speed.abs().min((2.0 * deceleration * length.abs()).sqrt()).copysign(length);
        }
        if now.acceleration > 0.0 {
            speed = Span::at(self.last_run).grown(now.acceleration * now.delta).nearest(speed);
        }
        let most = length / now.delta;
        let is_coasting = now.acceleration > 0.0 && speed * length < 0.0;
        motion.velocity.x =
            if is_coasting { speed } else { Span::between(0.0, most).nearest(speed) };
        follow_slope(map, now, motion);
    }
}
