//! One tick of a crowd. Each pass goes over all agents, and reads what the passes before it left.

use super::agent::{AgentKey, AgentState};
use super::agents::Crowd;
use super::avoidance::Body;
use super::corridor::{Pursuit, RepathReason, Steering};
use super::crossing::Crossing;
use super::order::{
    AgentEvent, AgentInput, AgentMotion, AgentSettings, CrowdOutput, LinkHandling, Order,
};
use super::spiral::Spiral;
use crate::base::on_plane;
use crate::nav::mesh::Location;
use crate::nav::query::{Costs, MeshQuery, PathStatus};
use crate::nav::world::{MapKey, NavMap, NavWorld};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Metres ahead at which a flanker's curve is checked against the mesh.
const FEELER: f32 = 0.6;

/// An agent that has an order and is not on a link, for the length of one tick.
pub(super) struct Walker {
    /// The number of its input.
    index: usize,
    key: AgentKey,
    map: MapKey,
    pursuit: Pursuit,
    needs_plan: bool,
    location: Option<Location>,
    end: Option<Vec3>,
    wanted: Vec2,
    velocity: Vec2,
}

struct Tick<'a, F> {
    crowd: &'a mut Crowd,
    nav: &'a mut NavWorld,
    inputs: &'a [AgentInput],
    output: &'a mut CrowdOutput,
    costs_of: F,
    delta: f32,
}

impl Crowd {
    /// `costs_of` gives what a mesh costs the agent of the input with that number.
    pub fn step(
        &mut self,
        nav: &mut NavWorld,
        inputs: &[AgentInput],
        costs_of: impl Fn(usize, MeshQuery) -> Costs,
        delta: f32,
        output: &mut CrowdOutput,
    ) {
        output.events.clear();
        output.motions.clear();
        output.motions.resize(inputs.len(), AgentMotion::Hold);
        let mut tick = Tick { crowd: self, nav, inputs, output, costs_of, delta };
        if delta > 0.0 {
            tick.take_orders_and_cross_links();
            tick.check_corridors();
            tick.plan_paths();
            tick.steer();
            tick.avoid();
            tick.commit_motions();
        }
        output.events.sort_by_key(|&(index, _)| index);
    }
}

impl<F: Fn(usize, MeshQuery) -> Costs> Tick<'_, F> {
    fn take_orders_and_cross_links(&mut self) {
        let Crowd { agents, bodies, walkers, .. } = self.crowd;
        walkers.clear();
        for (index, &AgentInput { agent: key, feet, order, settings }) in
            self.inputs.iter().enumerate()
        {
            let Some(agent) = agents.get_mut(key).filter(|agent| self.nav.map(agent.map).is_some())
            else {
                continue;
            };
            let last = std::mem::replace(
                &mut bodies[key],
                Body::standing(agent.map, feet, settings.avoidance_priority),
            );
            if let AgentState::OnLink(crossing) = &mut agent.state {
                let is_supported = crossing.is_supported(self.nav.features());
                let is_across = match settings.link_handling {
                    LinkHandling::Wait if is_supported => continue,
                    LinkHandling::Carry if is_supported => {
                        let is_across;
                        (self.output.motions[index], is_across) =
                            crossing.advance(feet, self.delta);
                        if !is_across {
                            continue;
                        }
                        true
                    }
                    _ => false,
                };
                agent.leave_link(is_across);
                self.output.events.push((index, AgentEvent::LinkExited));
            } else if let Some(order) = order {
                agent.take_order(order);
                bodies[key].velocity = last.velocity;
                let AgentSettings {
                    snap_distance,
                    max_nodes,
                    stuck_time,
                    max_explore_distance,
                    ..
                } = settings;
                let Order { goal, speed, approach: Spiral { lean: side, .. }, .. } = order;
                walkers.push(Walker {
                    index,
                    key,
                    map: agent.map,
                    pursuit: Pursuit {
                        feet,
                        goal,
                        speed,
                        snap_distance,
                        max_nodes,
                        stuck_time,
                        max_explore_distance,
                        side,
                    },
                    needs_plan: false,
                    location: None,
                    end: None,
                    wanted: Vec2::ZERO,
                    velocity: Vec2::ZERO,
                });
            } else {
                (agent.state, agent.order, agent.next_position) = (AgentState::Idle, None, None);
                self.output.motions[index] = AgentMotion::Rest;
            }
        }
    }

    fn check_corridors(&mut self) {
        for walker in &mut self.crowd.walkers {
            let (agent, Some(map)) =
                (&mut self.crowd.agents[walker.key], self.nav.map_mut(walker.map))
            else {
                continue;
            };
            let ((mesh, planner), is_resting) =
                (map.planner(), matches!(agent.state, AgentState::Arrived));
            agent.corridor.observe(mesh, &walker.pursuit, self.delta, is_resting, |from, to| {
                planner.connects(mesh, &(self.costs_of)(walker.index, mesh), from, to)
            });
            map.note_goal(walker.pursuit.goal);
            walker.needs_plan =
                agent.corridor.pending().is_some() && map.can_plan_from(walker.pursuit.feet);
        }
    }

    fn plan_paths(&mut self) {
        for walker in self.crowd.walkers.iter().filter(|walker| walker.needs_plan) {
            let (agent, Some(map)) =
                (&mut self.crowd.agents[walker.key], self.nav.map_mut(walker.map))
            else {
                continue;
            };
            if !map.grants_plan(agent.ticks_waited) {
                agent.ticks_waited += 1;
                continue;
            }
            let (mesh, planner) = map.planner();
            let costs = (self.costs_of)(walker.index, mesh);
            let Some(reason) = agent.corridor.replan(planner, mesh, &costs, &walker.pursuit) else {
                continue;
            };
            agent.ticks_waited = 0;
            agent.settle_state();
            if reason == RepathReason::Stuck {
                agent.sidestep.start(walker.pursuit.feet);
            }
            self.output.events.push((walker.index, AgentEvent::PathChanged(reason)));
            let is_unreachable = agent.corridor.status() == PathStatus::Unreachable;
            if !std::mem::replace(&mut agent.has_told_unreachable, is_unreachable) && is_unreachable
            {
                self.output.events.push((walker.index, AgentEvent::Unreachable));
            }
        }
    }

    /// Finds the velocity that each would take if it were alone.
    fn steer(&mut self) {
        for walker in &mut self.crowd.walkers {
            let agent = &mut self.crowd.agents[walker.key];
            let Some((order, map)) = agent.order.zip(self.nav.map(walker.map)) else { continue };
            let (feet, length) = (walker.pursuit.feet, order.speed * self.delta);
            let mut stride = Vec2::ZERO;
            agent.next_position = match agent.corridor.steer(feet, length) {
                Steering::Wait => None,
                Steering::Enter(placed) => {
                    let crossing = Crossing::begin(placed, order.speed, self.nav.features());
                    agent.state = AgentState::OnLink(Box::new(crossing));
                    self.output.events.push((walker.index, AgentEvent::LinkEntered(placed.link)));
                    Some(placed.link.to)
                }
                Steering::Toward { point, is_end } => {
                    let gap = (point - feet).xz();
                    walker.end = (is_end && agent.corridor.status() == PathStatus::Complete)
                        .then_some(point);
                    if walker.end.is_none() {
                        stride = gap.clamp_length_max(length);
                    } else if !matches!(agent.state, AgentState::Arrived) {
                        stride = approach(order.approach, gap, length, |curved| {
                            let ahead =
                                feet + on_plane(curved.normalize_or_zero() * FEELER.max(length));
                            let costs = (self.costs_of)(walker.index, map.mesh());
                            agent.corridor.swerve(map.mesh(), &costs, ahead).is_some()
                        });
                    }
                    Some(point)
                }
            };
            walker.wanted = stride / self.delta;
            walker.velocity = agent.sidestep.steer(walker.wanted, self.delta);
            walker.location = agent.corridor.location();
            self.crowd.bodies[walker.key].heading = walker.wanted.normalize_or_zero();
        }
    }

    /// Each sees the others' headings of this tick, and their velocities of the last.
    fn avoid(&mut self) {
        let mut avoidance = std::mem::take(&mut self.crowd.avoidance);
        avoidance.index(self.crowd.bodies(), self.crowd.seed);
        for walker in &mut self.crowd.walkers {
            let Some(mesh) = self.nav.map(walker.map).map(NavMap::mesh) else { continue };
            if walker.wanted != Vec2::ZERO {
                walker.velocity =
                    avoidance.avoid(walker.key, walker.velocity, mesh.settings, self.delta);
            }
            // Neither avoidance nor a sidestep knows of walls and rims.
            if let Some(location) = walker.location.filter(|_| walker.velocity != walker.wanted) {
                walker.velocity = mesh.slide(location, walker.velocity);
            }
        }
        self.crowd.avoidance = avoidance;
    }

    fn commit_motions(&mut self) {
        for &Walker { index, key, ref pursuit, location, end, velocity, .. } in &self.crowd.walkers
        {
            let rise = location.map_or(0.0, |location| location.point.y - pursuit.feet.y);
            self.crowd.bodies[key].velocity = velocity;
            self.output.motions[index] =
                AgentMotion::Walk { velocity: on_plane(velocity).with_y(rise / self.delta), end };
        }
    }
}

/// The last stretch to a goal that is `gap` away: along the spiral where that `may_curve`, else straight.
fn approach(spiral: Spiral, gap: Vec2, length: f32, may_curve: impl FnOnce(Vec2) -> bool) -> Vec2 {
    let curved = spiral.step(gap, length);
    if spiral.lean == 0.0 || may_curve(curved) {
        curved
    } else {
        Spiral { lean: 0.0, ..spiral }.step(gap, length)
    }
}
