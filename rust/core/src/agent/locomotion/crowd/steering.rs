//! The pass that finds the velocity which each agent would take if it were alone.

use super::agent::{AgentState, CrowdAgent};
use super::boarding::Boarding;
use super::corridor::{CORRIDOR, Corridor, PathRequest, Steering};
use super::crossing::Crossing;
use super::margin;
use super::passes::{CostsOf, Tick};
use super::request::CrowdSettings;
use super::walker::{Footing, Walker};
use crate::agent::movement::{AgentEvent, Gait, MoveRequest, Spiral};
use crate::base::{flat_distance, on_plane, tuning};
use crate::nav::mesh::{LinkKind, Location};
use crate::nav::query::{Costs, FilteredMesh, MeshQuery, PathStatus};
use crate::nav::world::NavMap;
use crate::traffic::{Claim, Stage, Want};
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::f32::consts::FRAC_PI_2;

tuning! {
    /// Scaled metres are those of the default agent, and grow with an agent's size.
    STEERING: SteeringSettings {
        /// Scaled metres ahead at which a flanker's curve is checked against the mesh. Less lets it
        /// curve into a wall.
        curve_lookahead: f32 = 0.6,
        /// Scaled metres by which an agent may swing wide of a corner. Less makes it brake harder for
        /// each.
        corner_slack: f32 = 0.12,
        /// The share of its speed at which an agent goes back to its post or out of a doorway. More
        /// shoves its neighbours.
        stroll_share: f32 = 0.5,
        /// An agent within `corner_reach` divided by this of its corridor needs no check against the
        /// mesh. Less lets it drift off the mesh.
        on_course_divisor: f32 = 2.0,
        /// An agent stands still within `corner_reach` divided by this of an end that is not its goal.
        /// More makes it jitter there.
        end_divisor: f32 = 4.0,
        /// A queued agent does not move up by less than its radius divided by this. More keeps a queue
        /// shuffling.
        queue_divisor: f32 = 8.0,
        /// The widest wall margin that is kept, in agent radii. More reads many polygons in each tick.
        max_wall_margin: f32 = 10.0,
        /// The wall margin shrinks to nothing over this many margins before the end of the walk. Less
        /// makes the last turn sharp.
        margin_taper: f32 = 3.0,
    }
}

impl<F: CostsOf> Tick<'_, F> {
    pub(super) fn steer(&mut self) {
        for walker in &mut self.crowd.walkers {
            let agent = &mut self.crowd.agents[walker.key];
            let Some(map) = self.nav.map(walker.map) else { continue };
            let settings = &self.inputs[walker.index].settings;
            let step = match (walker.path_request, agent.request, map.mesh_of(walker.platform())) {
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
                    let step = follower.follow(costs);
                    if let AgentState::OnLink(crossing) = &agent.state {
                        self.output
                            .events
                            .push((index, AgentEvent::LinkEntered(crossing.progress.link)));
                    }
                    step
                }
                _ => stroll_back(agent, walker, settings.gait, self.delta),
            };
            walker.wanted = step / self.delta;
            walker.velocity = agent.monitor.recovery.sidestep(walker.wanted, self.delta);
        }
    }
}

/// The step of an agent that is on a boarding link.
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
        (CORRIDOR.corner_reach * scale / 2.0).max(walker.speed * delta),
        delta,
    ) else {
        boarding.is_over = true;
        return Vec2::ZERO;
    };
    walker.footing = underfoot
        .and_then(|node| Some(Footing::on(node, transit.platform_mesh(node)?, walker.feet)));
    walker.feet += walker.footing.as_ref().map_or(Vec3::ZERO, |footing| footing.carriage);
    agent.next_position = Some(target);
    let gap = (target - walker.feet).xz();
    gap.clamp_length_max(walker.speed.min(gait.braking_speed(gap.length(), 0.0, delta)) * delta)
}

/// The step that takes an idle agent back to where it stood before it made room.
fn stroll_back(agent: &mut CrowdAgent, walker: &Walker, gait: Gait, delta: f32) -> Vec2 {
    let Some((post, time_left)) = &mut agent.post else { return Vec2::ZERO };
    *time_left -= delta;
    let gap = walker.gap_to(post.point);
    let length =
        (walker.speed * STEERING.stroll_share).min(gait.braking_speed(gap.length(), 0.0, delta))
            * delta;
    let is_there = gap.length() <= length && !agent.right_of_way.is_giving_way();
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
    /// The step along the path for this tick, in metres.
    fn follow(&mut self, costs: impl Fn() -> Costs) -> Vec2 {
        let feet = self.path_request.feet;
        let steering = self.agent.corridor.steer(self.mesh, feet);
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
        if self.enter_link(steering) {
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
            return way_out * self.request.speed * STEERING.stroll_share * self.delta;
        }
        let length = self.step_length(is_end, leads_to_goal);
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
        let is_astray = |at: Location| {
            flat_distance(at.point, feet)
                > CORRIDOR.corner_reach * scale / STEERING.on_course_divisor
        };
        walker.is_on_course = aside.is_none() && !walker.location.is_some_and(is_astray);
        let gap = walker.gap_to(point);
        let step = if is_last_stretch {
            let spiral = Spiral {
                lean: if aside.is_some() { 0.0 } else { request.approach.lean },
                stop_distance: if request.is_passing {
                    0.0
                } else {
                    request.approach.stop_distance
                },
            };
            approach(spiral, gap, length, |curved| {
                let ahead = walker.feet
                    + on_plane(
                        curved.normalize_or_zero() * (STEERING.curve_lookahead * scale).max(length),
                    );
                agent.corridor.swerve(*mesh, &costs(), walker.to_mesh(ahead))
            })
        } else if is_end && gap.length() < CORRIDOR.corner_reach * scale / STEERING.end_divisor {
            Vec2::ZERO
        } else {
            gap.clamp_length_max(length)
        };
        walker.location = agent.corridor.location();
        aside.map_or(step, |aside| {
            walker.gap_to(aside).clamp_length_max(if is_end { step.length() } else { length })
        })
    }

    /// Starts the agent across a link or a boarding link, if it is at one and has its turn. Returns
    /// whether that takes up this tick.
    fn enter_link(&mut self, steering: Steering) -> bool {
        let agent = &mut *self.agent;
        let reach = CORRIDOR.link_reach * CORRIDOR.corner_reach * self.mesh.settings.scale();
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
                // The agent's next tick is on the boarding link, and it may still walk in this one.
                return false;
            }
            (None, Steering::Enter(placed))
                if placed.link.kind == LinkKind::Platform && agent.mesh_route.is_some() =>
            {
                return false;
            }
            (_, Steering::Enter(placed)) if !self.settings.is_shoved => {
                agent.state = AgentState::OnLink(Box::new(Crossing::begin(placed)));
                agent.next_position = Some(placed.link.to);
            }
            _ => return false,
        }
        true
    }

    /// The length of this tick's step: as long as the agent's speed, its queue, the corners ahead and
    /// its end allow.
    fn step_length(&self, is_end: bool, leads_to_goal: bool) -> f32 {
        let gait = self.settings.gait;
        let corridor = &self.agent.corridor;
        let delta = self.delta;
        let claim = self.agent.claim.as_deref();
        let room = claim.and_then(|claim| {
            let room = if corridor.is_stale() { 0.0 } else { claim.distance - claim.hold? };
            claim
                .hold
                .map(|_| if room < claim.radius / STEERING.queue_divisor { 0.0 } else { room })
        });
        let mut speed = room.map_or(self.request.speed, |room| {
            self.request.speed.min(room / delta).min(gait.braking_speed(room, 0.0, delta))
        });
        if gait.acceleration > 0.0 {
            let slack = STEERING.corner_slack * self.mesh.settings.scale()
                + self.path_request.wall_margin / 2.0;
            let stop_distance =
                if leads_to_goal { self.request.approach.stop_distance.max(0.0) } else { 0.0 };
            let mut last = self.path_request.feet;
            let mut walked = 0.0;
            let mut heading = None;
            let mut last_stretch = 0.0;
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
                last_stretch = length;
                if walked > horizon {
                    return speed * delta;
                }
            }
            let stops = last == corridor.end()
                && claim.is_none()
                && !self.request.is_passing
                && corridor.status() != PathStatus::Partial;
            let (left, final_speed) = if stops {
                // An agent arrives only on its last straight stretch, so it must not come to rest before that.
                let to_last_stretch = if is_end { 0.0 } else { walked - last_stretch + slack };
                (
                    (walked - stop_distance).max(to_last_stretch),
                    self.request.final_speed(self.path_request.feet),
                )
            } else {
                (walked, gait.corner_speed(FRAC_PI_2, slack))
            };
            speed = speed.min(gait.braking_speed(left, final_speed, delta));
        }
        speed * delta
    }
}

/// The end of a step toward the next corner, bent away from the walls. The margin shrinks toward the end
/// of the walk.
fn clear_of_walls(
    corridor: &Corridor,
    walker: &Walker,
    mesh: &FilteredMesh,
    corner: Vec3,
    margin: f32,
    step: f32,
) -> Option<Vec3> {
    let margin = margin.min(STEERING.max_wall_margin * mesh.query.settings.agent_radius);
    let margin =
        Some(corridor.point_ahead(0.0, STEERING.margin_taper * margin).1 / STEERING.margin_taper)
            .filter(|&margin| margin > step / 2.0)?;
    let ground = walker.ground(mesh)?;
    let feet = walker.to_mesh(walker.feet);
    let mut walls = SmallVec::<[_; 16]>::new();
    mesh.for_each_wall(ground, margin::WALL_MARGIN.outer_reach * margin, |from, to| {
        walls.push((from, to))
    });
    Some(
        feet + on_plane(
            margin::heading_clear_of(walls.into_iter(), ground.point, corner, margin) * step,
        ),
    )
}

/// A step on the last stretch to a goal that is `gap` away. It follows the spiral if `may_curve` allows
/// that, and is otherwise straight.
fn approach(spiral: Spiral, gap: Vec2, length: f32, may_curve: impl FnOnce(Vec2) -> bool) -> Vec2 {
    let curved = spiral.step(gap, length);
    if spiral.lean == 0.0 || may_curve(curved) {
        curved
    } else {
        Spiral { lean: 0.0, ..spiral }.step(gap, length)
    }
}
