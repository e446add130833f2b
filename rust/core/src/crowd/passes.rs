//! One tick of a crowd. Each pass goes over all agents, and reads what the passes before it left.

use super::agent::{Agent, AgentState};
use super::agents::Crowd;
use super::arrival::is_within;
use super::avoidance::Body;
use super::corridor::{CORNER_REACH, Pursuit, RepathReason};
use super::order::{AgentEvent, AgentInput, AgentMotion, CrowdOutput, LinkHandling, Walk};
use super::verdict::TRIES;
use super::walker::{Footing, Walker};
use crate::base::{flat_distance, on_plane};
use crate::collision::Mirror;
use crate::nav::query::{Costs, MeshQuery, PathStatus};
use crate::nav::world::{Features, NavWorld};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Gives what a mesh costs the agent of the input with some number.
pub trait CostsOf: Fn(usize, MeshQuery) -> Costs {}

impl<F: Fn(usize, MeshQuery) -> Costs> CostsOf for F {}

pub(super) struct Tick<'a, F> {
    pub crowd: &'a mut Crowd,
    pub nav: &'a mut NavWorld,
    /// The level's colliders.
    pub walls: Option<&'a Mirror>,
    pub inputs: &'a [AgentInput],
    pub output: &'a mut CrowdOutput,
    pub costs_of: F,
    pub delta: f32,
}

impl Crowd {
    /// `costs_of` gives what a mesh costs the agent of the input with that number.
    pub fn step(
        &mut self,
        (nav, walls): (&mut NavWorld, Option<&Mirror>),
        inputs: &[AgentInput],
        costs_of: impl Fn(usize, MeshQuery) -> Costs,
        delta: f32,
        output: &mut CrowdOutput,
    ) {
        output.events.clear();
        output.fixture_events.clear();
        output.motions.clear();
        output.motions.resize(inputs.len(), AgentMotion::Hold);
        self.ticks += 1;
        let mut tick = Tick { crowd: self, nav, walls, inputs, output, costs_of, delta };
        if delta > 0.0 {
            tick.take_orders_and_cross_links();
            tick.find_decks();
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
            tick.give_verdicts();
        }
        output.events.sort_by_key(|&(index, _)| index);
    }
}

/// The motion of an agent that is on a link, and whether it leaves it: across, or where it is.
fn cross(
    agent: &mut Agent,
    input: &AgentInput,
    features: &Features,
    scale: f32,
    delta: f32,
) -> (AgentMotion, Option<bool>) {
    let AgentState::OnLink(crossing) = &mut agent.state else { return (AgentMotion::Hold, None) };
    let AgentInput { feet, order, settings, .. } = *input;
    let is_supported = crossing.is_supported(features);
    match settings.link_handling {
        LinkHandling::Wait
            if is_supported && order.is_some() && crossing.is_near(feet, 8.0 * scale) =>
        {
            crossing.progress.travelled = crossing.progress.link.from.distance(feet);
            (AgentMotion::Hold, None)
        }
        LinkHandling::Carry if is_supported && crossing.still_holds(feet, 0.5 * scale) => {
            let is_held = agent.claim.as_ref().is_some_and(|claim| claim.hold.is_some());
            let speed =
                if is_held { 0.0 } else { order.map_or(settings.speed, |order| order.speed) };
            let (motion, is_across) = crossing.advance(feet, speed * delta);
            (motion, is_across.then_some(true))
        }
        _ => (AgentMotion::Hold, Some(false)),
    }
}

impl<F: CostsOf> Tick<'_, F> {
    fn take_orders_and_cross_links(&mut self) {
        let Crowd { agents, bodies, walkers, .. } = self.crowd;
        walkers.clear();
        for (index, input) in self.inputs.iter().enumerate() {
            let AgentInput { agent: key, feet, order, settings, shove, .. } = *input;
            let Some((agent, map)) = agents
                .get_mut(key)
                .and_then(|agent| self.nav.map(agent.map).map(|map| (agent, map)))
            else {
                continue;
            };
            let (size, priority) = (map.mesh().settings, settings.avoidance_priority);
            let standing = Body {
                feet,
                radius: size.agent_radius,
                height: size.agent_height,
                priority,
                ..Body::default()
            };
            let last = std::mem::replace(&mut bodies[key], standing);
            if map.shift() != Vec3::ZERO {
                agent.shift(map.shift());
            }
            if matches!(agent.state, AgentState::OnLink(_)) {
                let leaves;
                (self.output.motions[index], leaves) =
                    cross(agent, input, self.nav.features(), size.scale(), self.delta);
                if let Some(is_across) = leaves {
                    agent.leave_link(is_across);
                    self.output.events.push((index, AgentEvent::LinkExited));
                }
                continue;
            }
            agent.finish_boarding();
            // A step on or off a platform is finished, whatever the order.
            let is_boarding = matches!(agent.state, AgentState::Boarding(_))
                && settings.link_handling != LinkHandling::LetGo;
            match order {
                _ if is_boarding => {}
                Some(order) => agent.take_order(order),
                None => agent.drop_order(),
            }
            if !(is_boarding || order.is_some() || settings.has_idle_physics || !shove.is_over()) {
                self.output.motions[index] = AgentMotion::Rest;
                continue;
            }
            bodies[key].velocity = last.velocity;
            let pursuit = order.filter(|_| !is_boarding).map(|order| Pursuit {
                feet,
                goal: order.goal,
                speed: order.speed,
                snap_distance: settings.snap_distance,
                max_nodes: settings.max_nodes,
                stuck_time: settings.stuck_time,
                max_explore_distance: settings.max_explore_distance,
                side: order.approach.lean,
                wall_margin: settings.wall_margin,
                is_assigned: order.target.is_none(),
            });
            let speed = order.map_or(settings.speed, |order| order.speed);
            walkers.push(Walker {
                index,
                key,
                map: agent.map,
                feet,
                speed,
                pursuit,
                ..Walker::default()
            });
        }
    }

    /// Puts those who are on a platform in its space, and aims those whose goal is on another mesh at a gangway.
    fn find_decks(&mut self) {
        for walker in &mut self.crowd.walkers {
            let (agent, Some(map)) =
                (&mut self.crowd.agents[walker.key], self.nav.map_mut(walker.map))
            else {
                continue;
            };
            if map.transit().decks().len() == 0 && agent.voyage.is_none()
                || matches!(agent.state, AgentState::Boarding(_))
            {
                continue;
            }
            let place = map.place_of(walker.feet, map.mesh().settings.agent_height);
            let goal = walker
                .pursuit
                .map_or(place, |pursuit| map.place_of(pursuit.goal, pursuit.snap_distance));
            walker.deck = place
                .platform()
                .and_then(|node| Some(Footing::on(node, map.transit().deck(node)?, walker.feet)));
            walker.feet = walker.to_world(place.point);
            let voyage = agent.voyage.get_or_insert_default();
            let reason = if voyage.place.deck == place.deck {
                RepathReason::TargetMoved
            } else {
                RepathReason::LeftPath
            };
            let mut change = voyage.locate(place, goal).then_some(reason);
            if voyage.is_due(map, self.delta)
                && map.can_plan_from(walker.feet)
                && map.grants_plan(u32::MAX)
            {
                let costs = (self.costs_of)(walker.index, map.mesh());
                change = change.or(voyage
                    .choose(map, &costs, self.walls)
                    .then_some(RepathReason::MeshChanged));
            }
            let elsewhere =
                || walker.to_mesh(map.pose_of(goal.platform()).transform_point3(goal.point));
            let aim = match voyage.gangway() {
                Some(gangway) => gangway.from.point,
                None if place.platform() == goal.platform() => goal.point,
                None => elsewhere(),
            };
            walker.pursuit =
                walker.pursuit.map(|pursuit| Pursuit { feet: place.point, goal: aim, ..pursuit });
            if let Some(reason) = change {
                agent.start_over(agent.corridor.pending().unwrap_or(reason));
                agent.settle_state();
            }
            agent.voyage.take_if(|_| map.transit().decks().len() == 0);
        }
    }

    fn check_corridors(&mut self) {
        for walker in &mut self.crowd.walkers {
            let (agent, Some(pursuit), Some(map)) =
                (&mut self.crowd.agents[walker.key], &walker.pursuit, self.nav.map_mut(walker.map))
            else {
                continue;
            };
            let Some((mesh, planner)) = map.planner_on(walker.platform()) else { continue };
            let mesh = mesh.among(self.walls, agent.order.and_then(|order| order.target));
            let is_resting = matches!(agent.state, AgentState::Arrived)
                || agent.is_queued()
                || agent.way.is_giving_way()
                || agent.verdict.is_resting()
                || agent.verdict.falls_short();
            let costs = || (self.costs_of)(walker.index, mesh).bound_for(mesh, pursuit.goal);
            agent.corridor.observe((mesh, planner), pursuit, self.delta, is_resting, costs);
            map.note_goal(pursuit.goal);
            walker.needs_plan = agent.corridor.pending().is_some()
                && map.can_plan_from(walker.feet)
                && !agent.voyage.as_ref().is_some_and(|voyage| voyage.is_undecided());
        }
    }

    fn plan_paths(&mut self) {
        for walker in self.crowd.walkers.iter().filter(|walker| walker.needs_plan) {
            let (agent, Some(pursuit), Some(map)) =
                (&mut self.crowd.agents[walker.key], &walker.pursuit, self.nav.map_mut(walker.map))
            else {
                continue;
            };
            if !map.grants_plan(agent.ticks_waited) {
                agent.ticks_waited += 1;
                continue;
            }
            let Some((mesh, planner)) = map.planner_on(walker.platform()) else { continue };
            let mesh = mesh.among(self.walls, agent.order.and_then(|order| order.target));
            let costs = (self.costs_of)(walker.index, mesh).bound_for(mesh, pursuit.goal);
            let before = agent.verdict.is_tracking().then(|| agent.corridor.remaining());
            let Some(reason) = agent.corridor.replan(planner, mesh, &costs, pursuit) else {
                continue;
            };
            before.into_iter().for_each(|before| {
                agent.verdict.note_new_path(agent.corridor.remaining() - before)
            });
            agent.ticks_waited = 0;
            agent.settle_state();
            if reason == RepathReason::Stuck && !agent.detour.is_active() {
                agent.sidestep.start(pursuit.feet);
            }
            self.output.events.push((walker.index, AgentEvent::PathChanged(reason)));
        }
    }

    /// Holds each velocity to the agent's gait and to the mesh.
    fn commit_motions(&mut self) {
        let Crowd { agents, bodies, walkers, avoidance, .. } = self.crowd;
        for walker in walkers.iter() {
            let (agent, body, delta) =
                (&mut agents[walker.key], &mut bodies[walker.key], self.delta);
            let AgentInput { facing, shove, settings, .. } = self.inputs[walker.index];
            let is_boarding = matches!(agent.state, AgentState::Boarding(_));
            let mesh = walker.mesh(self.nav).filter(|_| !is_boarding);
            let ground = std::cell::LazyCell::new(|| walker.ground(mesh?));
            let is_on_course = walker.is_on_course && !body.is_pinned;
            let on_mesh = |velocity: Vec2, slack: f32| {
                let is_safe = velocity == Vec2::ZERO || is_on_course && velocity == walker.wanted;
                let Some((mesh, from)) =
                    mesh.filter(|_| !is_safe).and_then(|mesh| Some((mesh, (*ground)?)))
                else {
                    return velocity;
                };
                let target = walker.to_mesh(walker.feet + on_plane(velocity * delta));
                let end = mesh.slide(from, target).point;
                let end = end.move_towards(target.with_y(end.y), slack * mesh.settings.scale());
                if end.xz() == target.xz() {
                    velocity
                } else {
                    (walker.gap_to(end) / delta).clamp_length_max(velocity.length())
                }
            };
            let mut free = on_mesh(walker.velocity, 0.0);
            if is_boarding || free.distance(walker.velocity) > 0.01 * walker.speed {
                free = avoidance.stop_short(body, &walker.near, free, delta);
            }
            let is_stalled = !walker.near.is_empty()
                && (body.is_pinned
                    || free.dot(walker.wanted) < 0.3 * walker.wanted.length_squared());
            agent.way.note_stall(is_stalled && !agent.way.is_giving_way(), delta);

            // Whoever makes room for a moment does not turn away for that.
            let is_stepping_aside =
                walker.wanted == Vec2::ZERO || walker.pursuit.is_none() && !is_boarding;
            let (limited, heading) = settings.gait.limit(
                body.velocity,
                free,
                facing.filter(|_| !is_stepping_aside),
                delta,
            );
            body.velocity = if limited == free { free } else { on_mesh(limited, CORNER_REACH) };
            let velocity = if shove.is_over() {
                body.velocity
            } else {
                on_mesh(shove.joined_by(body.velocity), 0.0)
            };
            let floor =
                match agent.next_position {
                    Some(target) if is_boarding => Some(walker.feet.lerp(
                        target,
                        (walker.speed * delta / walker.feet.distance(target)).min(1.0),
                    )),
                    _ => walker.location.map(|location| walker.to_world(location.point)),
                };
            let rise = floor.map_or(0.0, |floor| floor.y - walker.feet.y);
            let (carriage, spin) =
                walker.deck.as_ref().map_or((Vec3::ZERO, 0.0), |deck| (deck.carriage, deck.spin));
            self.output.motions[walker.index] = AgentMotion::Walk(Walk {
                velocity: on_plane(velocity).with_y(rise / delta),
                heading: if is_stepping_aside { Vec2::ZERO } else { heading },
                end: walker.end,
                carriage,
                spin,
            });
        }
    }

    fn give_verdicts(&mut self) {
        for walker in &self.crowd.walkers {
            let agent = &mut self.crowd.agents[walker.key];
            let (Some(pursuit), Some(order)) = (&walker.pursuit, agent.order) else { continue };
            let scale = self.crowd.bodies[walker.key].radius / 0.4;
            let (stop_distance, is_giving_way) =
                (order.approach.stop_distance, agent.way.is_giving_way());
            let is_at_end = walker.end.is_some_and(|end| {
                is_within(flat_distance(end, walker.feet), stop_distance.max(0.05 * scale))
            });
            let is_trying = walker.wanted != Vec2::ZERO && !is_giving_way && !agent.is_queued();
            let is_short = is_at_end && stop_distance > 0.0 && !order.has_arrived;
            let Agent { verdict, corridor, voyage, claim, .. } = agent;
            verdict
                .watch(pursuit, (is_trying, is_short), scale, self.delta, || corridor.remaining());
            let beyond =
                voyage.as_ref().filter(|voyage| !voyage.is_direct()).map(|voyage| voyage.rest());
            if is_giving_way || claim.is_some() || beyond.is_some() {
                let left =
                    corridor.is_planned().then(|| corridor.remaining() + beyond.unwrap_or(0.0));
                left.into_iter().for_each(|left| verdict.note_delay(left, scale, self.delta));
            } else if is_at_end
                || is_trying && verdict.has_passed_delay(scale, || corridor.remaining())
            {
                verdict.forget_delay();
            }
            verdict.is_on_the_spot = is_at_end && stop_distance <= 0.0;

            let is_hopeless = voyage.as_ref().is_some_and(|voyage| voyage.is_hopeless());
            let is_unreachable = is_hopeless
                || verdict.falls_short()
                || if corridor.is_planned() {
                    corridor.status() == PathStatus::Unreachable
                } else {
                    verdict.is_unreachable
                };
            let has_waited_out = verdict.is_delayed_too_long(pursuit.stuck_time)
                || claim
                    .as_ref()
                    .is_some_and(|claim| claim.idle_time >= TRIES * pursuit.stuck_time);
            let is_blocked =
                !is_unreachable && (has_waited_out || verdict.is_out_of_tries(pursuit.stuck_time));
            for (told, is_so, event) in [
                (&mut verdict.is_unreachable, is_unreachable, AgentEvent::Unreachable),
                (&mut verdict.is_blocked, is_blocked, AgentEvent::Blocked),
            ] {
                if !std::mem::replace(told, is_so) && is_so {
                    self.output.events.push((walker.index, event));
                }
            }
        }
    }
}
