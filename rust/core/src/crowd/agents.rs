//! The agents of one world.

use super::agent::{Agent, AgentKey, AgentState};
use super::avoidance::{Avoidance, Body};
use super::passes::Walker;
use crate::nav::query::{Costs, MeshQuery, Path};
use crate::nav::world::MapKey;
use glam::Vec3;
use slotmap::{DenseSlotMap, SecondaryMap};

#[derive(Default)]
pub struct Crowd {
    /// Decides which way two agents part when they stand in the very same place.
    pub seed: u64,
    pub(super) agents: DenseSlotMap<AgentKey, Agent>,
    /// What agents see of each other.
    pub(super) bodies: SecondaryMap<AgentKey, Body>,
    pub(super) avoidance: Avoidance,
    pub(super) walkers: Vec<Walker>,
}

impl Crowd {
    pub fn add(&mut self, map: MapKey, feet: Vec3) -> AgentKey {
        let key = self.agents.insert(Agent::new(map));
        self.bodies.insert(key, Body::standing(map, feet, None));
        key
    }

    pub fn remove(&mut self, key: AgentKey) {
        self.agents.remove(key);
        self.bodies.remove(key);
    }

    /// Tells where an agent's motion has really taken it.
    pub fn place(&mut self, key: AgentKey, feet: Vec3) {
        if let Some(body) = self.bodies.get_mut(key).filter(|_| feet.is_finite()) {
            body.feet = feet;
        }
    }

    /// The feet of a map's agents.
    pub fn positions_on(&self, map: MapKey) -> impl Iterator<Item = Vec3> {
        self.bodies().filter(move |(_, body)| body.map == map).map(|(_, body)| body.feet)
    }

    /// In the agents' own order, which unlike their keys does not depend on who came before.
    pub(super) fn bodies(&self) -> impl Iterator<Item = (AgentKey, &Body)> {
        self.agents.keys().map(|key| (key, &self.bodies[key]))
    }

    /// The point that an agent is heading for.
    pub fn next_position(&self, key: AgentKey) -> Option<Vec3> {
        self.agents.get(key)?.next_position
    }

    /// What is left of an agent's path.
    pub fn path(&self, key: AgentKey, mesh: MeshQuery, costs: &Costs) -> Path {
        let agent = self.agents.get(key).filter(|agent| agent.order.is_some());
        agent.map_or_else(Path::default, |agent| agent.corridor.path(mesh, costs))
    }

    /// The agent's next order is a new one, whatever it is.
    pub fn forget_order(&mut self, key: AgentKey) {
        self.agents.get_mut(key).into_iter().for_each(|agent| agent.order = None);
    }

    /// Ends a crossing, at the far end or wherever the agent is.
    pub fn leave_link(&mut self, key: AgentKey, is_across: bool) {
        self.agents.get_mut(key).into_iter().for_each(|agent| _ = agent.leave_link(is_across));
    }

    pub fn is_on_link(&self, key: AgentKey) -> bool {
        self.agents.get(key).is_some_and(|agent| matches!(agent.state, AgentState::OnLink(_)))
    }
}
