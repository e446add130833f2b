//! The passes in which agents deal with each other: making room, going round, and keeping clear.

use super::agent::{AgentState, CrowdAgent};
use super::avoidance::{Avoidance, NeighbourFilter};
use super::body::AvoidanceBody;
use super::passes::{CostsOf, Tick};
use super::push::Rank;
use super::recovery::Detour;
use super::request::CrowdInput;
use super::right_of_way::Intent;
use super::walker::Walker;
use super::walls::Walls;
use crate::agent::movement::RepathReason;
use crate::base::{flat_distance, tuning};
use crate::nav::query::{Disc, FilteredMesh, Planner};
use crate::nav::world::Place;
use glam::{Vec2, Vec3, Vec3Swizzles};

tuning! {
    /// How agents look for detours round those who stand, and go back after making room.
    SETTINGS: CrowdingSettings {
        /// How many agents of a crowd may search for a detour in one tick. More makes a jam's ticks slow.
        detours_per_tick: usize = 4,
        /// Seconds between two of one agent's looks for a detour. Less spends the budget on the same few.
        detour_interval: f32 = 0.5,
        /// Agent radii within which those who stand are planned round. Less leads a detour into others.
        detour_reach: f32 = 16.0,
        /// Agent radii along its path at which a detour may join that again. The first free place is taken.
        rejoining: [f32; 3] = [7.0, 10.0, 13.0],
        /// Seconds for which an idle agent tries to get back to where it stood. Less leaves it displaced.
        return_time: f32 = 5.0,
        /// Clearances that a settled agent may be pushed from its place before it has to walk back like any other.
        settled_range: f32 = 2.0,
        /// The share of its last velocity under which a body's real movement counts as being pinned. More
        /// takes a body that slides along a wall for pinned.
        pinned_share: f32 = 0.25,
        /// The share of the stop distance within which a detour ends. At 1 rounding could leave the
        /// agent short of arriving.
        stop_share: f32 = 0.95,
        /// Agent radii within which someone who stands ahead is in the way. More sends agents round
        /// those who do not block them.
        blocking_gap: f32 = 2.0,
    }
}

/// How far an agent goes before it stops, if it is on its last straight stretch. Otherwise infinite.
fn distance_left(agent: &CrowdAgent, walker: &Walker) -> f32 {
    match (walker.end, &agent.request) {
        (Some(end), Some(request)) if !agent.monitor.recovery.detour.is_active() => {
            (flat_distance(end, walker.feet) - request.approach.stop_distance).max(0.0)
        }
        _ => f32::INFINITY,
    }
}

/// Whether an agent that has been pushed off its place is still near it, and free to step back.
fn is_stepping_back(agent: &CrowdAgent, body: &AvoidanceBody) -> bool {
    let (Some(place), Some(request)) = (agent.settled_at, &agent.request) else { return false };
    let range = request.approach.stop_distance + SETTINGS.settled_range * body.clearance(body);
    place.distance(agent.corridor.end()) < body.radius / 2.0
        && flat_distance(agent.last_feet, place) < range
        && !agent.monitor.is_held_up()
}

fn intent_of(agent: &CrowdAgent, walker: &Walker, priority: f32) -> Intent {
    let is_going = walker.path_request.is_some() || matches!(agent.state, AgentState::Boarding(_));
    let has_destination = walker.path_request.is_some() && agent.claim.is_none();
    Intent {
        rank: Rank::of(agent.right_of_way.has_had_turn(), priority, agent.serial),
        heading: if is_going { walker.wanted.normalize_or_zero() } else { Vec2::ZERO },
        destination: has_destination.then(|| walker.to_world(agent.corridor.end())),
        distance_left: distance_left(agent, walker),
        is_stalled: agent.monitor.recovery.is_stalled(),
        is_held_up: agent.monitor.is_held_up(),
    }
}

fn filter_of<'a>(agent: &'a CrowdAgent, input: &'a CrowdInput) -> NeighbourFilter<'a> {
    let request = agent.request.as_ref().filter(|_| !yields_to_target(agent, input));
    NeighbourFilter { request, props: &input.settings.props }
}

fn yields_to_target(agent: &CrowdAgent, input: &CrowdInput) -> bool {
    input.settings.yields_to_target
        && matches!(agent.state, AgentState::Arrived)
        && agent.request.is_some_and(|request| request.target.is_some())
}

/// The corners of a detour, or `None` if there is no room for one. `discs` are those who stand near.
fn find_detour(
    agent: &CrowdAgent,
    walker: &Walker,
    mesh: &FilteredMesh,
    planner: &mut Planner,
    discs: &[Disc],
) -> Option<Vec<Vec3>> {
    let radius = mesh.query.settings.agent_radius;
    let stop_distance =
        walker.end.and(agent.request).map_or(0.0, |request| request.approach.stop_distance);
    let is_free =
        |point: &Vec3| discs.iter().all(|disc| disc.center.xz().distance(point.xz()) > disc.radius);
    let end = Disc { center: agent.corridor.end(), radius: SETTINGS.stop_share * stop_distance };
    let goal = if walker.end.is_some()
        && agent.corridor.remaining() < stop_distance + SETTINGS.rejoining[1] * radius
    {
        end
    } else {
        let mut points = SETTINGS
            .rejoining
            .into_iter()
            .map(|radii| agent.corridor.point_ahead(radii * radius, 0.0).0);
        Disc { center: points.find(is_free)?, radius }
    };
    planner.detour(mesh, walker.ground(mesh)?, discs, goal)
}

impl<F: CostsOf> Tick<'_, F> {
    /// Updates each body and finds its neighbours. An agent sees the others' headings of this tick, and
    /// their velocities of the last.
    pub(super) fn find_neighbours(&mut self) {
        let crowd = &mut *self.crowd;
        for walker in &crowd.walkers {
            let agent = &mut crowd.agents[walker.key];
            let body = &mut crowd.bodies[walker.key];
            let feet = walker.to_mesh(walker.feet);
            let moved = std::mem::replace(&mut agent.last_feet, feet).distance(feet);
            body.is_pinned = moved < SETTINGS.pinned_share * body.velocity.length() * self.delta;
            // Something that the mesh does not show, such as a door's leaf, may be in the agent's way.
            if agent.monitor.recovery.note_pinned(body.is_pinned, self.delta)
                && agent.corridor.is_astray()
            {
                agent.corridor.ask(RepathReason::LeftPath);
            }
            let Some(priority) = body.priority else { continue };
            let has_arrived =
                matches!(agent.state, AgentState::Arrived) || agent.monitor.is_on_the_spot;
            body.feet = walker.feet;
            body.heading = agent.right_of_way.escape().unwrap_or(walker.wanted.normalize_or_zero());
            let has_idle_physics = self.inputs[walker.index].settings.has_idle_physics;
            body.makes_room = !has_arrived || has_idle_physics;
            if has_arrived && has_idle_physics && walker.path_request.is_some() {
                agent.settled_at = Some(agent.corridor.end());
            } else if !has_idle_physics || !is_stepping_back(agent, body) {
                agent.settled_at = None;
            }
            body.is_settled = agent.settled_at.is_some();
            agent.right_of_way.note_turn(agent.has_turn(), self.delta);
            let intent = intent_of(agent, walker, priority);
            body.push = agent.right_of_way.push(&intent);
            body.destination = intent.destination;
        }
        crowd.avoidance.clear(crowd.seed);
        // Bodies are added in the agents' own order, which unlike their keys does not depend on who came
        // before.
        crowd.agents.keys().for_each(|key| crowd.avoidance.add(&mut crowd.bodies[key]));
        crowd.obstacles.values_mut().for_each(|obstacle| crowd.avoidance.add(&mut obstacle.body));
        crowd.props.avoidance_bodies().for_each(|(body, tag)| crowd.avoidance.add_prop(body, tag));
        crowd.avoidance.index();
        for walker in &mut crowd.walkers {
            let body = &crowd.bodies[walker.key];
            if body.priority.is_some() && (body.makes_room || body.velocity != Vec2::ZERO) {
                walker.near = crowd.avoidance.neighbours(
                    body,
                    walker.wanted.length(),
                    &filter_of(&crowd.agents[walker.key], &self.inputs[walker.index]),
                );
            }
        }
    }

    /// Has each agent step out of the way of others who have right of way.
    pub(super) fn give_way(&mut self) {
        let crowd = &mut *self.crowd;
        for walker in &mut crowd.walkers {
            let agent = &mut crowd.agents[walker.key];
            let body = &crowd.bodies[walker.key];
            let Some(priority) = body.priority else { continue };
            let Some(mesh) = walker.mesh(self.nav) else { continue };
            if matches!(agent.state, AgentState::Boarding(_)) {
                continue;
            }
            let costs = || (self.costs_of)(walker.index, mesh);
            let mesh = FilteredMesh::new(mesh, &costs);
            let ground = std::cell::LazyCell::new(|| walker.ground(&mesh));
            let reach = |to: Vec3| {
                ground.map_or(walker.feet, |from| {
                    walker.to_world(mesh.slide(from, walker.to_mesh(to)).point)
                })
            };
            let near = walker.near.iter().map(|&number| crowd.avoidance.body(number));
            let target =
                agent.request.filter(|_| yields_to_target(agent, &self.inputs[walker.index]));
            let is_target = |other: &AvoidanceBody| {
                other.is_obstacle && target.is_some_and(|target| other.is_at(target.goal))
            };
            // Only the idle get out of the way of what is not an agent, and a follower of its target.
            let near = near.filter(|other| {
                !other.is_obstacle || walker.path_request.is_none() || is_target(other)
            });
            // A target cannot shoulder its follower aside as another agent would.
            let is_settled = body.is_settled
                && !near.clone().any(|other| is_target(other) && other.push.is_some());
            agent.right_of_way.heed(
                &AvoidanceBody { is_settled, ..*body },
                &intent_of(agent, walker, priority),
                near,
                self.delta,
                reach,
            );
            let Some(escape) = agent.right_of_way.escape() else { continue };
            walker.velocity = escape * walker.speed;
            walker.is_on_course = false;
            agent.monitor.recovery.note_giving_way();
            if walker.path_request.is_none() {
                let here = Place {
                    platform_mesh: walker.platform().map(|node| (node, 0)),
                    point: walker.to_mesh(walker.feet),
                };
                agent.post =
                    Some((agent.post.map_or(here, |(post, _)| post), SETTINGS.return_time));
            }
        }
    }

    /// Has agents that are held up by someone who stands look for a way round. Those that find none give
    /// up once they are out of tries.
    pub(super) fn find_detours(&mut self) {
        let crowd = &mut *self.crowd;
        let mut budget = SETTINGS.detours_per_tick;
        for walker in &crowd.walkers {
            let agent = &mut crowd.agents[walker.key];
            let Some(path_request) = &walker.path_request else { continue };
            let is_out_of_tries = agent.monitor.is_out_of_tries(path_request.stuck_time);
            agent.monitor.recovery.detour.wait -= self.delta;
            if !(agent.monitor.is_held_up() || is_out_of_tries)
                || agent.monitor.recovery.detour.wait > 0.0
                || budget == 0
                || agent.right_of_way.is_giving_way()
            {
                continue;
            }
            let Some((mesh, planner)) =
                self.nav.map_mut(walker.map).and_then(|map| map.planner_on(walker.platform()))
            else {
                continue;
            };
            agent.monitor.recovery.detour.wait = SETTINGS.detour_interval;
            let body = &crowd.bodies[walker.key];
            let heading = agent.next_position.map_or(Vec2::ZERO, |next| (next - walker.feet).xz());
            let (discs, is_in_the_way) = standing_near(
                &crowd.avoidance,
                body,
                heading,
                &filter_of(agent, &self.inputs[walker.index]),
                walker,
            );
            let surroundings =
                discs.iter().map(|disc| disc.center).sum::<Vec3>() + path_request.feet;
            let is_unchanged = surroundings.distance(agent.monitor.recovery.detour.surroundings)
                < body.radius / 2.0;
            if is_in_the_way && !is_unchanged {
                budget -= 1;
                let costs = || (self.costs_of)(walker.index, mesh);
                let mesh = FilteredMesh::new(mesh, &costs).shunning_props();
                let corners =
                    find_detour(agent, walker, &mesh, planner, &discs).unwrap_or_default();
                agent.monitor.recovery.detour = Detour {
                    corners,
                    goal: path_request.goal,
                    wait: SETTINGS.detour_interval,
                    surroundings,
                };
            } else if is_unchanged {
                agent.monitor.recovery.detour.corners.clear();
            }
            agent.monitor.has_given_up =
                is_out_of_tries && is_in_the_way && !agent.monitor.recovery.detour.is_active();
        }
    }

    /// Turns each agent's velocity so that it keeps clear of its neighbours.
    pub(super) fn avoid(&mut self) {
        let crowd = &mut *self.crowd;
        let delta = self.delta;
        for walker in crowd.walkers.iter_mut().filter(|walker| !walker.near.is_empty()) {
            let agent = &crowd.agents[walker.key];
            let body = &crowd.bodies[walker.key];
            let Walker { ref near, velocity, speed, .. } = *walker;
            walker.velocity = if body.is_settled && !agent.right_of_way.is_giving_way() {
                crowd.avoidance.make_room(body, near, velocity, speed, delta)
            } else if velocity == Vec2::ZERO || matches!(agent.state, AgentState::Boarding(_)) {
                velocity
            } else if agent.right_of_way.is_giving_way() {
                // An agent that gives way needs no ORCA, because those in its way give way in turn.
                crowd.avoidance.slide_round(body, near, velocity, speed, delta)
            } else {
                let Some(mesh) = walker.mesh(self.nav) else { continue };
                let costs = || (self.costs_of)(walker.index, mesh);
                let walls = Walls::round(walker, FilteredMesh::new(mesh, &costs));
                let distance_left = distance_left(agent, walker);
                crowd.avoidance.avoid(body, near, &walls, velocity, distance_left, delta)
            };
        }
    }
}

/// The discs of the bodies that stand round a walker, and whether one is right in its way.
fn standing_near(
    avoidance: &Avoidance,
    own: &AvoidanceBody,
    heading: Vec2,
    filter: &NeighbourFilter,
    walker: &Walker,
) -> (Vec<Disc>, bool) {
    let mut discs = Vec::new();
    let mut is_in_the_way = false;
    if own.priority.is_some() {
        avoidance.for_each_near(own, SETTINGS.detour_reach * own.radius, filter, |other, gap| {
            if other.heading == Vec2::ZERO {
                discs.push(Disc {
                    center: walker.to_mesh(other.feet),
                    radius: own.clearance(other),
                });
                let stays = !other.makes_room || own.is_rival_of(other);
                is_in_the_way |= stays
                    && gap < SETTINGS.blocking_gap * own.radius
                    && (other.feet - own.feet).xz().dot(heading) > 0.0;
            }
        });
    }
    (discs, is_in_the_way)
}
