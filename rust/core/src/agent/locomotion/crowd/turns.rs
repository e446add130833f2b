//! The pass in which agents claim doors, links and platforms, and are told to go or to wait.

use super::agent::{AgentState, CrowdAgent};
use super::lookahead::Checkpoint;
use super::passes::{CostsOf, Tick};
use super::request::CrowdInput;
use super::walker::Walker;
use crate::agent::movement::{AgentEvent, RepathReason};
use crate::base::{NodeId, flat_distance, tuning};
use crate::nav::mesh::{Link, LinkKind, LinkSource};
use crate::nav::query::{BoardingLink, MeshQuery, PathStatus};
use crate::nav::world::{Door, NavWorld, Transit};
use crate::traffic::{
    Claim, Claimant, LinkRule, Ride, Stage, Want, serve_door, serve_link, serve_platform,
};
use glam::{Vec2, Vec3};

tuning! {
    /// When an agent claims a door, a link or a platform.
    CLAIMS: ClaimSettings {
        /// Agent radii before a checkpoint at which a claim is made. Less lets agents jam a doorway
        /// before they queue.
        claim_reach: f32 = 9.0,
        /// Agent radii within which a claim is kept, or made by an agent that is held up. Less cuts a
        /// long queue short.
        queue_reach: f32 = 30.0,
        /// Seconds for which a platform serves others after someone has failed to board it. At 0 that
        /// agent would hold it for good.
        back_off: f32 = 2.0,
        /// Seconds without headway after which an agent loses its turn at a link or a platform. Less takes the
        /// turn from one for whom others are still making room.
        turn_time: f32 = 4.0,
        /// Agent radii beyond a door within which an agent keeps its turn. Less lets the other side
        /// start while it is in the way.
        doorway_radii: f32 = 2.0,
        /// Agent radii within which the next checkpoint takes over from a door that is just passed. Less
        /// walks an agent into a second door unannounced.
        next_claim_radii: f32 = 3.5,
    }
}

/// The platform that has to move first for a boarding link's ends to meet.
fn platform_of(boarding_link: &BoardingLink, transit: &Transit) -> Option<NodeId> {
    let BoardingLink { from, to, .. } = boarding_link;
    let platform_mesh = from.platform_mesh.and_then(|node| transit.platform_mesh(node));
    let is_in_place = from
        .stop
        .zip(platform_mesh)
        .is_none_or(|((stop, _), platform_mesh)| platform_mesh.stop() == Some(stop));
    to.platform_mesh.filter(|_| is_in_place).or(from.platform_mesh)
}

fn want_of(link: &Link) -> Want {
    Want::Link(link.via.map_or(link.to - link.from, |[on, off]| off - on))
}

/// What a walker will have to wait for next, and how far off that is.
fn next_want(
    agent: &CrowdAgent,
    walker: &Walker,
    nav: &NavWorld,
    mesh: MeshQuery,
    avoids: bool,
) -> Option<(NodeId, Want, f32)> {
    let transit = nav.map(walker.map)?.transit();
    let board = |boarding_link: BoardingLink, distance| {
        Some((platform_of(&boarding_link, transit)?, Want::BoardingLink(boarding_link), distance))
    };
    let exit = agent.mesh_route.as_ref().and_then(|mesh_route| mesh_route.boarding_link());
    let reach = CLAIMS.queue_reach * mesh.settings.agent_radius;
    let leads_there = agent.corridor.status() == PathStatus::Complete;
    match agent.corridor.checkpoint(mesh, reach, exit.is_some() && leads_there) {
        Some((Checkpoint::Door { node, is_front }, distance)) => {
            Some((node, Want::Door { is_front }, distance))
        }
        Some((Checkpoint::Link(placed), distance)) => {
            let LinkSource::Node(node) = placed.source else { return None };
            let ride = (placed.link.kind == LinkKind::Platform)
                .then(|| transit.boarding_link_at(node, placed.link.from));
            match ride.flatten() {
                Some(boarding_link) => board(boarding_link, distance),
                None => {
                    LinkRule::of(nav, node, avoids).map(|_| (node, want_of(&placed.link), distance))
                }
            }
        }
        Some((Checkpoint::End, distance)) => board(exit?, distance),
        // A rider asks for its stop however far it is from the edge.
        None => board(exit.filter(|exit| exit.from.platform_mesh.is_some())?, f32::MAX),
    }
}

/// Whether someone who claimed a door from one side is now just beyond it.
fn is_just_through(door: &Door, is_front: bool, feet: Vec3, radius: f32) -> bool {
    (door.offset_of(feet).z > 0.0) != is_front
        && door.is_obstructed_by(feet, CLAIMS.doorway_radii * radius)
}

impl<F: CostsOf> Tick<'_, F> {
    pub(super) fn make_claims(&mut self) {
        for walker in &self.crowd.walkers {
            let agent = &mut self.crowd.agents[walker.key];
            let Some(mesh) = walker.mesh(self.nav) else { continue };
            if walker.path_request.is_none()
                || agent.corridor.is_stale()
                || !agent.corridor.is_planned()
            {
                continue;
            }
            let radius = mesh.settings.agent_radius;
            let is_at_rest = matches!(agent.state, AgentState::Arrived);
            let avoids = self.inputs[walker.index].settings.avoidance_priority.is_some();
            let next = next_want(agent, walker, self.nav, mesh, avoids);
            let is_off_its_floor = walker.path_request.zip(agent.corridor.location()).is_some_and(
                |(path_request, at)| {
                    (path_request.feet.y - at.point.y).abs() > mesh.settings.agent_height
                },
            );
            let next =
                next.filter(|_| !(is_at_rest || is_off_its_floor || agent.monitor.has_given_up));
            if let Some(claim) = &mut agent.claim {
                if let Want::Door { is_front } = claim.want
                    && self
                        .nav
                        .door(claim.facility)
                        .is_some_and(|door| is_just_through(door, is_front, walker.feet, radius))
                    && !is_at_rest
                    && !agent.corridor.is_at_end()
                    && next.is_none_or(|(.., distance)| distance > CLAIMS.next_claim_radii * radius)
                {
                    claim.stage = Stage::UnderWay;
                    claim.distance = 0.0;
                    claim.hold = None;
                    continue;
                }
                let is_same = |&(facility, want, _): &(NodeId, Want, f32)| {
                    facility == claim.facility
                        && match (want, claim.want) {
                            (Want::Link(a), Want::Link(b)) => a.dot(b) > 0.0,
                            (Want::BoardingLink(a), Want::BoardingLink(b)) => {
                                a.is_like(&b, CLAIMS.claim_reach * radius)
                            }
                            (a, b) => a == b,
                        }
                };
                if let Some((_, want, distance)) = next.filter(is_same) {
                    claim.want = want;
                    claim.distance = distance;
                    continue;
                }
            }
            let is_due = |&(_, want, distance): &(NodeId, Want, f32)| {
                match want {
                    // An agent that was loaded in mid-step gets fully aboard before it asks for a stop.
                    Want::BoardingLink(boarding_link)
                        if boarding_link.from.platform_mesh.is_some() =>
                    {
                        walker.path_request.zip(agent.corridor.location()).is_some_and(
                            |(path_request, at)| {
                                flat_distance(path_request.feet, at.point) < radius / 2.0
                            },
                        )
                    }
                    _ => distance < CLAIMS.claim_reach * radius || agent.monitor.is_held_up(),
                }
            };
            agent.claim = next.filter(is_due).map(|(facility, want, distance)| {
                let back_off =
                    if agent.monitor.has_failed_to_board() { CLAIMS.back_off } else { 0.0 };
                Box::new(Claim {
                    distance,
                    back_off,
                    ..Claim::new(facility, want, self.crowd.ticks, radius)
                })
            });
        }
    }

    pub(super) fn take_turns(&mut self) {
        let mut claimants =
            Vec::from_iter((0..self.inputs.len()).filter_map(|index| self.claimant(index)));
        claimants
            .sort_by_key(|one| (one.claim.facility, one.claim.since, one.claim.distance.to_bits()));
        for queue in claimants.chunk_by_mut(|a, b| a.claim.facility == b.claim.facility) {
            let is_lively = self.serve(queue)
                | queue.iter().any(|one| one.claim.stage != Stage::Waiting && one.is_moving);
            let is_contested = queue.len() > 1;
            for Claimant { claim, index, .. } in queue {
                let agent = &mut self.crowd.agents[self.inputs[*index].agent];
                // Waiting agents can hem in the agent whose turn it is. That agent then goes to the back of the
                // queue, so that the others go first and clear its way.
                if claim.watch_turn(self.delta) > CLAIMS.turn_time
                    && is_contested
                    && !matches!(claim.want, Want::Door { .. })
                {
                    claim.since = self.crowd.ticks;
                    claim.back_off = CLAIMS.back_off;
                    claim.stage = Stage::Waiting;
                    agent.right_of_way.forget_turn();
                }
                claim.is_held =
                    claim.hold.is_some_and(|hold| claim.distance < hold + claim.radius / 4.0);
                claim.held_time = if claim.is_held { claim.held_time + self.delta } else { 0.0 };
                claim.idle_time =
                    if claim.is_held && !is_lively { claim.idle_time + self.delta } else { 0.0 };
                **agent.claim.get_or_insert_with(|| Box::new(*claim)) = *claim;
            }
        }
    }

    fn claimant(&self, index: usize) -> Option<Claimant> {
        let CrowdInput { agent: key, feet, settings, .. } = self.inputs[index];
        let agent = self.crowd.agents.get(key)?;
        let mut claim = agent.claim.as_deref().copied();
        let mut travelled = 0.0;
        if let AgentState::OnLink(crossing) = &agent.state {
            let node = crossing.progress.node?;
            LinkRule::of(self.nav, node, settings.avoidance_priority.is_some())?;
            travelled = crossing.progress.travelled;
            // Of those that are loaded together, the furthest on counts as the oldest.
            let since = self
                .crowd
                .ticks
                .saturating_sub((travelled / (settings.speed * self.delta).max(1e-3)) as u64);
            let new = Claim::new(
                node,
                want_of(&crossing.progress.link),
                since,
                self.crowd.bodies[key].radius,
            );
            claim = claim
                .filter(|claim| claim.stage == Stage::UnderWay)
                .or(Some(Claim { stage: Stage::UnderWay, ..new }));
        }
        let claim = claim?;
        let body = &self.crowd.bodies[key];
        let is_moving = body.velocity != Vec2::ZERO || matches!(agent.state, AgentState::OnLink(_));
        Some(Claimant { claim, index, feet, height: body.height, travelled, is_moving })
    }

    /// Grants or holds the claims of one queue. Returns whether its door, link or platform is itself
    /// moving.
    fn serve(&mut self, queue: &mut [Claimant]) -> bool {
        let Claim { facility: node, want, .. } = queue[0].claim;
        match want {
            Want::Door { .. } => self.serve_door(node, queue),
            Want::Link(_) => {
                serve_link(queue, LinkRule::of(self.nav, node, true).unwrap_or_default());
            }
            Want::BoardingLink(_) => return self.serve_platform(node, queue),
        }
        false
    }

    fn serve_door(&mut self, node: NodeId, queue: &mut [Claimant]) {
        let Some(door) = self.nav.door(node) else {
            for one in queue {
                one.claim.grant();
            }
            return;
        };
        for one in queue
            .iter_mut()
            .filter(|one| !door.access.is_open && one.claim.stage != Stage::UnderWay)
        {
            // The agent may have lost its key since it planned.
            if !self.may_pass(one.index, door) {
                one.claim.has_asked = true;
                self.crowd.agents[self.inputs[one.index].agent]
                    .corridor
                    .ask(RepathReason::MeshChanged);
            }
        }
        let has_leaf =
            self.walls.is_some_and(|walls| walls.parts_of(node, u32::MAX).next().is_some());
        let map = self.nav.map(self.crowd.agents[self.inputs[queue[0].index].agent].map);
        let swept = [false, true]
            .map(|side| has_leaf && map.is_some_and(|map| map.leaf_may_sweep(node, door, side)));
        if let Some(index) = serve_door(&mut self.traffic.doors, (node, door), swept, queue) {
            self.output.events.push((index, AgentEvent::DoorAsked(node)));
        }
    }

    fn may_pass(&self, index: usize, door: &Door) -> bool {
        let map = self.nav.map(self.crowd.agents[self.inputs[index].agent].map);
        map.is_some_and(|map| {
            (self.costs_of)(index, map.mesh()).door_cost(&door.access).is_finite()
        })
    }

    fn serve_platform(&mut self, node: NodeId, queue: &mut [Claimant]) -> bool {
        let transit_of = |index: usize| {
            Some(self.nav.map(self.crowd.agents[self.inputs[index].agent].map)?.transit())
        };
        let mut is_open = Vec::new();
        for Claimant { claim, index, .. } in queue.iter_mut() {
            let (Want::BoardingLink(boarding_link), Some(transit)) =
                (claim.want, transit_of(*index))
            else {
                is_open.push(false);
                continue;
            };
            let ends =
                transit.position_of(boarding_link.from).zip(transit.position_of(boarding_link.to));
            let ends = ends.filter(|_| transit.is_joined(&boarding_link));
            // A landing's door stands over the edge, where there is no mesh to mark.
            let shut = ends.and_then(|(from, to)| {
                self.nav
                    .doors()
                    .find(|(_, door)| !door.access.is_open && door.is_crossed_by(from, to))
            });
            claim.has_asked &= shut.is_some();
            if let Some((node, door)) = shut.filter(|_| claim.is_held && !claim.has_asked)
                && self.may_pass(*index, door)
            {
                claim.has_asked = true;
                self.output.events.push((*index, AgentEvent::DoorAsked(node)));
            }
            claim.back_off -= self.delta;
            is_open.push(ends.is_some() && shut.is_none() && claim.back_off <= 0.0);
        }
        let Some(platform_mesh) =
            queue.iter().find_map(|one| transit_of(one.index)?.platform_mesh(node))
        else {
            queue.iter_mut().for_each(|one| one.claim.queue_at(0));
            return false;
        };
        let is_aboard = |walker: &&Walker| {
            walker.platform() == Some(node)
                && !matches!(self.crowd.agents[walker.key].state, AgentState::Boarding(_))
        };
        let ride = Ride {
            node,
            platform_mesh,
            riders: self.crowd.walkers.iter().filter(is_aboard).count(),
        };
        serve_platform(&mut self.traffic.lifts, &ride, queue, &is_open);
        platform_mesh.still_for == 0.0
    }
}
