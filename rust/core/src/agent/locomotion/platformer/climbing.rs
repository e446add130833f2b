//! Takes a follower along a ladder: to its end, to a target on it, or back.

use super::crossing::{CrossingResult, SideCrossing};
use super::follower::Follower;
use super::motion::{SideMotion, SideMoveRequest, Situation};
use crate::agent::movement::{AgentStatus, RepathReason};
use crate::base::tuning;
use crate::nav::side::{METRE, RoutePlanner, SideLeg, SideLink, SideMap, Spot, Traversal};
use glam::Vec2;

tuning! {
    /// The tolerances on a ladder. The map's lengths do not scale these, because they stem from the
    /// engine's margins.
    CLIMBING: ClimbingSettings {
        /// Pixels over the floor at which a driven body ends its climb. At 0 it could end inside a
        /// one-way platform.
        end_lift: f32 = 0.1,
        /// Pixels from the end's height within which a body that stands has left the ladder. More takes
        /// a floor on the way for the end.
        stepped_off_height: f32 = 2.0,
        /// Pixels within which a carried body is at its aim. At 0 rounding would keep it from arriving.
        exact_reach: f32 = 0.05,
        /// The share of the stop distance at which the agent stops for a target on the ladder. At 1
        /// rounding could leave it short.
        stop_share: f32 = 0.99,
    }
}

impl SideMap {
    /// The way up or down from a floor past a goal that is on a ladder.
    pub(super) fn leg_to_rung(&self, from: Spot, request: &SideMoveRequest) -> Option<SideLeg> {
        let ladder = request.goal.ladder?;
        let y = request.goal.point.y;
        let links = self.floor(from.floor)?.links.iter().filter(|link| link.node() == Some(ladder));
        let ends =
            links.filter_map(|link| Some((link, self.floor(link.to)?.at(link.landing.low).y)));
        let past = ends.filter(|(_, end)| (end - y) * (from.point.y - y) <= 0.0);
        let (link, _) = past.min_by_key(|(_, end)| (end - y).abs().to_bits())?;
        Some(SideLeg { from: from.floor, link: link.clone() })
    }
}

impl SideCrossing {
    /// Climbs for one tick along the ladder at `x`. Feet that are under `grip` cannot reach the ladder.
    pub fn climb(
        &mut self,
        x: f32,
        grip: f32,
        map: &SideMap,
        now: &Situation,
        motion: &mut SideMotion,
    ) -> CrossingResult {
        let body = now.body;
        let step = now.speed * now.delta;
        let feet = body.feet;
        let down = (self.to.y - self.from.y).signum();
        // A game's own controller cannot stop at a height, so it steps aside from a little above.
        let early = match (down < 0.0, (self.to.x - x).abs() < 1.0) {
            (true, _) => 1.0,
            (false, true) => -1.0,
            (false, false) => 1.0 + 2.0 * step,
        };
        let end = self.to.y - if now.is_driven { CLIMBING.end_lift } else { early };
        let has_stepped_off =
            body.is_on_floor && (feet.y - self.to.y).abs() < CLIMBING.stepped_off_height;
        self.is_under_way |=
            (end - feet.y) * down < CLIMBING.exact_reach || has_stepped_off && !now.is_driven;
        let aim = if self.is_under_way { self.to.x } else { x };
        let slack = if now.is_driven { CLIMBING.exact_reach } else { map.parameters.tick_margin() };
        let is_aligned = (aim - feet.x).abs() <= slack;
        motion.velocity.x = (aim - feet.x).clamp(-step, step) / now.delta;
        if self.is_under_way && is_aligned {
            return CrossingResult::Across;
        }
        if feet.y > grip && self.from.y.max(self.to.y) > grip {
            // Under the lowest rung the body jumps or falls.
            motion.buttons.jump = down < 0.0 && (body.is_on_floor || body.velocity.y < 0.0);
            if motion.buttons.jump && body.is_on_floor {
                motion.velocity.y = -map.parameters.jump_velocity;
            }
            self.is_under_way |= down > 0.0 && feet.y > end - 0.2;
            return CrossingResult::Going;
        }
        let mut length = if is_aligned && !self.is_under_way { (end - feet.y) * down } else { 0.0 };
        let met =
            now.request.filter(|request| request.goal.ladder == self.link.node() && is_aligned);
        if let Some(request) = met.filter(|_| !self.is_under_way) {
            let gap = (request.goal.point.y - feet.y) * down;
            motion.gap = Some(Vec2::X * gap.abs());
            length = length.min(if request.has_arrived {
                0.0
            } else {
                gap - CLIMBING.stop_share * request.stop_distance
            });
        }
        let is_resting = !self.is_under_way
            && (now.request.is_none() && now.halts_on_ladders || met.is_some() && length <= 0.0);
        if is_resting {
            length = 0.0;
            self.headway = (feet, self.time);
        }
        motion.is_carried = true;
        motion.velocity.y = down * length.clamp(0.0, step) / now.delta;
        let is_at_hand = (x - feet.x).abs() < map.parameters.size.x / 2.0 && !self.is_under_way;
        let climbs = is_at_hand && !is_resting && (is_aligned || !body.is_on_floor);
        motion.buttons.climb = if climbs { down } else { 0.0 };
        motion.buttons.drop = motion.buttons.climb > 0.0 && body.is_on_floor;
        CrossingResult::Going
    }
}

impl Follower {
    pub fn is_on_ladder(&self) -> bool {
        self.crossing
            .as_ref()
            .is_some_and(|crossing| matches!(crossing.link.way, Traversal::Ladder { .. }))
    }

    /// Turns the agent round on a ladder, if its goal has gone to where that is the shorter way.
    pub(super) fn reconsider_ladder(&mut self, map: &SideMap, now: &Situation) {
        if !(self.is_on_ladder() && now.crosses_links) {
            return;
        }
        let Some(crossing) = &mut self.crossing else { return };
        if crossing.is_under_way {
            return;
        }
        let Some(SideMoveRequest { goal, stop_distance, .. }) = now.request else {
            if now.halts_on_ladders {
                self.status = AgentStatus::Idle;
            }
            return;
        };
        let Some(from) = crossing.floor else { return };
        let feet = now.body.feet;
        let down = (crossing.to.y - crossing.from.y).signum();
        let planner =
            RoutePlanner { map, query_filter: now.query_filter, misses: Some(&self.misses) };
        let goal_floor = goal.spot.map(|spot| spot.floor);
        let turns = if goal.ladder == crossing.link.node() {
            crossing.goal_floor = None;
            (goal.point.y - feet.y) * down < -stop_distance.max(1.0)
        } else {
            if !planner.may_plan() || crossing.goal_floor == Some(goal_floor) {
                return;
            }
            crossing.goal_floor = Some(goal_floor);
            let cost_by = |floor, point: Vec2| {
                map.floor(floor)?;
                let route =
                    planner.plan(Spot { floor, point }, (Some(goal.spot?), goal.point), false);
                route
                    .is_complete
                    .then(|| map.path_of(point, &route).cost * METRE + (point.y - feet.y).abs())
            };
            let back = cost_by(from, crossing.from);
            let onward = cost_by(crossing.link.to, crossing.to).unwrap_or(f32::MAX);
            back.is_some_and(|back| back + map.parameters.size.y < onward)
        };
        if !turns {
            return;
        }
        let Some(far_floor) = map.floor(crossing.link.to) else { return };
        let leads_back = |link: &&SideLink| link.to == from && link.node() == crossing.link.node();
        let Some(back) = far_floor.links.iter().find(leads_back) else { return };
        crossing.floor = Some(crossing.link.to);
        crossing.link = back.clone();
        std::mem::swap(&mut crossing.from, &mut crossing.to);
        crossing.headway = (feet, crossing.time);
        self.route = None;
        self.pending_repath = Some(RepathReason::TargetMoved);
    }
}
