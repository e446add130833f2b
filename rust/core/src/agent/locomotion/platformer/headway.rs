//! Notices that a follower gets nowhere: at something that the map lacks, in a queue, or in a run-up.

use super::follower::Follower;
use super::motion::{SideMotion, Situation};
use crate::agent::movement::{AgentEvent, AgentStatus, RepathReason};
use crate::base::{NodeId, tuning};
use crate::nav::side::{SideLeg, SideMap};

tuning! {
    /// How long a follower keeps trying.
    HEADWAY: HeadwaySettings {
        /// How many times `stuck_time` passes without headway before an agent is blocked. It hops after
        /// each of the others.
        stuck_tries: u32 = 3,
        /// The time that a run-up may take besides `stuck_time`, as a multiple of the time in which the body reaches its
        /// running speed. A body that has to stop, back off and set out again needs 4.
        run_up_starts: f32 = 8.0,
    }
}

impl Follower {
    /// A queue in which nothing has moved for three stuck times is blocked.
    pub(super) fn watch_queue(&mut self, map: &SideMap, now: &Situation) {
        let is_still = |node: NodeId| {
            map.placed.door(node).is_some_and(|door| !door.access.is_open)
                || map.placed.moving_platforms.get(&node).is_some_and(|lift| lift.still_for > 0.0)
        };
        if self.status != AgentStatus::Queued || !self.facility.is_some_and(is_still) {
            self.queue_time = 0.0;
            return;
        }
        let limit = HEADWAY.stuck_tries as f32 * now.stuck_time;
        let was_blocked = self.queue_time > limit;
        self.queue_time += now.delta;
        if self.queue_time > limit {
            self.status = AgentStatus::Blocked;
            if !was_blocked {
                self.events.push(AgentEvent::Blocked);
            }
        }
    }

    /// Counts a miss against a leg whose take-off the body keeps passing at the wrong speed, or in the air.
    pub(super) fn watch_run_up(&mut self, map: &SideMap, now: &Situation, leg: Option<&SideLeg>) {
        let parameters = &map.parameters;
        let reach = parameters.stopping_distance() + parameters.size.x;
        let is_near = |leg: &&SideLeg| {
            leg.link.run_up().is_some_and(|run_up| (run_up.x - now.body.feet.x).abs() < reach)
        };
        let Some(leg) = leg.filter(is_near).filter(|_| now.speed > 0.0) else {
            self.run_up_time = 0.0;
            return;
        };
        self.run_up_time += now.delta;
        let start_time = parameters.run_speed / parameters.acceleration(true);
        if self.run_up_time
            > now.stuck_time + HEADWAY.run_up_starts * start_time + reach / now.speed
        {
            self.run_up_time = 0.0;
            self.misses.add(leg.from, &leg.link);
            self.pending_repath = Some(RepathReason::Stuck);
        }
    }

    /// Has a walking agent that makes no headway hop and plan again, and in the end reports it blocked.
    pub(super) fn watch_headway(
        &mut self,
        map: &SideMap,
        now: &Situation,
        is_trying: bool,
        leg: Option<&SideLeg>,
        motion: &mut SideMotion,
    ) {
        let x = now.body.feet.x;
        self.vaulted_at.take_if(|at| (*at - x).abs() > map.parameters.size.x / 2.0);
        let (place, before) = self.headway;
        if !is_trying
            || now.speed <= 0.0
            || place.distance(now.body.feet)
                > (map.parameters.size.x / 2.0).min(now.speed * now.stuck_time / 2.0)
        {
            self.headway = (now.body.feet, 0.0);
            return;
        }
        self.headway.1 += now.delta;
        let may_hop = self.is_stalled() && !map.has_hazard_overhead(now.body.feet);
        // The map lacks props, so the agent tries one full jump at each that is in its way.
        if now.body.is_at_fixed_prop && now.body.is_on_floor && may_hop && self.vaulted_at.is_none()
        {
            self.vaulted_at = Some(x);
            motion.velocity.y = -map.parameters.jump_velocity;
            motion.buttons.jump = true;
        }

        let [before, after] = [before, self.headway.1].map(|time| (time / now.stuck_time) as u32);
        if after > before && after < HEADWAY.stuck_tries {
            self.pending_repath = Some(RepathReason::Stuck);
            // Something that the map lacks is in the way, so the agent hops and counts a miss against
            // its next link.
            if !now.body.is_crowded {
                if let Some(leg) = leg {
                    self.misses.add(leg.from, &leg.link);
                }
                if may_hop && self.run_up_time == 0.0 {
                    motion.velocity.y = -map.parameters.jump_velocity / 2.0;
                    motion.buttons.jump = true;
                }
            }
        }
        if after >= HEADWAY.stuck_tries && self.status == AgentStatus::Moving {
            self.status = AgentStatus::Blocked;
            if before < HEADWAY.stuck_tries {
                self.events.push(AgentEvent::Blocked);
            }
        }
    }
}
