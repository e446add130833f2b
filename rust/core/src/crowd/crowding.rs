//! The passes in which agents deal with each other: making room, going round, and keeping clear.

use super::agent::{Agent, AgentState};
use super::avoidance::{Avoidance, Body};
use super::corridor::CORNER_REACH;
use super::passes::{CostsOf, Tick};
use super::right_of_way::{Intent, Rank, are_rivals};
use super::walker::Walker;
use crate::nav::query::{Disc, MeshQuery, Planner};
use crate::nav::world::Place;
use glam::{Vec2, Vec3, Vec3Swizzles};

const DETOURS_PER_TICK: usize = 4;
/// Seconds between two looks for a way round.
const DETOUR_INTERVAL: f32 = 0.5;
/// Agent radii within which those who stand are planned round, and at which the path is joined again.
const DETOUR_REACH: f32 = 16.0;
const REJOINING: [f32; 3] = [7.0, 10.0, 13.0];
/// Seconds for which an idle agent tries to get back to where it stood.
const RETURN_TIME: f32 = 5.0;

/// A way round agents that stand still.
#[derive(Default)]
pub(super) struct Detour {
    /// Last first, in the space of the agent's mesh.
    corners: Vec<Vec3>,
    goal: Vec3,
    wait: f32,
    /// Stands for where everyone was when it last looked.
    surroundings: Vec3,
}

impl Detour {
    pub fn is_active(&self) -> bool {
        !self.corners.is_empty()
    }

    /// The next corner, unless it is over or the goal has moved off.
    pub fn steer(&mut self, feet: Vec3, goal: Vec3, scale: f32) -> Option<Vec3> {
        self.corners.pop_if(|corner| corner.xz().distance(feet.xz()) < CORNER_REACH * scale / 2.0);
        self.corners.retain(|_| goal.distance(self.goal) < scale);
        self.corners.last().copied()
    }
}

fn intent_of(agent: &Agent, walker: &Walker, priority: f32) -> Intent {
    let is_going = walker.path_request.is_some() || matches!(agent.state, AgentState::Boarding(_));
    let has_destination = walker.path_request.is_some() && agent.claim.is_none();
    Intent {
        rank: Rank::of(agent.way.has_had_turn(), priority, agent.serial),
        heading: if is_going { walker.wanted.normalize_or_zero() } else { Vec2::ZERO },
        destination: has_destination.then(|| walker.to_world(agent.corridor.end())),
    }
}

fn target_of(agent: &Agent) -> Option<Vec3> {
    agent.request.filter(|request| request.target.is_some()).map(|request| request.goal)
}

/// `None` if there is no room. `discs` are those who stand near.
fn find_detour(
    agent: &Agent,
    walker: &Walker,
    (mesh, planner): (MeshQuery, &mut Planner),
    discs: &[Disc],
) -> Option<Vec<Vec3>> {
    let radius = mesh.settings.agent_radius;
    let stop_distance =
        walker.end.and(agent.request).map_or(0.0, |request| request.approach.stop_distance);
    let is_free =
        |point: &Vec3| discs.iter().all(|disc| disc.center.xz().distance(point.xz()) > disc.radius);
    let end = Disc { center: agent.corridor.end(), radius: 0.95 * stop_distance };
    let goal = if walker.end.is_some()
        && agent.corridor.remaining() < stop_distance + REJOINING[1] * radius
    {
        end
    } else {
        let mut points =
            REJOINING.into_iter().map(|radii| agent.corridor.point_ahead(radii * radius, 0.0).0);
        Disc { center: points.find(is_free)?, radius }
    };
    planner.detour(mesh, walker.ground(mesh)?, discs, goal)
}

impl<F: CostsOf> Tick<'_, F> {
    /// Each sees the others' headings of this tick, and their velocities of the last.
    pub(super) fn find_neighbours(&mut self) {
        let crowd = &mut *self.crowd;
        for walker in &crowd.walkers {
            let (agent, body) = (&mut crowd.agents[walker.key], &mut crowd.bodies[walker.key]);
            let feet = walker.to_mesh(walker.feet);
            let moved = std::mem::replace(&mut agent.last_feet, feet).distance(feet);
            body.is_pinned = moved < 0.25 * body.velocity.length() * self.delta;
            agent.corridor.note_pinned(body.is_pinned, self.delta);
            let Some(priority) = body.priority else { continue };
            let is_settled =
                matches!(agent.state, AgentState::Arrived) || agent.monitor.is_on_the_spot;
            body.feet = walker.feet;
            body.heading = agent.way.escape().unwrap_or(walker.wanted.normalize_or_zero());
            body.makes_room = !is_settled || self.inputs[walker.index].settings.has_idle_physics;
            agent.way.note_turn(agent.has_turn(), self.delta);
            let intent = intent_of(agent, walker, priority);
            (body.push, body.destination) = (agent.way.push(&intent), intent.destination);
        }
        crowd.avoidance.clear(crowd.seed);
        // In the agents' own order, which unlike their keys does not depend on who came before.
        crowd.agents.keys().for_each(|key| crowd.avoidance.add(&mut crowd.bodies[key]));
        crowd.obstacles.values_mut().for_each(|obstacle| crowd.avoidance.add(&mut obstacle.body));
        crowd.avoidance.index();
        for walker in &mut crowd.walkers {
            let body = &crowd.bodies[walker.key];
            if body.priority.is_some() && (body.makes_room || body.velocity != Vec2::ZERO) {
                walker.near = crowd.avoidance.neighbours(
                    body,
                    walker.wanted.length(),
                    target_of(&crowd.agents[walker.key]),
                );
            }
        }
    }

    pub(super) fn give_way(&mut self) {
        let crowd = &mut *self.crowd;
        for walker in &mut crowd.walkers {
            let (agent, body) = (&mut crowd.agents[walker.key], &crowd.bodies[walker.key]);
            let Some(priority) = body.priority else { continue };
            let Some(mesh) = walker.mesh(self.nav) else { continue };
            if matches!(agent.state, AgentState::Boarding(_)) {
                continue;
            }
            let ground = std::cell::LazyCell::new(|| walker.ground(mesh));
            let reach = |to: Vec3| {
                ground.map_or(walker.feet, |from| {
                    walker.to_world(mesh.slide(from, walker.to_mesh(to)).point)
                })
            };
            let near = walker.near.iter().map(|&number| crowd.avoidance.body(number));
            // Only the idle get out of the way of what is not an agent.
            let near = near.filter(|other| !other.is_obstacle || walker.path_request.is_none());
            agent.way.heed(body, &intent_of(agent, walker, priority), near, self.delta, reach);
            if agent.way.is_hanging_back() {
                (walker.velocity, walker.is_on_course) = (walker.wanted * -0.4, false);
            }
            let Some(escape) = agent.way.escape() else { continue };
            (walker.velocity, walker.is_on_course) = (escape * walker.speed, false);
            agent.detour.corners.clear();
            if walker.path_request.is_none() {
                let here = Place {
                    platform_mesh: walker.platform().map(|node| (node, 0)),
                    point: walker.to_mesh(walker.feet),
                };
                agent.post = Some((agent.post.map_or(here, |(post, _)| post), RETURN_TIME));
            }
        }
    }

    /// Those who are held up by someone who stands look for a way round. Without one, they rest in the end.
    pub(super) fn find_detours(&mut self) {
        let (crowd, mut budget) = (&mut *self.crowd, DETOURS_PER_TICK);
        for walker in &crowd.walkers {
            let (agent, Some(path_request)) = (&mut crowd.agents[walker.key], &walker.path_request)
            else {
                continue;
            };
            let is_out_of_tries = agent.monitor.is_out_of_tries(path_request.stuck_time);
            agent.detour.wait -= self.delta;
            if !(agent.way.is_held_up() || is_out_of_tries)
                || agent.detour.wait > 0.0
                || budget == 0
                || agent.way.is_giving_way()
            {
                continue;
            }
            let Some((mesh, planner)) =
                self.nav.map_mut(walker.map).and_then(|map| map.planner_on(walker.platform()))
            else {
                continue;
            };
            agent.detour.wait = DETOUR_INTERVAL;
            let body = &crowd.bodies[walker.key];
            let heading = agent.next_position.map_or(Vec2::ZERO, |next| (next - walker.feet).xz());
            let (discs, is_in_the_way) =
                standing_near(&crowd.avoidance, body, heading, target_of(agent), walker);
            let surroundings =
                discs.iter().map(|disc| disc.center).sum::<Vec3>() + path_request.feet;
            let is_unchanged = surroundings.distance(agent.detour.surroundings) < body.radius / 2.0;
            if is_in_the_way && !is_unchanged {
                budget -= 1;
                let corners =
                    find_detour(agent, walker, (mesh, planner), &discs).unwrap_or_default();
                agent.detour = Detour {
                    corners,
                    goal: path_request.goal,
                    wait: DETOUR_INTERVAL,
                    surroundings,
                };
            } else if is_unchanged {
                agent.detour.corners.clear();
            }
            agent.monitor.has_given_up =
                is_out_of_tries && is_in_the_way && !agent.detour.is_active();
        }
    }

    pub(super) fn avoid(&mut self) {
        let crowd = &mut *self.crowd;
        for walker in crowd.walkers.iter_mut().filter(|walker| !walker.near.is_empty()) {
            let (agent, body) = (&crowd.agents[walker.key], &crowd.bodies[walker.key]);
            let Walker { ref near, velocity, .. } = *walker;
            walker.velocity =
                if velocity == Vec2::ZERO || matches!(agent.state, AgentState::Boarding(_)) {
                    velocity
                } else if agent.way.is_giving_way() {
                    // Those who are in its way give way in turn.
                    crowd.avoidance.slide_round(body, near, velocity, walker.speed, self.delta)
                } else {
                    crowd.avoidance.avoid(body, near, velocity, self.delta)
                };
        }
    }
}

/// Those who stand round a walker, and whether one is right in its way.
fn standing_near(
    avoidance: &Avoidance,
    own: &Body,
    heading: Vec2,
    target: Option<Vec3>,
    walker: &Walker,
) -> (Vec<Disc>, bool) {
    let (mut discs, mut is_in_the_way) = (Vec::new(), false);
    if own.priority.is_some() {
        avoidance.for_each_near(own, DETOUR_REACH * own.radius, target, |other, gap| {
            if other.heading == Vec2::ZERO {
                discs.push(Disc {
                    center: walker.to_mesh(other.feet),
                    radius: own.clearance(other),
                });
                let stays = !other.makes_room
                    || are_rivals(own.destination, other.destination, own.clearance(other));
                is_in_the_way |= stays
                    && gap < 2.0 * own.radius
                    && (other.feet - own.feet).xz().dot(heading) > 0.0;
            }
        });
    }
    (discs, is_in_the_way)
}
