//! One agent's state, and its place in a space and on a map.

use super::facing::{Sprite, Turning};
use super::goal::Goal;
use super::home::Home;
use super::map_choice::MapChoice;
use super::movement::Contact;
use super::status_watch::StatusWatch;
use crate::agent::locomotion::{Locomotor, MapKind, MapRef, Space, SpaceKey, Spaces};
use crate::agent::movement::{
    AgentEvent, AgentSettings, Body, BodySize, FloorFollower, LinkProgress, Motion, MoveRequest,
    Posture, Scene, Shove, Walk,
};
use crate::base::{EntryKey, NodeId, View};
use crate::nav::graph::Profile;
use glam::Vec3;
use std::any::Any;
use std::rc::Rc;

/// A flank tactic's request, which replaces an agent's own goal for one tick.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    pub flanker: EntryKey,
    pub request: MoveRequest,
    pub turning: Turning,
}

/// What an agent is doing in this tick.
#[derive(Default)]
pub(super) struct CurrentMove {
    pub request: Option<MoveRequest>,
    /// The flank tactic that the request comes from.
    pub leader: Option<EntryKey>,
    pub turning: Turning,
    pub speed: f32,
    pub motion: Motion,
    /// The locomotor has had a step in this tick.
    pub has_stepped: bool,
    pub events: Vec<AgentEvent>,
}

/// What an agent knows of the body that it moves.
#[derive(Default)]
pub(super) struct BodyState {
    /// `None` until the body has been measured.
    pub size: Option<BodySize>,
    /// The middle of a flier's shapes in its own space, and the radius of the ball round them.
    pub ball: Option<(Vec3, f32)>,

    /// Where the feet were when they were last read or moved.
    pub last_feet: Option<Vec3>,
    /// The level velocity that the agent wants. A side view's includes the fall, and a flier's the climb.
    pub desired_velocity: Vec3,
    /// The body's velocity is the agent's, and has to be zeroed when the agent lets go.
    pub is_driven: bool,
    pub shove: Shove,
    /// The body has been shoved, and has yet to come to rest on a floor.
    pub is_reeling: bool,
    /// The body has let go of a link, and has no footing until it lands.
    pub is_falling: bool,
    /// The body was on a platform when it last moved.
    pub is_aboard: bool,
    pub last_walk: Walk,
    pub floor_follower: FloorFollower,
    pub contact: Contact,
    /// Where the feet were at the start of the last tick.
    pub felt_at: Vec3,
    /// Other characters pass through the body.
    pub is_passable: bool,
    /// In a side view, the body has run into another agent's.
    pub passes_agents: bool,
    /// How far over the mesh a weightless rigid body was when it first walked.
    pub hover_height: Option<f32>,
    /// What the body was pressing on when it was last stuck.
    pub stuck_on: Option<NodeId>,
    /// Ticks for which the engine takes an origin shift for a motion of the body's floor.
    pub shift_echo: u8,
}

pub struct Agent {
    pub settings: AgentSettings,
    pub profile: Option<Rc<dyn Profile>>,
    pub(crate) posture: Posture,
    pub(crate) goal: Goal,
    pub(super) node: NodeId,
    pub(super) view: View,
    pub(super) scene: Rc<dyn Scene>,
    pub(super) locomotor: Box<dyn Locomotor>,
    /// The locomotor that the agent walks with, while it flies.
    pub(super) walker: Option<Box<dyn Locomotor>>,
    /// These two are set while the agent is in the tree. It has no body under a parent that it cannot move.
    pub(super) space: Option<SpaceKey>,
    pub(super) body: Option<Rc<dyn Body>>,
    pub(super) body_state: BodyState,
    pub(super) map_choice: MapChoice,
    /// The map that the locomotor has joined.
    pub(super) map: Option<MapRef>,
    /// The agent found no map in the last tick.
    pub(super) lacked_map: bool,
    pub(super) lead: Option<Lead>,
    pub(super) current: CurrentMove,
    pub(super) sprite: Sprite,
    pub(super) home: Home,
    pub(super) status: StatusWatch,
    /// The link that the agent was on when it was saved or left the tree, until it has a map again.
    pub(super) parked_link: Option<LinkProgress>,
    /// The game has been told that the agent entered a link, and not yet that it left it.
    pub(super) is_link_announced: bool,
    pub(super) search_count: u32,
}

impl Agent {
    pub fn new(view: View, scene: Rc<dyn Scene>, locomotor: impl Locomotor) -> Self {
        Self {
            settings: AgentSettings::default(),
            profile: None,
            posture: Posture::default(),
            goal: Goal::default(),
            node: NodeId(0),
            view,
            scene,
            locomotor: Box::new(locomotor),
            walker: None,
            space: None,
            body: None,
            body_state: BodyState::default(),
            map_choice: MapChoice::default(),
            map: None,
            lacked_map: false,
            lead: None,
            current: CurrentMove::default(),
            sprite: Sprite::default(),
            home: Home::default(),
            status: StatusWatch::default(),
            parked_link: None,
            is_link_announced: false,
            search_count: 0,
        }
    }

    pub fn view(&self) -> View {
        self.view
    }

    pub(crate) fn scene(&self) -> &dyn Scene {
        &*self.scene
    }

    /// The kind of map that the agent needs, if any.
    pub fn map_kind(&self) -> Option<MapKind> {
        self.locomotor.map_kind()
    }

    /// The agent's locomotor, if that is of this type.
    pub fn locomotor<L: Locomotor>(&self) -> Option<&L> {
        (&*self.locomotor as &dyn Any).downcast_ref()
    }

    /// Puts the agent in a space with a body to move. It goes on with its goal, and with any link that it was on.
    pub fn enter(
        &mut self,
        node: NodeId,
        space: SpaceKey,
        body: Option<Rc<dyn Body>>,
        spaces: &mut Spaces,
    ) {
        self.leave(spaces);
        self.node = node;
        self.space = Some(space);
        self.body = body;
    }

    /// Lets go of the body and the map, and keeps what the game knows.
    pub fn leave(&mut self, spaces: &mut Spaces) {
        let link = self.link_progress(spaces);
        let failure = self.failure();
        self.rest();
        if let Some(body) =
            self.body.as_ref().filter(|_| std::mem::take(&mut self.body_state.is_passable))
        {
            body.set_passable(None);
        }
        self.leave_map(spaces);
        self.space = None;
        self.body = None;
        self.body_state.size = None;
        self.lead = None;
        self.current.leader = None;
        self.parked_link = link;
        self.status.expect(failure);
    }

    pub fn space(&self) -> Option<SpaceKey> {
        self.space
    }

    pub fn body(&self) -> Option<&dyn Body> {
        self.body.as_deref()
    }

    /// The space that the locomotor works in. `None` while it lacks a map that it needs.
    pub(super) fn working_space(&self) -> Option<SpaceKey> {
        match self.map {
            Some(map) => Some(map.space),
            None => self.space.filter(|_| self.locomotor.map_kind().is_none()),
        }
    }

    /// Asks the locomotor something, if it is at work.
    pub(super) fn ask<T>(
        &self,
        spaces: &Spaces,
        question: impl FnOnce(&dyn Locomotor, &Space) -> Option<T>,
    ) -> Option<T> {
        question(&*self.locomotor, spaces.get(self.working_space()?)?)
    }

    /// How far the agent has just been moved together with its map and its level.
    pub(crate) fn shift(&self, spaces: &Spaces) -> Vec3 {
        let Some(map) = self.map else { return Vec3::ZERO };
        let shift = spaces.get(map.space).map_or(Vec3::ZERO, |space| space.shift_of(map.map));
        if shift == Vec3::ZERO {
            return shift;
        }
        let moved = self.feet().zip(self.body_state.last_feet).map(|(now, last)| now - last);
        if moved.is_some_and(|moved| moved.distance(shift) < shift.length() / 2.0) {
            shift
        } else {
            Vec3::ZERO
        }
    }
}
