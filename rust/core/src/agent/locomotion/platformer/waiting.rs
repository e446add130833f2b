//! Has a follower wait for a door, a platform or its turn on a link.

use super::follower::Follower;
use super::motion::Situation;
use crate::agent::movement::AgentEvent;
use crate::base::{NodeId, tuning};
use crate::nav::side::{PlatformStop, SideLeg, SideMap, Traversal};
use crate::traffic::{LiftState, Need, Traffic};

tuning! {
    /// How a step on or off a moving platform is timed.
    WAITING: WaitingSettings {
        /// Seconds by which an agent may land after a platform has come to its stop. More misses one
        /// that turns round at once.
        late_landing: f32 = 0.08,
        /// Seconds by which an agent may jump off before its platform is at the stop. More starts the
        /// jump too far away.
        early_leaving: f32 = 0.12,
        /// Pixels from its stop within which a deck counts as there. More starts flights from the wrong
        /// place.
        stop_reach: f32 = 4.0,
        /// Pixels of height within which a deck is level enough to walk on or off. More walks the agent
        /// into its side.
        level_reach: f32 = 1.0,
        /// Seconds beyond its run-up for which an agent goes through with a step. At 0 it could stop at
        /// the very edge.
        commitment_slack: f32 = 0.15,
        /// Agent widths from a full link at which an agent waits. Less blocks those who come off it.
        queue_widths: f32 = 1.5,
        /// Pixels, besides its width, that a waiting agent keeps from a platform's edge. At 0 the deck
        /// would graze it.
        edge_margin: f32 = 4.0,
    }
}

/// A door's leaf in a side view sweeps neither side of its doorway.
pub(super) const SLIDING_LEAF: [bool; 2] = [false; 2];

fn lift_state(map: &SideMap, platform: NodeId) -> LiftState {
    let lift = map.placed.moving_platforms.get(&platform);
    lift.map_or_else(LiftState::default, |lift| LiftState {
        stop: lift.stop(),
        still_for: lift.still_for,
    })
}

fn call_lift(map: &SideMap, traffic: &mut Traffic, to: PlatformStop, need: Need) {
    traffic.lifts.call(to.platform, lift_state(map, to.platform), to.stop, need);
}

/// Holds a platform at the stop where the follower steps on or off.
pub(super) fn hold_lift(map: &SideMap, traffic: &mut Traffic, at: PlatformStop) {
    traffic.lifts.hold(at.platform, lift_state(map, at.platform), Some(at.stop));
}

impl Follower {
    /// Asks for a door to be opened, if the agent `is_there`. Returns whether the door can be passed.
    pub(super) fn passes(
        &mut self,
        node: NodeId,
        map: &SideMap,
        traffic: &mut Traffic,
        is_there: bool,
    ) -> bool {
        let Some(door) = map.placed.door(node) else { return true };
        self.facility = Some(node);
        traffic.doors.note_use(node, SLIDING_LEAF);
        if door.access.is_open {
            self.has_asked = false;
        } else if is_there && !std::mem::replace(&mut self.has_asked, true) {
            traffic.doors.note_found_shut(node);
            self.events.push(AgentEvent::DoorAsked(node));
        }
        traffic.doors.is_passable(node, door)
    }

    /// The X at which to wait, if an agent at `x` cannot yet take a leg that starts at `takeoff`.
    pub(super) fn wait_before(
        &mut self,
        map: &SideMap,
        traffic: &mut Traffic,
        now: &Situation,
        SideLeg { from, link }: &SideLeg,
        takeoff: f32,
        x: f32,
    ) -> Option<f32> {
        let start = map.floor(*from)?;
        let end = map.floor(link.to)?;
        let parameters = &map.parameters;
        let width = parameters.size.x;
        let gap = (takeoff - x).abs();
        let (step_off, flight_time) = match &link.way {
            Traversal::Walk(way) => (*way, None),
            Traversal::Flight(flight) => (flight.step_off, Some(flight.duration)),
            _ => (0.0, None),
        };
        let short_of = |by: f32| {
            if step_off == 0.0 {
                takeoff
            } else {
                start.foothold(takeoff - step_off * by, parameters).x
            }
        };
        if link.door.is_some_and(|door| !self.passes(door, map, traffic, gap < width)) {
            return Some(short_of(1.0));
        }
        if link.way == Traversal::Ride {
            if gap < width {
                call_lift(map, traffic, end.platform_stop?, Need::Riding);
            } else {
                hold_lift(map, traffic, start.platform_stop?);
            }
            return Some(takeoff);
        }
        // An agent that has set off goes through with the step.
        let run_up = gap / now.speed.max(1.0);
        let has_set_off = self.commitment_time > 0.0;
        let is_level =
            |floor| flight_time.is_some() || map.drift_of(floor).y.abs() < WAITING.level_reach;
        let mut is_ready = true;
        if let Some((platform_stop, moving_platform)) = map.moving_platform_of(start.id) {
            let offset = map.drift_of(start.id);
            let is_due = moving_platform.time_to(platform_stop.stop).is_some_and(|time| {
                time < run_up + WAITING.early_leaving && offset.y <= WAITING.level_reach
            });
            let is_there = offset.length()
                < WAITING.stop_reach + moving_platform.velocity.length() * now.delta;
            is_ready =
                has_set_off || (is_there || is_due && flight_time.is_some()) && is_level(start.id);
            if !is_ready {
                call_lift(map, traffic, platform_stop, Need::Riding);
                return Some(start.span().inset(parameters.footing()).nearest(takeoff));
            }
            hold_lift(map, traffic, platform_stop);
        }
        if let Some((platform_stop, moving_platform)) = map.moving_platform_of(end.id) {
            let time = run_up + flight_time.unwrap_or(width / now.speed.max(1.0));
            let window = time - WAITING.late_landing - now.delta..=time;
            // Only a full jump gets on top of a deck that is coming down.
            let is_high = matches!(&link.way, Traversal::Flight(flight) if flight.launch >= parameters.launch_speed());
            let is_in_reach =
                is_high || flight_time.is_some() && map.drift_of(end.id).y > -WAITING.stop_reach;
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
                traffic.occupancy.occupy(node);
            } else {
                is_ready = is_ready && traffic.occupancy.try_enter(node, map.placed.capacity(node));
                self.admitted = is_ready.then_some(node);
            }
            match end.platform_stop {
                Some(stop) if is_ready => hold_lift(map, traffic, stop),
                Some(stop) => call_lift(map, traffic, stop, Need::Waiting),
                None => {}
            }
        }
        if is_ready && !has_set_off && start.platform_stop.or(end.platform_stop).is_some() {
            self.commitment_time = run_up + WAITING.commitment_slack;
        }
        let queue = || {
            start
                .foothold(
                    takeoff + (WAITING.queue_widths * width).copysign(x - takeoff),
                    parameters,
                )
                .x
        };
        (!is_ready).then(|| {
            if end.platform_stop.is_some() {
                short_of(width + WAITING.edge_margin)
            } else {
                queue()
            }
        })
    }
}
