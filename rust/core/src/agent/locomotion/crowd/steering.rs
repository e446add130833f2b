//! The pass that finds the velocity which each agent would take if it were alone.

use super::agent::{AgentState, CrowdAgent};
use super::boarding::Boarding;
use super::corridor::{CORNER_REACH, Corridor, PathRequest, Steering};
use super::crossing::Crossing;
use super::margin;
use super::passes::{CostsOf, Tick};
use super::request::CrowdSettings;
use super::walker::{Footing, Walker};
use crate::agent::movement::{AgentEvent, Gait, MoveRequest, Spiral};
use crate::base::{flat_distance, on_plane};
use crate::nav::mesh::{LinkKind, Location};
use crate::nav::query::{Costs, FilteredMesh, MeshQuery, PathStatus};
use crate::nav::world::NavMap;
use crate::traffic::{Claim, Stage, Want};
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::f32::consts::FRAC_PI_2;

/// Metres ahead at which a flanker's curve is checked against the mesh.
const FEELER: f32 = 0.6;
/// Metres by which the default agent may swing wide of a corner.
const CORNER_SLACK: f32 = 0.12;
/// The speed of an agent that goes back to its post or out of a doorway, as a share of its own.
const STROLL: f32 = 0.5;

impl<F: CostsOf> Tick<'_, F> {
    pub(super) fn steer(&mut self) {
        for walker in &mut self.crowd.walkers {
            let agent = &mut self.crowd.agents[walker.key];
            let Some(map) = self.nav.map(walker.map) else { continue };
            let settings = &self.inputs[walker.index].settings;
            let stride = match (walker.path_request, agent.request, map.mesh_of(walker.platform()))
            {
                _ if matches!(agent.state, AgentState::Boarding(_)) => {
                    board(agent, walker, map, settings.gait, self.delta)
                }
                (Some(path_request), Some(request), Some(mesh)) => {
                    let index = walker.index;
                    let costs = || (self.costs_of)(index, mesh).bound_for(mesh, path_request.goal);
                    let mut follower = PathFollower {
                        agent,
                        walker,
                        mesh,
                        request,
                        path_request,
                        settings,
                        delta: self.delta,
                    };
                    let stride = follower.follow(costs);
                    if let AgentState::OnLink(crossing) = &agent.state {
                        self.output
                            .events
                            .push((index, AgentEvent::LinkEntered(crossing.progress.link)));
                    }
                    stride
                }
                _ => stroll_back(agent, walker, settings.gait, self.delta),
            };
            walker.wanted = stride / self.delta;
            walker.velocity = agent.monitor.recovery.sidestep(walker.wanted, self.delta);
        }
    }
}

fn board(
    agent: &mut CrowdAgent,
    walker: &mut Walker,
    map: &NavMap,
    gait: Gait,
    delta: f32,
) -> Vec2 {
    let AgentState::Boarding(boarding) = &mut agent.state else { return Vec2::ZERO };
    let transit = map.transit();
    let scale = map.mesh().settings.scale();
    let Some((target, underfoot)) = boarding.steer(
        transit,
        walker.feet,
        (CORNER_REACH * scale / 2.0).max(walker.speed * delta),
        delta,
    ) else {
        boarding.is_over = true;
        return Vec2::ZERO;
    };
    walker.platform_mesh = underfoot
        .and_then(|node| Some(Footing::on(node, transit.platform_mesh(node)?, walker.feet)));
    walker.feet +=
        walker.platform_mesh.as_ref().map_or(Vec3::ZERO, |platform_mesh| platform_mesh.carriage);
    agent.next_position = Some(target);
    let gap = (target - walker.feet).xz();
    gap.clamp_length_max(walker.speed.min(gait.braking_speed(gap.length(), 0.0, delta)) * delta)
}

/// For an idle agent that has made room.
fn stroll_back(agent: &mut CrowdAgent, walker: &Walker, gait: Gait, delta: f32) -> Vec2 {
    let Some((post, time_left)) = &mut agent.post else { return Vec2::ZERO };
    *time_left -= delta;
    let gap = walker.gap_to(post.point);
    let length = (walker.speed * STROLL).min(gait.braking_speed(gap.length(), 0.0, delta)) * delta;
    let is_there = gap.length() <= length && !agent.way.is_giving_way();
    if is_there || *time_left <= 0.0 || post.platform() != walker.platform() {
        agent.post = None;
    }
    gap.clamp_length_max(length)
}

struct PathFollower<'a> {
    agent: &'a mut CrowdAgent,
    walker: &'a mut Walker,
    mesh: MeshQuery<'a>,
    request: MoveRequest,
    path_request: PathRequest,
    settings: &'a CrowdSettings,
    delta: f32,
}

impl PathFollower<'_> {
    /// The stride of this tick.
    fn follow(&mut self, costs: impl Fn() -> Costs) -> Vec2 {
        let feet = self.path_request.feet;
        let steering = self.agent.corridor.steer(feet);
        let (point, is_end) = match steering {
            Steering::Wait => {
                self.agent.next_position = None;
                return Vec2::ZERO;
            }
            Steering::Enter(placed) => (placed.link.from, false),
            Steering::Toward { point, is_end } => (point, is_end),
        };
        self.agent.next_position = Some(self.walker.to_world(point));
        self.walker.location = self.agent.corridor.location();
        if self.sets_foot(steering) {
            return Vec2::ZERO;
        }
        let Self { agent, walker, mesh, .. } = self;
        let leads_to_goal = agent.corridor.status() == PathStatus::Complete
            && agent.mesh_route.as_ref().is_none_or(|mesh_route| mesh_route.is_direct());
        let is_last_stretch = is_end && leads_to_goal && !agent.corridor.has_shut_door(*mesh);
        walker.end = is_last_stretch.then(|| walker.to_world(point));
        if agent.monitor.has_given_up
            || is_last_stretch && matches!(agent.state, AgentState::Arrived)
        {
            return Vec2::ZERO;
        }
        if let Some(way_out) = agent.claim.as_ref().and_then(|claim| claim.retreat) {
            return way_out * self.request.speed * STROLL * self.delta;
        }
        let length = self.stride_length(is_end, leads_to_goal);
        let scale = self.mesh.settings.scale();
        let Self { agent, walker, mesh, request, path_request, .. } = self;
        let is_flanking = is_last_stretch && request.approach.lean != 0.0;
        let aside =
            agent.monitor.recovery.detour.steer(feet, path_request.goal, scale).or_else(|| {
                let margin = path_request.wall_margin;
                let keeps_margin = margin > 0.0 && !is_flanking;
                if !keeps_margin {
                    return None;
                }
                clear_of_walls(
                    &agent.corridor,
                    walker,
                    &FilteredMesh::new(*mesh, &costs),
                    point,
                    margin,
                    length,
                )
            });
        let is_astray = |at: Location| flat_distance(at.point, feet) > CORNER_REACH * scale / 2.0;
        walker.is_on_course = aside.is_none() && !walker.location.is_some_and(is_astray);
        let gap = walker.gap_to(point);
        let stride = if is_last_stretch {
            let spiral = Spiral {
                lean: if aside.is_some() { 0.0 } else { request.approach.lean },
                ..request.approach
            };
            approach(spiral, gap, length, |curved| {
                let ahead = walker.feet
                    + on_plane(curved.normalize_or_zero() * (FEELER * scale).max(length));
                agent.corridor.swerve(*mesh, &costs(), walker.to_mesh(ahead))
            })
        } else if is_end && gap.length() < CORNER_REACH * scale / 4.0 {
            Vec2::ZERO
        } else {
            gap.clamp_length_max(length)
        };
        walker.location = agent.corridor.location();
        aside.map_or(stride, |aside| {
            walker.gap_to(aside).clamp_length_max(if is_end { stride.length() } else { length })
        })
    }

    /// Starts across a link or a boarding link, if it is at one and has its turn.
    fn sets_foot(&mut self, steering: Steering) -> bool {
        let agent = &mut *self.agent;
        let reach = 1.5 * CORNER_REACH * self.mesh.settings.scale();
        let remaining = |agent: &CrowdAgent| {
            agent.corridor.remaining()
                + agent.mesh_route.as_ref().map_or(0.0, |mesh_route| mesh_route.rest())
        };
        match (agent.claim.as_deref().copied(), steering) {
            (Some(claim), _) if claim.hold.is_some() => return false,
            (
                Some(Claim {
                    stage: Stage::Granted, want: Want::BoardingLink(boarding_link), ..
                }),
                _,
            ) => {
                if flat_distance(boarding_link.from.point, self.path_request.feet) > reach {
                    return false;
                }
                agent.state = AgentState::Boarding(Box::new(Boarding::begin(
                    boarding_link,
                    remaining(agent),
                )));
                if let Some(claim) = &mut agent.claim {
                    claim.stage = Stage::UnderWay;
                }
                // Its next tick is on the boarding link, and this one need not be lost.
                return false;
            }
            (None, Steering::Enter(placed))
                if placed.link.kind == LinkKind::Platform && agent.mesh_route.is_some() =>
            {
                return false;
            }
            (_, Steering::Enter(placed)) => {
                agent.state = AgentState::OnLink(Box::new(Crossing::begin(placed)));
                agent.next_position = Some(placed.link.to);
            }
            _ => return false,
        }
        true
    }

    /// As far as its speed, its queue, the corners ahead and its end allow.
    fn stride_length(&self, is_end: bool, leads_to_goal: bool) -> f32 {
        let gait = self.settings.gait;
        let corridor = &self.agent.corridor;
        let delta = self.delta;
        let claim = self.agent.claim.as_deref();
        let room = claim.and_then(|claim| {
            let room = if corridor.is_stale() { 0.0 } else { claim.distance - claim.hold? };
            claim.hold.map(|_| if room < claim.radius / 8.0 { 0.0 } else { room })
        });
        let mut speed = room.map_or(self.request.speed, |room| {
            self.request.speed.min(room / delta).min(gait.braking_speed(room, 0.0, delta))
        });
        if gait.acceleration > 0.0 {
            let slack =
                CORNER_SLACK * self.mesh.settings.scale() + self.path_request.wall_margin / 2.0;
            let stop_distance =
                if leads_to_goal { self.request.approach.stop_distance.max(0.0) } else { 0.0 };
            let mut last = self.path_request.feet;
            let mut walked = 0.0;
            let mut heading = None;
            let horizon = speed * speed / (2.0 * gait.acceleration) + stop_distance + speed * delta;
            for point in corridor.waypoints() {
                let (way, length) =
                    (point - std::mem::replace(&mut last, point)).xz().normalize_and_length();
                if length > slack / 4.0 && !is_end {
                    let angle = heading.get_or_insert(way).angle_to(way);
                    speed = speed.min(gait.braking_speed(
                        walked,
                        gait.corner_speed(angle, slack),
                        delta,
                    ));
                }
                walked += length;
                if walked > horizon {
                    return speed * delta;
                }
            }
            let stops = last == corridor.end()
                && claim.is_none()
                && corridor.status() != PathStatus::Partial;
            let (left, final_speed) = if stops {
                (walked - stop_distance, 0.0)
            } else {
                (walked, gait.corner_speed(FRAC_PI_2, slack))
            };
            speed = speed.min(gait.braking_speed(left, final_speed, delta));
        }
        speed * delta
    }
}

/// A stride toward the next corner, bent off the walls. The margin shrinks toward the end of the walk.
fn clear_of_walls(
    corridor: &Corridor,
    walker: &Walker,
    mesh: &FilteredMesh,
    corner: Vec3,
    margin: f32,
    stride: f32,
) -> Option<Vec3> {
    let margin = margin.min(10.0 * mesh.query.settings.agent_radius);
    let margin = Some(corridor.point_ahead(0.0, 3.0 * margin).1 / 3.0)
        .filter(|&margin| margin > stride / 2.0)?;
    let ground = walker.ground(mesh)?;
    let feet = walker.to_mesh(walker.feet);
    let mut walls = SmallVec::<[_; 16]>::new();
    mesh.for_each_wall(ground, margin::REACH[0] * margin, |from, to| walls.push((from, to)));
    Some(
        feet + on_plane(
            margin::heading_clear_of(walls.into_iter(), ground.point, corner, margin) * stride,
        ),
    )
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
