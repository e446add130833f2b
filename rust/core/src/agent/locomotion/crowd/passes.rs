//! One tick of a crowd. Each pass goes over all agents, and reads what the passes before it left.

use super::agent::{AgentState, CrowdAgent};
use super::agents::Crowd;
use super::body::AvoidanceBody;
use super::corridor::PathRequest;
use super::request::{CrowdInput, CrowdOutput, LinkHandling};
use super::walker::Walker;
use crate::agent::movement::{AgentEvent, Motion, RepathReason};
use crate::base::tuning;
use crate::collision::CollisionCache;
use crate::nav::query::{Costs, MeshQuery};
use crate::nav::world::{Features, NavWorld};
use crate::traffic::Traffic;
use glam::Vec3;

tuning! {
    /// How far an agent may be from its link before it has left it, in metres of the default agent.
    LINK_SLACK: LinkSlackSettings {
        /// The slack while the game moves the agent. Less ends the crossing during a wide animation.
        moved_by_game: f32 = 8.0,
        /// The slack while the crowd carries the agent. More pulls back one that the game has
        /// teleported.
        carried: f32 = 0.5,
    }
}

/// Gives the costs of a mesh for the agent whose input has some index.
pub trait CostsOf: Fn(usize, MeshQuery) -> Costs {}

impl<F: Fn(usize, MeshQuery) -> Costs> CostsOf for F {}

/// The world that a crowd walks in.
pub struct CrowdWorld<'a> {
    pub nav: &'a mut NavWorld,
    pub traffic: &'a mut Traffic,
    /// The level's colliders.
    pub walls: Option<&'a CollisionCache>,
}

pub(super) struct Tick<'a, F> {
    pub crowd: &'a mut Crowd,
    pub nav: &'a mut NavWorld,
    pub traffic: &'a mut Traffic,
    /// The level's colliders.
    pub walls: Option<&'a CollisionCache>,
    pub inputs: &'a [CrowdInput],
    pub output: &'a mut CrowdOutput,
    pub costs_of: F,
    pub delta: f32,
}

impl Crowd {
    /// Advances all agents by one tick. `costs_of` gives the costs of a mesh for the agent whose input
    /// has that index.
    pub fn step(
        &mut self,
        CrowdWorld { nav, traffic, walls }: CrowdWorld,
        inputs: &[CrowdInput],
        costs_of: impl Fn(usize, MeshQuery) -> Costs,
        delta: f32,
        output: &mut CrowdOutput,
    ) {
        output.events.clear();
        output.motions.clear();
        output.motions.resize(inputs.len(), Motion::Hold);
        self.ticks += 1;
        let mut tick = Tick { crowd: self, nav, traffic, walls, inputs, output, costs_of, delta };
        if delta > 0.0 {
            tick.take_requests_and_cross_links();
            tick.find_platform_meshes();
            tick.check_corridors();
            tick.plan_paths();
            tick.make_claims();
            tick.take_turns();
            tick.steer();
            tick.find_neighbours();
            tick.give_way();
            tick.find_detours();
            tick.avoid();
            tick.commit_motions();
            tick.report_move_results();
        }
        output.events.sort_by_key(|&(index, _)| index);
    }
}

/// The motion of an agent that is on a link. The second value is `Some` if it leaves the link, and then
/// says whether it is across.
fn cross(
    agent: &mut CrowdAgent,
    input: &CrowdInput,
    features: &Features,
    scale: f32,
    delta: f32,
) -> (Motion, Option<bool>) {
    let AgentState::OnLink(crossing) = &mut agent.state else { return (Motion::Hold, None) };
    let CrowdInput { feet, request, settings, .. } = *input;
    let is_supported = crossing.is_supported(features);
    match settings.link_handling {
        LinkHandling::Wait
            if is_supported
                && request.is_some()
                && crossing.is_near(feet, LINK_SLACK.moved_by_game * scale) =>
        {
            crossing.progress.travelled = crossing.progress.link.from.distance(feet);
            (Motion::Hold, None)
        }
        LinkHandling::Carry
            if is_supported && crossing.still_holds(feet, LINK_SLACK.carried * scale) =>
        {
            let is_held = agent.claim.as_ref().is_some_and(|claim| claim.hold.is_some());
            let speed =
                if is_held { 0.0 } else { request.map_or(settings.speed, |request| request.speed) };
            let (motion, is_across) = crossing.advance(feet, speed * delta);
            (motion, is_across.then_some(true))
        }
        _ => (Motion::Hold, Some(false)),
    }
}

/// Asks for a new plan if an agent that means to move has not done so for its `stuck_time`. One that is
/// shifting a prop is slow and not stuck, and a sidestep would take it off the prop just as that gives way.
fn watch_for_standstill(
    agent: &mut CrowdAgent,
    path_request: &PathRequest,
    is_shifting_prop: bool,
    scale: f32,
    delta: f32,
) {
    if !agent.corridor.has_path() || agent.corridor.is_stale() {
        return;
    }
    let is_resting = matches!(agent.state, AgentState::Arrived)
        || is_shifting_prop
        || agent.is_queued()
        || agent.right_of_way.is_giving_way()
        || agent.monitor.has_given_up
        || agent.monitor.falls_short()
        || agent.corridor.is_at_end()
        || agent.corridor.pending().is_some_and(|reason| reason != RepathReason::MeshChanged);
    if is_resting {
        agent.monitor.recovery.note_headway(path_request.feet);
    } else if agent.monitor.recovery.note_attempt(path_request, scale, delta) {
        agent.corridor.ask(RepathReason::Stuck);
    }
}

impl<F: CostsOf> Tick<'_, F> {
    fn take_requests_and_cross_links(&mut self) {
        let Crowd { agents, bodies, walkers, props, .. } = self.crowd;
        walkers.clear();
        for (index, input) in self.inputs.iter().enumerate() {
            let CrowdInput { agent: key, feet, request, settings, shove, .. } = *input;
            let Some(agent) = agents.get_mut(key) else { continue };
            let Some(map) = self.nav.map(agent.map) else { continue };
            let size = map.mesh().settings;
            let priority = settings.avoidance_priority;
            let standing = AvoidanceBody {
                feet,
                radius: size.agent_radius,
                height: size.agent_height,
                priority,
                ..AvoidanceBody::default()
            };
            let last = std::mem::replace(&mut bodies[key], standing);
            if map.shift() != Vec3::ZERO {
                agent.shift(map.shift());
            }
            if matches!(agent.state, AgentState::OnLink(_)) {
                let (motion, leaves) =
                    cross(agent, input, self.nav.features(), size.scale(), self.delta);
                self.output.motions[index] = motion;
                if let Some(is_across) = leaves {
                    agent.leave_link(is_across);
                    self.output.events.push((index, AgentEvent::LinkExited));
                }
                continue;
            }
            agent.finish_boarding();
            // A step on or off a platform is finished, whatever the request.
            let is_boarding = matches!(agent.state, AgentState::Boarding(_))
                && settings.link_handling != LinkHandling::LetGo;
            match request {
                _ if is_boarding => {}
                Some(request) => agent.take_request(request),
                None => agent.drop_request(),
            }
            if !(is_boarding || request.is_some() || settings.has_idle_physics || !shove.is_over())
            {
                self.output.motions[index] = Motion::Rest;
                continue;
            }
            bodies[key].velocity = last.velocity;
            if let Some(target) = request.and_then(|request| request.target) {
                props.note_pursued(target);
            }
            let path_request = request.filter(|_| !is_boarding).map(|request| PathRequest {
                feet,
                goal: request.goal,
                speed: request.speed,
                snap_distance: settings.planning.snap_distance,
                max_nodes: settings.planning.max_nodes,
                stuck_time: settings.planning.stuck_time,
                max_explore_distance: settings.planning.max_explore_distance,
                side: request.approach.lean,
                wall_margin: settings.planning.wall_margin,
                is_assigned: request.target.is_none(),
            });
            let speed = request.map_or(settings.speed, |request| request.speed);
            walkers.push(Walker {
                index,
                key,
                map: agent.map,
                feet,
                speed,
                path_request,
                ..Walker::default()
            });
        }
    }

    fn check_corridors(&mut self) {
        for walker in &mut self.crowd.walkers {
            let agent = &mut self.crowd.agents[walker.key];
            let Some(path_request) = &walker.path_request else { continue };
            let Some(map) = self.nav.map_mut(walker.map) else { continue };
            let Some((mesh, planner)) = map.planner_on(walker.platform()) else { continue };
            let mesh = mesh
                .among(self.walls, agent.request.and_then(|request| request.target))
                .colliding_with(self.inputs[walker.index].settings.props.mask);
            let costs = || (self.costs_of)(walker.index, mesh).bound_for(mesh, path_request.goal);
            agent.corridor.observe(mesh, planner, path_request, self.delta, costs);
            let is_shifting_prop =
                self.crowd.props.is_being_shifted(&self.inputs[walker.index].settings.props);
            watch_for_standstill(
                agent,
                path_request,
                is_shifting_prop,
                mesh.settings.scale(),
                self.delta,
            );
            map.note_goal(path_request.goal);
            if agent.corridor.pending().is_some() && walker.footing.is_none() {
                map.extend_floor(walker.feet, path_request.goal);
            }
            walker.needs_plan = agent.corridor.pending().is_some()
                && map.can_plan_from(walker.feet)
                && !agent.mesh_route.as_ref().is_some_and(|mesh_route| mesh_route.is_undecided());
        }
    }

    fn plan_paths(&mut self) {
        for walker in self.crowd.walkers.iter().filter(|walker| walker.needs_plan) {
            let agent = &mut self.crowd.agents[walker.key];
            let Some(path_request) = &walker.path_request else { continue };
            let Some(map) = self.nav.map_mut(walker.map) else { continue };
            if !map.grants_plan(agent.ticks_waited) {
                agent.ticks_waited += 1;
                continue;
            }
            let Some((mesh, planner)) = map.planner_on(walker.platform()) else { continue };
            let mesh = mesh
                .among(self.walls, agent.request.and_then(|request| request.target))
                .colliding_with(self.inputs[walker.index].settings.props.mask);
            let costs = (self.costs_of)(walker.index, mesh).bound_for(mesh, path_request.goal);
            let before = agent.monitor.is_tracking().then(|| agent.corridor.remaining());
            let had_path = agent.corridor.has_path();
            let Some(reason) = agent.corridor.replan(planner, mesh, &costs, path_request) else {
                continue;
            };
            if let Some(before) = before {
                agent.monitor.note_new_path(agent.corridor.remaining() - before);
            }
            agent.ticks_waited = 0;
            agent.settle_state();
            // A tile that is baked again and again must not hide that the agent is stuck.
            if reason != RepathReason::MeshChanged || agent.corridor.is_provisional() || !had_path {
                agent.monitor.recovery.note_headway(path_request.feet);
            }
            if reason == RepathReason::Stuck {
                agent.monitor.recovery.start_sidestep(path_request.feet, mesh.settings.scale());
            }
            self.output.events.push((walker.index, AgentEvent::PathChanged(reason)));
        }
    }
}
