//! The crowd itself: the agents and obstacles of one world, and what a game can ask about them.

use super::agent::{AgentState, CrowdAgent, CrowdKey};
use super::avoidance::Avoidance;
use super::body::AvoidanceBody;
use super::crossing::Crossing;
use super::obstacles::{Obstacle, ObstacleInput, Obstacles};
use super::props::Props;
use super::walker::Walker;
use crate::agent::movement::{AgentStatus, LinkProgress};
use crate::base::NodeId;
use crate::nav::query::{Costs, MeshQuery, Path, PathStatus};
use crate::nav::world::{MapKey, NavMap, NavWorld};
use crate::traffic::RoundObstacle;
use glam::Vec3;
use slotmap::{DenseSlotMap, SecondaryMap};

#[derive(Default)]
pub struct Crowd {
    /// Decides which way two agents part when they stand in the very same place.
    pub seed: u64,
    pub props: Props,
    pub(super) agents: DenseSlotMap<CrowdKey, CrowdAgent>,
    /// What agents see of each other.
    pub(super) bodies: SecondaryMap<CrowdKey, AvoidanceBody>,
    pub(super) obstacles: Obstacles,
    pub(super) avoidance: Avoidance,
    pub(super) walkers: Vec<Walker>,
    pub(super) ticks: u64,
    joined: u32,
}

impl Crowd {
    pub fn add(&mut self, map: MapKey, feet: Vec3) -> CrowdKey {
        self.joined = self.joined.wrapping_add(1);
        let key =
            self.agents.insert(CrowdAgent { map, serial: self.joined, ..CrowdAgent::default() });
        self.bodies.insert(key, AvoidanceBody { feet, ..AvoidanceBody::default() });
        key
    }

    pub fn remove(&mut self, key: CrowdKey) {
        self.agents.remove(key);
        self.bodies.remove(key);
    }

    /// Makes an agent as it was when it joined, or puts it on a link.
    pub fn reset(&mut self, key: CrowdKey, link: Option<LinkProgress>) {
        if let Some(agent) = self.agents.get_mut(key) {
            let on_link = link.map(|link| AgentState::OnLink(Box::new(Crossing::resume(link))));
            let state = on_link.unwrap_or_default();
            *agent =
                CrowdAgent { map: agent.map, serial: agent.serial, state, ..CrowdAgent::default() };
            self.bodies[key] =
                AvoidanceBody { feet: self.bodies[key].feet, ..AvoidanceBody::default() };
        }
    }

    /// Tells where an agent's motion has really taken it.
    pub fn place(&mut self, key: CrowdKey, feet: Vec3) {
        if let Some(body) = self.bodies.get_mut(key).filter(|_| feet.is_finite()) {
            body.feet = feet;
        }
    }

    /// Adds or moves an obstacle. Call it in each tick for each obstacle.
    pub fn move_obstacle(
        &mut self,
        nav: &mut NavWorld,
        node: NodeId,
        input: ObstacleInput,
        delta: f32,
    ) {
        let obstacle = self.obstacles.entry(node).or_insert_with(|| Obstacle::new(input.center));
        nav.set_feature(node, obstacle.update(input, delta));
    }

    pub fn remove_obstacle(&mut self, nav: &mut NavWorld, node: NodeId) {
        self.obstacles.swap_remove(&node);
        nav.set_feature(node, None);
    }

    /// The feet of a map's agents.
    pub fn positions_on(&self, map: MapKey) -> impl Iterator<Item = Vec3> {
        let own = self.agents.iter().filter(move |(_, agent)| agent.map == map);
        own.map(|(key, _)| self.bodies[key].feet)
    }

    /// The discs of all agents and obstacles, on none of which a door may be shut.
    pub fn bystanders(&self) -> impl Iterator<Item = RoundObstacle> + Clone {
        let bodies = self.bodies.values().chain(self.obstacles.values().map(|one| &one.body));
        bodies.map(|body| RoundObstacle { feet: body.feet, radius: body.radius })
    }

    /// What a horde keeps clear of: the agents that take part in avoidance, and the obstacles.
    pub fn round_obstacles(&self) -> impl Iterator<Item = RoundObstacle> {
        let bodies = self.bodies.values().chain(self.obstacles.values().map(|one| &one.body));
        bodies
            .filter(|body| body.priority.is_some())
            .map(|body| RoundObstacle { feet: body.feet, radius: body.radius })
    }

    /// What fliers keep clear of: the walkers that take part in avoidance, and with their nodes the loose bodies.
    pub fn bodies_for_fliers(&self) -> impl Iterator<Item = (Option<NodeId>, RoundObstacle)> {
        let walkers = self.bodies.values().filter(|body| body.priority.is_some());
        let walkers =
            walkers.map(|body| (None, RoundObstacle { feet: body.feet, radius: body.radius }));
        walkers.chain(self.loose_bodies().map(|(node, body)| (Some(node), body)))
    }

    /// The obstacles and the moving props, each with its node.
    pub fn loose_bodies(&self) -> impl Iterator<Item = (NodeId, RoundObstacle)> {
        let obstacles = self.obstacles.iter().map(|(&node, obstacle)| (node, obstacle.body));
        let props = self.props.avoidance_bodies().map(|(body, tag)| (tag.node, body));
        obstacles
            .chain(props)
            .map(|(node, body)| (node, RoundObstacle { feet: body.feet, radius: body.radius }))
    }

    pub fn status(&self, key: CrowdKey) -> AgentStatus {
        self.agents.get(key).map_or(AgentStatus::Idle, CrowdAgent::status)
    }

    pub fn is_held_up(&self, key: CrowdKey) -> bool {
        self.agents.get(key).is_some_and(|agent| agent.monitor.is_held_up())
    }

    /// Whether an agent has given up steering round loose props for now.
    pub fn is_shoving(&self, key: CrowdKey) -> bool {
        self.agents.get(key).is_some_and(|agent| agent.monitor.recovery.is_shoving())
    }

    /// The point that an agent is heading for.
    pub fn next_position(&self, key: CrowdKey) -> Option<Vec3> {
        self.agents.get(key)?.next_position
    }

    /// What is left of an agent's path, as far as the next step on or off a platform navmesh that it starts or ends on.
    pub fn path(
        &self,
        key: CrowdKey,
        map: &NavMap,
        costs_on: impl FnOnce(MeshQuery) -> Costs,
    ) -> Option<Path> {
        let agent = self.agents.get(key)?;
        let mesh_route = agent.mesh_route.as_deref();
        let goal = agent.request?.goal;
        let platform = mesh_route.and_then(|mesh_route| mesh_route.place.platform());
        let mesh = map.mesh_of(platform)?;
        let path = agent.corridor.path(mesh, &costs_on(mesh).bound_for(mesh, goal));
        let status = match mesh_route {
            Some(mesh_route) if mesh_route.is_hopeless() => PathStatus::Unreachable,
            Some(mesh_route) if mesh_route.boarding_link().is_some() => PathStatus::Partial,
            _ => path.status,
        };
        Some(Path { status, ..path.placed(&map.pose_of(platform)) })
    }

    /// The metres that are left of an agent's path, or `None` without a path.
    pub fn remaining_distance(&self, key: CrowdKey) -> Option<f32> {
        let agent = self.agents.get(key).filter(|agent| agent.request.is_some())?;
        let mesh_route = agent.mesh_route.as_deref();
        let beyond = mesh_route.map_or(0.0, |mesh_route| mesh_route.rest());
        match &agent.state {
            AgentState::OnLink(crossing) => {
                Some(crossing.remaining() + agent.corridor.length_beyond_link())
            }
            AgentState::Boarding(boarding) => Some(boarding.remaining()),
            _ => agent.corridor.has_path().then(|| agent.corridor.remaining() + beyond),
        }
    }

    /// Ends a crossing, at the far end or wherever the agent is.
    pub fn leave_link(&mut self, key: CrowdKey, is_across: bool) {
        if let Some(agent) = self.agents.get_mut(key) {
            agent.leave_link(is_across);
        }
    }

    pub fn link_progress(&self, key: CrowdKey) -> Option<LinkProgress> {
        let AgentState::OnLink(crossing) = &self.agents.get(key)?.state else { return None };
        Some(crossing.progress)
    }

    /// The link, ladder, door or platform that an agent uses or waits for.
    pub fn facility(&self, key: CrowdKey) -> Option<NodeId> {
        let agent = self.agents.get(key)?;
        let claimed =
            agent.claim.as_ref().filter(|claim| claim.is_in_use()).map(|claim| claim.facility);
        let ridden = agent.mesh_route.as_ref().and_then(|mesh_route| mesh_route.place.platform());
        self.link_progress(key).map_or(claimed.or(ridden), |progress| progress.node)
    }
}
