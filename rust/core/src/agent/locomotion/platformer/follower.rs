//! The path follower of one agent in a side view: when it plans a route, and what it does in each tick.

use super::crossing::SideCrossing;
use super::motion::{SideBody, SideMotion, SideMoveRequest, Situation};
use super::slopes::follow_slope;
use crate::agent::movement::{AgentEvent, AgentStatus, LinkProgress, RepathReason};
use crate::base::{NodeId, tuning};
use crate::nav::query::Path;
use crate::nav::side::{
    Airborne, FloorId, Misses, QueryFilter, Route, RoutePlanner, SideGoal, SideMap, Span, to_metres,
};
use crate::traffic::Traffic;
use glam::Vec2;

tuning! {
    /// When a follower plans again, and how it finds its floor.
    FOLLOWER: FollowerSettings {
        /// Seconds between two searches for a goal that cannot be reached. Less spends the map's budget
        /// on hopeless searches.
        retry_time: f32 = 0.25,
        /// Seconds before a goal is reported unreachable while the map catches up with an edit. Less
        /// reports goals that are about to be reachable.
        unreachable_delay: f32 = 1.0,
        /// The share of the way to a far goal that the goal may move before the route is made again.
        /// More follows an outdated route.
        goal_drift: f32 = 0.15,
        /// A route with fewer legs than this is made again whenever its goal leaves it. Fewer makes a
        /// close chase lag.
        near_legs: usize = 4,
        /// How many legs of its route an agent's floor is looked for in. Fewer plans again after a lucky
        /// fall.
        lookahead_legs: usize = 12,
        /// Seconds without headway after which an agent is stalled. Less takes every start from rest for
        /// a stall.
        stall_time: f32 = 0.09,
        /// Pixels over a floor within which a body that hangs still counts as standing. Less strands a
        /// game's controller at a ladder's end.
        hanging_height: f32 = 12.0,
        /// Agent heights, beyond what its speed explains, that a body moves in a tick when it is
        /// teleported. Less takes a step up for a teleport.
        teleport_heights: f32 = 2.0,
        /// Agent widths by which a rounded body may be lower on a slope than the box. Less misses the
        /// floor there.
        slope_sink: f32 = 0.6,
        /// Agent heights, besides one jump, within which a floor is looked for under the feet. Less
        /// strands an agent on a pile of crates.
        search_heights: f32 = 3.0,
        /// Agent widths within which an agent in a hazard looks for a floor. More has it walk on through a field of them.
        escape_widths: f32 = 4.0,
        /// Pixels that each leg of its route is worth to a falling agent. Less makes it land early and
        /// walk.
        leg_worth: f32 = 200.0,
    }
}

/// What the follower's route was made for.
#[derive(Clone, Copy)]
struct RoutePurpose {
    request: (NodeId, u32),
    goal: SideGoal,
    revision: u32,
    age: f32,
    /// The goal's floor when the route was last searched for it.
    sought_floor: Option<FloorId>,
}

#[derive(Default)]
pub struct Follower {
    pub(super) route: Option<Route>,
    purpose: Option<RoutePurpose>,
    /// The reason for which a new route is due, if one is.
    pub(super) pending_repath: Option<RepathReason>,
    pub(super) crossing: Option<SideCrossing>,
    /// The link of a saved state, which is kept until there is a map to find it in.
    pub(super) loaded: Option<LinkProgress>,
    pub(super) misses: Misses,
    pub(super) status: AgentStatus,
    /// The door, link or platform that the agent uses or waits for.
    pub(super) facility: Option<NodeId>,
    /// The agent has asked for the shut door before it to be opened.
    pub(super) has_asked: bool,
    /// The platform or link on which the agent has been given a place.
    pub(super) admitted: Option<NodeId>,
    /// Seconds for which the agent goes through with a step on or off a platform, once it has set off
    /// for it.
    pub(super) commitment_time: f32,
    /// The floor that the goal was on in the last tick.
    goal_floor: Option<FloorId>,
    /// The body has been teleported or shoved since the last plan.
    is_displaced: bool,
    /// In the last tick the body was just over a floor, and was taken to be on it.
    was_hanging: bool,
    /// In the last tick the body was in the air, and neither rose nor fell.
    was_still: bool,
    pub(super) last_feet: Option<Vec2>,
    pub(super) last_run: f32,
    /// Where the body last made progress, and for how many seconds it has tried to since.
    pub(super) headway: (Vec2, f32),
    /// The X at which the agent last jumped at a prop.
    pub(super) vaulted_at: Option<f32>,
    /// The X from which an idle agent has set off to find room, and which it stays near.
    pub(super) displaced_from: Option<f32>,
    /// Seconds for which it has waited for a door that stays shut, or for a platform that stands still.
    pub(super) queue_time: f32,
    /// The body is in the air and is not to be steered again, because it has tried that or has been
    /// shoved.
    is_tumbling: bool,
    /// How often the body has jumped since it left the ground.
    pub(super) air_jumps_made: u8,
    /// Seconds for which the agent has been near its next take-off, trying to get up to the right speed.
    pub(super) run_up_time: f32,
    /// Seconds for which there has been no route to the goal.
    unreachable_time: f32,
    /// The query filter of the last tick. A change of it calls for a new route.
    query_filter: QueryFilter,
    is_told_unreachable: bool,
    pub(super) events: Vec<AgentEvent>,
}

impl Follower {
    pub fn status(&self) -> AgentStatus {
        self.status
    }

    pub fn facility(&self) -> Option<NodeId> {
        self.facility
    }

    /// Whether the agent has been trying to walk for a while, and has got nowhere.
    pub(super) fn is_stalled(&self) -> bool {
        self.headway.1 > FOLLOWER.stall_time
    }

    pub fn take_events(&mut self) -> impl Iterator<Item = AgentEvent> {
        self.events.drain(..)
    }

    /// What is left of the route, in metres.
    pub fn path(&self, map: &SideMap) -> Option<Path> {
        Some(map.path_of(self.last_feet?, self.route.as_ref()?))
    }

    /// Ends any crossing because of a shove. The agent plans again from wherever it comes down.
    pub fn shove(&mut self) {
        self.crossing = None;
        self.loaded = None;
        self.is_tumbling = true;
        self.is_displaced = true;
    }

    /// Drops the route, for a tick in which the agent takes no step.
    pub fn rest(&mut self) {
        self.route = None;
        self.purpose = None;
        self.status = AgentStatus::Idle;
        self.facility = None;
        self.last_feet = None;
        self.last_run = 0.0;
    }

    pub fn step(&mut self, map: &SideMap, traffic: &mut Traffic, now: &Situation) -> SideMotion {
        // The engine reports a floor to a body that rises past a one-way platform or along a slope.
        let is_on_floor = now.body.is_on_floor && !(now.body.velocity.y < 0.0 && self.is_flying());
        // A game's own controller may still hold on to the end of a ladder. A body that has just left a floor has no
        // speed downward either, but only for one tick.
        let is_still = now.body.velocity.y == 0.0 && !is_on_floor && !now.is_driven;
        let was_still = std::mem::replace(&mut self.was_still, is_still);
        let is_hanging = is_still
            && (was_still || now.body.velocity.x == 0.0)
            && self.crossing.is_none()
            && map.floor_under(now.body.feet, FOLLOWER.hanging_height).is_some();
        let is_on_floor = is_on_floor || is_hanging;
        let body = SideBody { is_on_floor, ..now.body };
        if is_on_floor {
            self.air_jumps_made = 0;
        }
        let parameters = &map.parameters;
        // A wall takes speed away, and a shove adds none that the agent could count on.
        let run_speed = if now.is_driven {
            Span::between(0.0, self.last_run).nearest(body.velocity.x)
        } else {
            body.velocity.x
        };
        let now = &Situation { body, run_speed, ..*now };
        let has_learnt = self.query_filter != *now.query_filter;
        if has_learnt {
            self.query_filter = now.query_filter.clone();
        }
        if self.misses.age(now.delta) || has_learnt && self.route.is_some() {
            self.pending_repath = Some(RepathReason::MeshChanged);
        }
        let leap = FOLLOWER.teleport_heights * parameters.size.y
            + 2.0 * body.velocity.length() * now.delta;
        let is_moved =
            self.last_feet.replace(body.feet).is_some_and(|at| at.distance(body.feet) > leap);
        let goal_floor = now.request.and_then(|request| request.goal.spot).map(|spot| spot.floor);
        self.is_displaced |= is_moved;
        if std::mem::replace(&mut self.goal_floor, goal_floor) != goal_floor || self.is_displaced {
            self.misses.forget_attempts();
        }
        if is_moved && now.crosses_links && !self.is_held(now) {
            self.end_crossing();
        }
        let fall =
            if body.is_on_floor { 0.0 } else { parameters.gravity_at(body.velocity.y) * now.delta };
        let fall = (body.velocity.y + fall).min(parameters.max_fall_speed.max(body.velocity.y));
        let mut motion = SideMotion { velocity: Vec2::new(0.0, fall), ..SideMotion::default() };
        self.facility = None;
        if !map.is_usable() && self.crossing.is_none() {
            self.status =
                if now.request.is_some() { AgentStatus::Waiting } else { AgentStatus::Idle };
            return SideMotion { is_held: self.loaded.is_some(), ..motion };
        }
        let request = now.request.map(|request| request.id);
        if self.status == AgentStatus::Unreachable
            && self.purpose.map(|purpose| purpose.request) != request
        {
            // A new goal that is given in mid-air gets its verdict after the landing.
            self.status = AgentStatus::Moving;
        }
        self.resume(map, now, &mut motion);
        if !self.cross(map, traffic, now, &mut motion) {
            self.is_tumbling &= !body.is_on_floor || body.velocity.y < 0.0;
            match now.request {
                Some(request) => self.pursue(map, traffic, now, &request, &mut motion),
                None => {
                    self.route = None;
                    self.purpose = None;
                    self.status = AgentStatus::Idle;
                    self.stand_idle(map, now, &mut motion);
                }
            }
        }
        // A controller that was not on the floor has ignored that press, and waits for a new one.
        motion.buttons.jump &=
            !std::mem::replace(&mut self.was_hanging, is_hanging) || body.velocity.y < 0.0;
        motion.buttons.run = (motion.velocity.x / parameters.run_speed).clamp(-1.0, 1.0);
        if parameters.has_inertia() && !motion.is_carried {
            let possible =
                Span::at(run_speed).grown(parameters.acceleration(body.is_on_floor) * now.delta);
            motion.velocity.x = possible.nearest(motion.velocity.x);
            if self.crossing.is_none() && motion.velocity.y >= 0.0 {
                follow_slope(map, now, &mut motion);
            }
        }
        self.last_run = motion.velocity.x;
        motion
    }

    fn pursue(
        &mut self,
        map: &SideMap,
        traffic: &mut Traffic,
        now: &Situation,
        request: &SideMoveRequest,
        motion: &mut SideMotion,
    ) {
        let body = now.body;
        let size = map.parameters.size;
        if self.purpose.is_none_or(|purpose| purpose.request != request.id) {
            self.route = None;
            self.pending_repath = Some(RepathReason::NewTarget);
            self.is_told_unreachable = false;
            self.unreachable_time = 0.0;
            self.headway = (body.feet, 0.0);
            self.vaulted_at = None;
            self.queue_time = 0.0;
            self.purpose = Some(RoutePurpose {
                request: request.id,
                goal: request.goal,
                revision: map.revision,
                age: 0.0,
                sought_floor: None,
            });
            self.status = AgentStatus::Waiting;
        }
        // The body may be on a crate or another character, or be bounding down a slope.
        let spot = body.is_on_floor.then(|| map.locate(body.feet)).flatten();
        let spot = spot.or_else(|| map.locate_aboard(body.feet, size.y / 2.0));
        let spot = spot.or_else(|| {
            map.floor_under(
                body.feet - Vec2::Y * FOLLOWER.slope_sink * size.x,
                FOLLOWER.search_heights * size.y + map.parameters.jump_height(),
            )
        });
        let is_on_route = spot.is_some_and(|spot| self.catch_up(spot.floor, body.is_on_floor));
        if !(body.is_on_floor || is_on_route) {
            if map.is_under_the_level(body.feet) {
                self.give_up(map, now);
                return;
            }
            if self.status == AgentStatus::OnLink {
                self.status = AgentStatus::Moving;
            }
            if spot.is_none()
                || self.route.is_some()
                || self.pending_repath == Some(RepathReason::LeftPath)
            {
                self.steer_fall(map, traffic, now, request, motion);
            }
            return;
        }
        let Some(spot) = spot else {
            self.give_up(map, now);
            // A body that has been pushed into a hazard is off the map, and walks back onto it.
            if let Some(safe) = map.closest(body.feet).filter(|_| map.has_hazards) {
                let gap = safe.point - body.feet;
                if gap.y.abs() < size.y / 2.0 && gap.x.abs() < FOLLOWER.escape_widths * size.x {
                    motion.velocity.x = now.speed.copysign(gap.x);
                }
            }
            return;
        };
        if let Some(route) = self.route.take_if(|_| !is_on_route) {
            // The agent may have slipped where its body and the map's box differ. Only a repeat counts
            // as a miss.
            if let Some(leg) = route.legs.front()
                && leg.link.is_walk()
            {
                self.misses.note_attempt(leg.from, &leg.link);
            }
            self.pending_repath.get_or_insert(RepathReason::LeftPath);
        }
        let planner =
            RoutePlanner { map, query_filter: now.query_filter, misses: Some(&self.misses) };
        let reason = self.purpose.as_mut().zip(self.route.as_mut()).and_then(|(purpose, route)| {
            purpose.age += now.delta;
            review(route, purpose, request.goal, planner, body.feet)
        });
        self.pending_repath = self
            .pending_repath
            .or(reason)
            .or(self.route.is_none().then_some(RepathReason::LeftPath));
        if reason == Some(RepathReason::MeshChanged) {
            self.route.take_if(|route| !is_sound(route, planner));
        }
        if let Some(reason) = self.pending_repath.filter(|_| body.is_on_floor && planner.may_plan())
        {
            let goal = request.goal;
            self.route = Some(planner.plan(spot, (goal.spot, goal.point), true));
            self.purpose = Some(RoutePurpose {
                request: request.id,
                goal,
                revision: map.revision,
                age: 0.0,
                sought_floor: None,
            });
            self.pending_repath = None;
            self.is_displaced = false;
            if matches!(reason, RepathReason::NewTarget | RepathReason::MeshChanged) {
                self.misses.forget_attempts();
            }
            self.events.push(AgentEvent::PathChanged(reason));
        }
        match self.route.as_ref().map(|route| route.is_complete) {
            None => self.status = AgentStatus::Waiting,
            Some(true) => {
                self.status = AgentStatus::Moving;
                self.is_told_unreachable = false;
                self.unreachable_time = 0.0;
            }
            Some(false) => self.give_up(map, now),
        }
        if self.status != AgentStatus::Waiting {
            self.walk(map, traffic, now, request, spot, motion);
        }
    }

    fn give_up(&mut self, map: &SideMap, now: &Situation) {
        self.unreachable_time += now.delta;
        let is_behind = self.purpose.is_some_and(|purpose| purpose.revision != map.revision);
        let may_land = now.request.is_some_and(|request| request.goal.is_airborne);
        let is_pending = now.request.is_some_and(|request| map.is_behind_at(request.goal.point));
        let is_early = (is_pending || is_behind || may_land)
            && self.unreachable_time < FOLLOWER.unreachable_delay;
        if is_early && !self.is_told_unreachable {
            self.status = AgentStatus::Waiting;
            return;
        }
        self.status = AgentStatus::Unreachable;
        if !std::mem::replace(&mut self.is_told_unreachable, true) {
            self.events.push(AgentEvent::Unreachable);
        }
    }

    /// Drops the legs before a floor. Returns whether that floor is on the route.
    fn catch_up(&mut self, floor: FloorId, is_on_it: bool) -> bool {
        let Some(route) = &mut self.route else { return false };
        let floors = route.legs.iter().map(|leg| leg.from).chain([route.end.floor]);
        let Some(passed) = floors.take(FOLLOWER.lookahead_legs).position(|own| own == floor) else {
            return false;
        };
        let is_walked = route.legs.iter().take(passed).all(|leg| leg.link.is_walk());
        if is_on_it || is_walked {
            route.legs.drain(..passed);
        }
        is_on_it || is_walked
    }

    /// Steers a fall that was not planned to the floor that suits the agent best.
    pub(super) fn steer_fall(
        &mut self,
        map: &SideMap,
        traffic: &mut Traffic,
        now: &Situation,
        request: &SideMoveRequest,
        motion: &mut SideMotion,
    ) {
        if std::mem::replace(&mut self.is_tumbling, true) {
            return;
        }
        let speed =
            now.body.velocity.y + map.parameters.gravity_at(now.body.velocity.y) * now.delta / 2.0;
        let ahead = Vec::from_iter(
            self.route
                .iter()
                .flat_map(|route| &route.legs)
                .take(FOLLOWER.lookahead_legs)
                .map(|leg| leg.link.to),
        );
        let body = Airborne { feet: now.body.feet, speed, arc: 0 };
        let spare_jumps = map.parameters.air_jumps.saturating_sub(self.air_jumps_made);
        let best = map.ways_down(body, now.run_speed, spare_jumps).into_iter().min_by_key(|link| {
            let end =
                map.floor(link.to).map_or(Vec2::ZERO, |floor| floor.at(link.landing.middle()));
            // A floor is better the further along the route it is.
            let gain = ahead
                .iter()
                .position(|&floor| floor == link.to)
                .map(|legs| FOLLOWER.leg_worth * legs as f32);
            (
                gain.is_none(),
                (2.0 * link.cost + end.distance(request.goal.point) - gain.unwrap_or(0.0)) as i32,
            )
        });
        self.crossing = best.map(|link| SideCrossing::unplanned(link, now.body.feet));
        self.cross(map, traffic, now, motion);
    }

    /// Lets the agent choose a landing again, because its link has gone in mid-air.
    pub(super) fn allow_steering_fall(&mut self) {
        self.is_tumbling = false;
    }

    /// The next corner of the agent's way, in metres.
    pub fn next_position(&self, map: &SideMap) -> Option<glam::Vec3> {
        let landing = self.crossing.as_ref().map(|crossing| to_metres(crossing.to));
        landing.or_else(|| {
            self.path(map).and_then(|path| path.points.get(1).or(path.points.last()).copied())
        })
    }
}

/// Whether all of a route's floors and links still exist and can be used.
fn is_sound(route: &Route, planner: RoutePlanner) -> bool {
    let map = planner.map;
    let mut legs = route.legs.iter().map(|leg| (map.floor(leg.from), &leg.link));
    map.floor(route.end.floor).is_some()
        && legs.all(|(from, link)| {
            from.is_some_and(|from| {
                from.links.contains(link) && planner.cost_of(from, link).is_finite()
            })
        })
}

/// Mends a route where that is enough, and otherwise says why it has to be made again.
fn review(
    route: &mut Route,
    purpose: &mut RoutePurpose,
    goal: SideGoal,
    planner: RoutePlanner,
    feet: Vec2,
) -> Option<RepathReason> {
    let revision = planner.map.revision;
    let is_due = purpose.age >= FOLLOWER.retry_time;
    if purpose.revision != revision {
        if !is_sound(route, planner) || !route.is_complete && is_due {
            return Some(RepathReason::MeshChanged);
        } else if route.is_complete {
            purpose.revision = revision;
        }
    }
    let floor_of = |goal: SideGoal| goal.spot.map(|spot| spot.floor);
    // Only the route's end can lie on a floor that has been looked for before, so a long route is not read in every tick.
    let is_known = std::mem::replace(&mut purpose.sought_floor, floor_of(goal)) == floor_of(goal);
    let first = if is_known { route.legs.len() } else { 0 };
    let mut floors = route.legs.range(first..).map(|leg| leg.from).chain([route.end.floor]);
    if let Some(end) = goal.spot
        && let Some(kept) = floors.position(|floor| floor == end.floor)
    {
        route.legs.truncate(first + kept);
        route.end = end;
        route.is_complete = true;
        purpose.goal = goal;
        return None;
    }
    let moved = purpose.goal.point.distance(goal.point);
    let has_moved = if route.is_complete {
        let is_near = route.legs.len() < FOLLOWER.near_legs
            || moved > FOLLOWER.goal_drift * feet.distance(goal.point);
        is_near && !(goal.is_airborne && goal.spot.is_none())
    } else {
        is_due
            && (floor_of(purpose.goal) != floor_of(goal) || moved > planner.map.parameters.size.x)
    };
    has_moved.then_some(RepathReason::TargetMoved)
}
