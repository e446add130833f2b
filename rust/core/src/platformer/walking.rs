//! Takes a follower along the ground to its next link or its goal, and has it wait for doors and platforms.

use super::crossing::Crossing;
use super::follower::Follower;
use super::map::{FloorId, SideMap, Spot, Way};
use super::route::{Leg, Route};
use super::span::Span;
use super::stride::{Errand, Situation, Stride};
use super::traffic::Need;
use crate::crowd::{AgentEvent, AgentStatus, RepathReason};
use glam::Vec2;

/// Legs that it looks along.
const LOOKAHEAD: usize = 8;
/// Pixels that count as progress.
const HEADWAY: f32 = 4.0;

/// Whether a floor is where the map has it, or will be within so many seconds. For a walk, which
/// has no such time, it has to be level.
fn is_docked(map: &SideMap, floor: FloorId, within: Option<f32>) -> bool {
    let Some((_, ferry)) = map.ferry_of(floor) else { return true };
    let (offset, width) = (map.drift_of(floor), map.legs.size.x);
    let closing = -offset.normalize_or_zero().dot(ferry.velocity);
    let early = (closing * within.unwrap_or(0.0)).min(2.0 * width);
    let is_level = within.is_some() || offset.y.abs() < 1.0;
    offset.length() <= 1.0
        || closing >= 0.0 && is_level && offset.length() < early.max(0.25 * width)
}

/// The pixels of walking to its goal, if nothing else lies between.
fn walk_left(route: &Route, x: f32) -> Option<f32> {
    let is_plain = route.legs.len() <= LOOKAHEAD && route.legs.iter().all(|leg| leg.link.is_walk());
    let corners = route.legs.iter().map(|leg| leg.link.takeoff.low).chain([route.end.point.x]);
    is_plain.then(|| corners.fold((x, 0.0), |(at, sum), next| (next, sum + (next - at).abs())).1)
}

impl Follower {
    /// Where a leg is started from. After a miss, that is as near to its landing as can be, and
    /// after each further one somewhere else again.
    fn takeoff_of(&self, Leg { from, link }: &Leg) -> Span {
        let (span, toward) = (link.takeoff, link.landing.middle() - link.takeoff.middle());
        match self.misses.count(*from, link) {
            0 => span,
            count => {
                let back = span.width() * ((count - 1) as f32 * 0.618).fract();
                Span::at(span.end(toward) - back.copysign(toward))
            }
        }
    }

    pub(super) fn walk(
        &mut self,
        map: &SideMap,
        now: &Situation,
        (errand, spot): (&Errand, Spot),
        stride: &mut Stride,
    ) {
        let Some(route) = self.route.take() else { return };
        let x = now.body.feet.x - map.drift_of(spot.floor).x;
        let floor = map.floor(spot.floor);
        let aboard = floor.and_then(|floor| floor.berth).map(|berth| berth.platform);
        for node in aboard.into_iter().chain(floor.and_then(|floor| floor.door)) {
            map.traffic.borrow_mut().occupy(node);
            self.facility = Some(node);
        }
        self.admitted = aboard.or(self.admitted);

        let (mut aim, mut wait, mut start) = (route.end.point.x, None, None);
        let mut passed: Option<(f32, f32)> = None;
        for (index, leg) in route.legs.iter().enumerate() {
            let takeoff = self.takeoff_of(leg);
            aim = takeoff.inset(1.5).nearest(x);
            let reach = 2.0 * map.legs.size.x + now.speed * 0.2;
            if (aim - x).abs() < reach || index == 0 && aboard.is_some() {
                wait = self.wait_before(map, leg, (aim, x));
            }
            match leg.link.way {
                _ if wait.is_some() => break,
                Way::Walk(way)
                    if index < LOOKAHEAD && passed.is_none_or(|(last, _)| last == way) =>
                {
                    (passed, aim) = (Some((way, aim)), route.end.point.x);
                }
                Way::Walk(_) => break,
                _ => {
                    start = (index == 0).then_some(takeoff);
                    break;
                }
            }
        }
        // It has to get onto the next floor, even if it turns round there.
        if let Some((way, joint)) = passed.filter(|_| wait.is_none()) {
            aim = joint + way * ((aim - joint) * way).max(0.6);
        }
        let left = walk_left(&route, x).filter(|_| wait.is_none() && route.is_complete);
        let left =
            left.filter(|_| errand.goal.spot.is_some_and(|goal| goal.floor == route.end.floor));
        let over =
            if errand.goal.is_airborne { route.end.point.y - errand.goal.point.y } else { 0.0 };
        stride.gap = left
            .filter(|_| now.body.is_on_floor)
            .map(|left| Vec2::new(left.copysign(aim - x), over));
        let mut length = (wait.unwrap_or(aim) - x).abs();
        if let Some(left) = left {
            length = length.min(if errand.has_arrived {
                0.0
            } else {
                left - 0.99 * errand.stop_distance
            });
        }
        self.run(
            map,
            now,
            length.max(0.0).copysign(wait.unwrap_or(aim) - x),
            start.is_none(),
            stride,
        );

        if wait.is_some() && self.status == AgentStatus::Moving {
            self.status = if aboard.is_some() { AgentStatus::OnLink } else { AgentStatus::Queued };
        }
        self.has_asked &= wait.is_some();
        // The game is told of a landing while the body is on the ground.
        let has_landed = self.events.contains(&AgentEvent::LinkExited);
        let leg = route.legs.front().filter(|_| now.body.is_on_floor && !has_landed);
        let begun = leg.zip(start).and_then(|(leg, takeoff)| Crossing::begin(map, leg, takeoff, x));
        self.route = Some(route);
        self.watch_headway(now, length > 1.0);
        if let Some(crossing) = begun {
            self.events.push(AgentEvent::LinkEntered(crossing.progress().link));
            self.crossing = Some(crossing);
            self.cross(map, now, stride);
        }
    }

    /// Walks `length` along X, or as much of it as a tick allows.
    fn run(&self, map: &SideMap, now: &Situation, length: f32, stops: bool, stride: &mut Stride) {
        let mut speed = now.speed.copysign(length);
        if now.acceleration > 0.0 {
            let braking =
                if stops { (2.0 * now.acceleration * length.abs()).sqrt() } else { f32::MAX };
            let change = Span::at(self.last_run).grown(now.acceleration * now.delta);
            speed = change.nearest(speed.clamp(-braking, braking));
        }
        let most = length / now.delta;
        let is_coasting = now.acceleration > 0.0 && speed * length < 0.0;
        stride.velocity.x =
            if is_coasting { speed } else { Span::between(0.0, most).nearest(speed) };
        // The engine lets a body run straight off a slope that leads down.
        if now.body.is_on_floor && now.body.velocity.y >= 0.0 && stride.velocity.x != 0.0 {
            let (feet, step) = (now.body.feet, stride.velocity.x * now.delta);
            let reach = step.abs() * map.legs.max_slope.to_radians().tan() + 1.0;
            let over = Vec2::Y * 0.6 * map.legs.size.x;
            let under = |x: f32| {
                map.floor_under(feet.with_x(x) - over, over.y + reach).map(|at| at.point.y)
            };
            let is_sloped = |floor: &super::Floor| !floor.edge.is_level();
            let ahead = super::Rect::between(feet - over, feet + Vec2::new(step, reach));
            if map.floors_in(ahead).any(is_sloped) {
                let descent = under(feet.x + step).zip(under(feet.x)).map(|(next, now)| next - now);
                stride.velocity.y = descent.unwrap_or(0.0).clamp(0.0, reach) / now.delta;
            }
        }
    }

    /// Where to stand, if a leg that starts at `takeoff` cannot be taken yet by one who is at `x`.
    fn wait_before(
        &mut self,
        map: &SideMap,
        Leg { from, link }: &Leg,
        (takeoff, x): (f32, f32),
    ) -> Option<f32> {
        let (start, end) = (map.floor(*from)?, map.floor(link.to)?);
        let (traffic, width) = (&mut *map.traffic.borrow_mut(), map.legs.size.x);
        let is_there = (takeoff - x).abs() < width;
        let (step_off, warning) = match &link.way {
            Way::Walk(way) => (*way, None),
            Way::Flight(flight) => (flight.step_off, Some(flight.duration * 0.7)),
            _ => (0.0, None),
        };
        if let Some(node) = end.door.filter(|_| end.door != start.door) {
            let is_open = map.fittings.door(node)?.access.is_open;
            self.facility = Some(node);
            traffic.occupy(node);
            if !is_open && is_there && !std::mem::replace(&mut self.has_asked, true) {
                traffic.note_shut(node);
                self.events.push(AgentEvent::DoorAsked(node));
            }
            self.has_asked &= !is_open;
            if !traffic.has_swung(node) {
                return Some(takeoff - step_off);
            }
        }
        if link.way == Way::Ride {
            let (berth, need) =
                if is_there { (end.berth?, Need::Riding) } else { (start.berth?, Need::Stepping) };
            traffic.need(berth, need);
            return Some(takeoff);
        }
        let stays_back = Some(start.foothold(takeoff - step_off * (width + 4.0), &map.legs).x)
            .filter(|_| step_off != 0.0);
        let place = stays_back.unwrap_or(takeoff);
        if let Some(berth) = start.berth {
            let stand = start.span().inset(map.legs.footing()).nearest(takeoff);
            let run_up = (takeoff - stand).abs() / map.legs.run_speed;
            let is_ready = is_docked(map, start.id, warning.map(|_| run_up));
            traffic.need(berth, if is_ready { Need::Stepping } else { Need::Riding });
            if !is_ready {
                return Some(stand);
            }
        }
        let node = end.berth.map(|berth| berth.platform).or(link.node())?;
        self.facility = Some(node);
        let is_ready = is_docked(map, end.id, warning);
        if is_ready && self.admitted == Some(node) {
            traffic.occupy(node);
        } else {
            let has_place = is_ready && traffic.try_enter(node, map.fittings.capacity(node));
            self.admitted = has_place.then_some(node);
        }
        let need = if self.admitted.is_some() { Need::Stepping } else { Need::Waiting };
        end.berth.inspect(|&berth| traffic.need(berth, need));
        let queue = if end.berth.is_some() {
            place
        } else {
            start.foothold(takeoff + (1.5 * width).copysign(x - takeoff), &map.legs).x
        };
        self.admitted.is_none().then_some(queue)
    }

    fn watch_headway(&mut self, now: &Situation, is_trying: bool) {
        let (place, before) = self.headway;
        if !is_trying
            || now.speed <= 0.0
            || place.distance(now.body.feet) > HEADWAY.min(now.speed * now.stuck_time / 2.0)
        {
            self.headway = (now.body.feet, 0.0);
            return;
        }
        self.headway.1 += now.delta;
        let [before, after] = [before, self.headway.1].map(|time| (time / now.stuck_time) as u32);
        if after > before && after < 3 {
            self.wish = Some(RepathReason::Stuck);
        }
        if after >= 3 && self.status == AgentStatus::Moving {
            self.status = AgentStatus::Blocked;
            self.events.extend((before < 3).then_some(AgentEvent::Blocked));
        }
    }
}
