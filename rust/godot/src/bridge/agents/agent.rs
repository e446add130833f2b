//! The state of an agent's or a flank tactic's node: its properties, and its key into the simulation.

use super::properties::AgentProperties;
use crate::bridge::profile::HeldProfile;
use crate::bridge::simulation::simulation;
use crate::bridge::slot::{RegistryOf, Slot};
use crate::bridge::space::Space;
use crate::bridge::tasks::Task;
use crate::class::{Instance, Shared, id_of, in_editor, table};
use crate::scene::colliders::Registration;
use crate::scene::{AgentBody, Dimension, EngineScene, PropBodies};
use godot::prelude::*;
use prowl_core::agent::locomotion::{
    CrowdLocomotor, DirectLocomotor, Locomotor, PlatformerLocomotor, Spaces,
};
use prowl_core::agent::movement::{Body, TurnMode};
use prowl_core::agent::{Agent, MoverKind};
use prowl_core::base::{NodeId, View};
use prowl_core::glam::Affine3A;
use prowl_core::simulation::Simulation;
use std::rc::Rc;

pub struct AgentNode<D: Dimension> {
    pub settings: AgentProperties,
    pub agent: Slot<Agent>,
    pub kind: MoverKind,
    pub view: View,
    pub profile: Option<HeldProfile>,
    /// The target position and the home as the game gave them, so that it reads back the very same numbers.
    pub given_places: [D::Vector; 2],
    /// What draws and logs the agent, while that is switched on.
    pub debugging: Option<Rc<dyn Task>>,
    /// The agent's space and its parent, while it is in the tree.
    pub space: Option<Rc<Space<D>>>,
    pub body: Option<Rc<AgentBody<D>>>,
    /// Keeps the parent, and the bodies that it carries, out of the bake.
    character: Option<Registration>,
    /// `D::unsquash` as it was when core was given the agent's places.
    unsquash: Affine3A,
}

table!(AgentNode<D: Dimension>);

impl<D: Dimension> Default for AgentNode<D> {
    fn default() -> Self {
        let locomotor = CrowdLocomotor::default();
        Self::new(MoverKind::Agent, D::DEFAULT_VIEW, locomotor, AgentProperties::new::<D>())
    }
}

/// A class picks its way of moving with one of the `become_` methods, which `node_class!` calls on each new node.
impl<D: Dimension> AgentNode<D> {
    fn new(
        kind: MoverKind,
        view: View,
        locomotor: impl Locomotor,
        settings: AgentProperties,
    ) -> Self {
        let mut agent = Agent::new(view, Rc::new(EngineScene::<D>::default()), locomotor);
        agent.settings = settings.for_core::<D>();
        let registry: RegistryOf<Agent> = match kind {
            MoverKind::Agent => |simulation| simulation.agents.of_kind_mut(MoverKind::Agent),
            MoverKind::Flanker => |simulation| simulation.agents.of_kind_mut(MoverKind::Flanker),
        };
        Self {
            settings,
            agent: Slot::new(registry, agent),
            kind,
            view,
            profile: None,
            given_places: [D::NOWHERE; 2],
            debugging: None,
            space: None,
            body: None,
            character: None,
            unsquash: D::unsquash(),
        }
    }

    pub fn become_flanker(&mut self) {
        let settings = AgentProperties {
            move_speed: if D::IS_3D { 3.0 } else { 150.0 },
            flank_strength: 1.0,
            ..AgentProperties::new::<D>()
        };
        *self = Self::new(MoverKind::Flanker, D::DEFAULT_VIEW, DirectLocomotor, settings);
    }

    pub fn become_platformer(&mut self) {
        let settings = AgentProperties {
            move_speed: 0.0,
            turn_mode: TurnMode::FlipX,
            idle_physics: true,
            ..AgentProperties::new::<D>()
        };
        *self = Self::new(MoverKind::Agent, View::Side, PlatformerLocomotor::default(), settings);
    }

    /// Runs `work` on core's agent and on the spaces that it may be in.
    pub fn with_agent<T>(&self, work: impl FnOnce(&mut Agent, &mut Spaces) -> T) -> T {
        match self.agent.key() {
            Some(key) => {
                let Simulation { agents, spaces, .. } = &mut *simulation();
                work(&mut agents.of_kind_mut(self.kind)[key], spaces)
            }
            None => work(&mut self.agent.borrow(), &mut Spaces::default()),
        }
    }

    /// Keeps the agent's places where they are on screen, if `ProwlServer.ground_scale` has changed.
    pub fn follow_ground_scale(&mut self) {
        if !D::IS_3D && self.unsquash != D::unsquash() {
            let change = D::unsquash() * self.unsquash.inverse();
            self.agent.borrow().remap_places(|place| change.transform_point3(place));
            self.unsquash = D::unsquash();
        }
    }

    /// Gives the agent its space and its parent. Its slot is in the simulation already.
    pub fn enter(&mut self, node: &Gd<Node>) {
        self.follow_ground_scale();
        let space = Space::<D>::around(node);
        let body = AgentBody::of(node, self.view, space.physics.clone(), space.unbaked.clone());
        self.body = body.map(Rc::new);
        let character = self.body.as_ref().filter(|_| self.kind == MoverKind::Agent);
        self.character = character.map(|body| space.unbaked.characters.add(body.node()));
        if let Some(character) =
            character.filter(|body| body.can_collide() && self.view != View::Side && !in_editor())
        {
            space
                .props
                .get_or_init(|| PropBodies::new(space.rid, &space.tree, space.unbaked.clone()));
            space.review_prop(character.node());
        }
        let body = self.body.clone().map(|body| body as Rc<dyn Body>);
        self.with_agent(|agent, spaces| agent.enter(id_of(node), space.key, body, spaces));
        self.space = Some(space);
    }

    /// Undoes `enter`. The slot is still in the simulation.
    pub fn leave(&mut self) {
        self.with_agent(Agent::leave);
        self.debugging = None;
        if let Some((space, character)) = self.space.as_ref().zip(self.character.take()) {
            space.review_prop(character.root);
        }
        self.body = None;
        self.space = None;
    }

    /// Whether a character has a pursuit or platformer agent of this dimension.
    pub fn has_agent(character: NodeId) -> bool {
        let simulation = simulation();
        let agents = simulation.agents.of_kind(MoverKind::Agent);
        agents.children_of(character).iter().any(|&key| agents[key].view().is_2d() != D::IS_3D)
    }

    /// A character's pursuit or platformer agent that is at work, or else its newest.
    pub fn working_on(character: NodeId) -> Option<Shared<Self>> {
        let agents = &simulation().agents;
        Self::all().find(agents.of_kind(MoverKind::Agent).entry(agents.any_on(character)?)?.node)
    }

    /// The node of the map that the agent uses, or would use.
    pub fn find_map(&self) -> Option<NodeId> {
        self.with_agent(|agent, spaces| Some(agent.find_map(spaces)?.node))
    }
}

impl<D: Dimension> Instance<AgentNode<D>> {
    /// Runs `work` on core's agent, with the whole simulation borrowed.
    pub fn with_agent<T>(&self, work: impl FnOnce(&mut Agent, &mut Spaces) -> T) -> T {
        self.get().with_agent(work)
    }
}
