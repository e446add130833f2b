//! The pass that feeds each agent's progress monitor, and tells the game of agents that are blocked or
//! cannot reach their goal.

use super::agent::CrowdAgent;
use super::monitor::MONITOR;
use super::passes::{CostsOf, Tick};
use crate::agent::movement::{AgentEvent, is_within};
use crate::base::flat_distance;
use crate::nav::query::PathStatus;
use glam::Vec2;

impl<F: CostsOf> Tick<'_, F> {
    pub(super) fn report_move_results(&mut self) {
        for walker in &self.crowd.walkers {
            let agent = &mut self.crowd.agents[walker.key];
            let Some(path_request) = &walker.path_request else { continue };
            let Some(request) = agent.request else { continue };
            let Some(map) = self.nav.map(walker.map) else { continue };
            let scale = map.mesh().settings.scale();
            let stop_distance = request.approach.stop_distance;
            // Working a crate loose takes time in which the path gets no shorter, as giving way does.
            let is_delayed = agent.right_of_way.is_giving_way()
                || self.crowd.props.is_being_shifted(&self.inputs[walker.index].settings.props);
            let is_at_end = walker.end.is_some_and(|end| {
                is_within(
                    flat_distance(end, walker.feet),
                    stop_distance.max(MONITOR.spot_radius * scale),
                )
            });
            let is_trying = walker.wanted != Vec2::ZERO && !is_delayed && !agent.is_queued();
            let is_short = is_at_end && stop_distance > 0.0 && !request.has_arrived;
            let CrowdAgent { monitor, corridor, mesh_route, claim, .. } = agent;
            monitor.watch(path_request, is_trying, is_short, scale, self.delta, || {
                corridor.remaining()
            });
            monitor.follow_goal(request.goal, scale);
            let beyond = mesh_route
                .as_ref()
                .filter(|mesh_route| !mesh_route.is_direct())
                .map(|mesh_route| mesh_route.rest());
            if is_delayed || claim.is_some() || beyond.is_some() {
                if corridor.is_planned() {
                    let remaining = corridor.remaining() + beyond.unwrap_or(0.0);
                    monitor.note_delay(remaining, scale, self.delta);
                }
            } else if is_at_end
                || is_trying && monitor.has_passed_delay(scale, || corridor.remaining())
            {
                monitor.forget_delay();
            }
            monitor.is_on_the_spot = is_at_end && stop_distance <= 0.0;

            let is_hopeless =
                mesh_route.as_ref().is_some_and(|mesh_route| mesh_route.is_hopeless());
            let is_unreachable = is_hopeless
                || monitor.falls_short()
                || if corridor.is_planned() {
                    corridor.status() == PathStatus::Unreachable
                } else {
                    monitor.is_unreachable
                };
            let has_waited_out = monitor.is_delayed_too_long(path_request.stuck_time)
                || claim.as_ref().is_some_and(|claim| {
                    claim.idle_time >= MONITOR.tries * path_request.stuck_time
                });
            let is_blocked = !is_unreachable
                && (has_waited_out || monitor.is_out_of_tries(path_request.stuck_time));
            for (told, is_so, event) in [
                (&mut monitor.is_unreachable, is_unreachable, AgentEvent::Unreachable),
                (&mut monitor.is_blocked, is_blocked, AgentEvent::Blocked),
            ] {
                if !std::mem::replace(told, is_so) && is_so {
                    self.output.events.push((walker.index, event));
                }
            }
        }
    }
}
