//! Has a follower wait for a door, a platform or its turn on a link.

use super::follower::Follower;
use super::map::{SideMap, Way};
use super::motion::Situation;
use super::route::Leg;
use super::traffic::Need;
use crate::base::NodeId;
use crate::crowd::AgentEvent;

/// Seconds by which it may land after a platform has come to its stop, and by which it leaves one before.
const LATE: f32 = 0.08;
const EARLY: f32 = 0.12;

impl Follower {
    /// Returns whether the door has swung open.
    pub(super) fn passes(&mut self, door: NodeId, map: &SideMap, is_there: bool) -> bool {
        let traffic = &mut *map.traffic.borrow_mut();
        let Some(is_open) = map.fittings.door(door).map(|door| door.access.is_open) else {
            return true;
        };
        self.facility = Some(door);
        traffic.occupy(door);
        if !is_open && is_there && !std::mem::replace(&mut self.has_asked, true) {
            traffic.note_shut(door);
            self.events.push(AgentEvent::DoorAsked(door));
        }
        self.has_asked &= !is_open;
        traffic.has_swung(door)
    }

    /// Where to stand, if a leg that starts at `takeoff` cannot be taken yet by one who is at `x`.
    pub(super) fn wait_before(
        &mut self,
        map: &SideMap,
        now: &Situation,
        Leg { from, link }: &Leg,
        (takeoff, x): (f32, f32),
    ) -> Option<f32> {
        let start = map.floor(*from)?;
        let end = map.floor(link.to)?;
        let parameters = &map.parameters;
        let (width, gap) = (parameters.size.x, (takeoff - x).abs());
        let (step_off, flight_time) = match &link.way {
            Way::Walk(way) => (*way, None),
            Way::Flight(flight) => (flight.step_off, Some(flight.duration)),
            _ => (0.0, None),
        };
        let short_of = |by: f32| {
            if step_off == 0.0 {
                takeoff
            } else {
                start.foothold(takeoff - step_off * by, parameters).x
            }
        };
        if link.door.is_some_and(|door| !self.passes(door, map, gap < width)) {
            return Some(short_of(1.0));
        }
        let traffic = &mut *map.traffic.borrow_mut();
        if link.way == Way::Ride {
            let (platform_stop, need) = if gap < width {
                (end.platform_stop?, Need::Riding)
            } else {
                (start.platform_stop?, Need::Stepping)
            };
            traffic.need(platform_stop, need);
            return Some(takeoff);
        }
        // Once it has set off, it goes through with it.
        let (run_up, has_set_off) = (gap / now.speed.max(1.0), self.cue > 0.0);
        let is_level = |floor| flight_time.is_some() || map.drift_of(floor).y.abs() < 1.0;
        let mut is_ready = true;
        if let Some((platform_stop, moving_platform)) = map.moving_platform_of(start.id) {
            let offset = map.drift_of(start.id);
            let is_due = moving_platform
                .time_to(platform_stop.stop)
                .is_some_and(|time| time < run_up + EARLY && offset.y <= 1.0);
            let is_there = offset.length() < 4.0 + moving_platform.velocity.length() * now.delta;
            is_ready =
                has_set_off || (is_there || is_due && flight_time.is_some()) && is_level(start.id);
            traffic.need(platform_stop, if is_ready { Need::Stepping } else { Need::Riding });
            if !is_ready {
                return Some(start.span().inset(parameters.footing()).nearest(takeoff));
            }
        }
        if let Some((platform_stop, moving_platform)) = map.moving_platform_of(end.id) {
            let time = run_up + flight_time.unwrap_or(width / now.speed.max(1.0));
            let window = time - LATE - now.delta..=time;
            // Only a full jump gets on top of a deck that is coming down.
            let is_high = matches!(&link.way, Way::Flight(flight) if flight.launch >= parameters.launch_speed());
            let is_in_reach = is_high || flight_time.is_some() && map.drift_of(end.id).y > -4.0;
            let is_due = is_in_reach
                && moving_platform
                    .time_to(platform_stop.stop)
                    .is_some_and(|left| window.contains(&left));
            is_ready = has_set_off
                || (is_due || moving_platform.stays_at(platform_stop.stop, time))
                    && is_level(end.id);
        }
        if let Some(node) =
            end.platform_stop.map(|platform_stop| platform_stop.platform).or(link.node())
        {
            self.facility = Some(node);
            if is_ready && self.admitted == Some(node) {
                traffic.occupy(node);
            } else {
                is_ready = is_ready && traffic.try_enter(node, map.fittings.capacity(node));
                self.admitted = is_ready.then_some(node);
            }
            end.platform_stop.inspect(|&platform_stop| {
                traffic.need(platform_stop, if is_ready { Need::Stepping } else { Need::Waiting })
            });
        }
        if is_ready && !has_set_off && start.platform_stop.or(end.platform_stop).is_some() {
            self.cue = run_up + 0.15;
        }
        let queue = || start.foothold(takeoff + (1.5 * width).copysign(x - takeoff), parameters).x;
        (!is_ready)
            .then(|| if end.platform_stop.is_some() { short_of(width + 4.0) } else { queue() })
    }
}
