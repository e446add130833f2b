//! A game of agents without an engine, on any kind of map. It opens doors and moves lifts when it is asked to.
//!
//! Tests lay a level out in 3D, with Y up. A view from above drops the height, and a side view the depth.

use super::scene_testing::{BoxBody, ID_STRIDE, Level, LevelGround, Material};
use crate::agent::locomotion::{
    ColliderSource, CrowdLocomotor, DirectLocomotor, MapId, PlatformerLocomotor, Space, SpaceKey,
    Spaces,
};
use crate::agent::movement::{
    AgentEvent, AgentSettings, AgentStatus, Body, BodyKind, Scene, TurnMode,
};
use crate::agent::{Agent, AgentFault, AgentReport, MoverKind};
use crate::base::{EntryKey, NodeId, ProcessState, View};
use crate::nav::air::AirInput;
use crate::nav::graph::{Profile, TerrainCosts};
use crate::nav::mesh::{BakeSettings, DoorAccess, Link, LinkFlags, LinkKind, Plane};
use crate::nav::query::DoorSkill;
use crate::nav::side::{JumpParameters, SideMapInput};
use crate::nav::world::{BakeTiming, Door, Feature, MapInput, MapSettings, NavMap, Platform};
use crate::simulation::Simulation;
use crate::traffic::TrafficEvent;
use glam::{Affine3A, Vec2, Vec3};
use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

pub const DELTA: f32 = 1.0 / 60.0;
pub const VIEWS: [View; 3] = [View::Spatial, View::TopDown, View::Side];
pub const MESH_VIEWS: [View; 2] = [View::Spatial, View::TopDown];
pub const GRAVITY_VIEWS: [View; 2] = [View::Spatial, View::Side];
/// The height of the floor that the lift leads to. No jump gets there.
pub const UPSTAIRS: f32 = 5.0;
const WALL_HEIGHT: f32 = 10.0;
const LIFT_SPEED: f32 = 2.5;

/// Runs a test in each of these views, and names all in which it fails.
#[track_caller]
pub fn in_views<const N: usize>(views: [View; N], test: impl Fn(View)) {
    let fails = |&view: &View| catch_unwind(AssertUnwindSafe(|| test(view))).is_err();
    let failed = Vec::from_iter(views.into_iter().filter(fails));
    assert!(failed.is_empty(), "it fails in {failed:?}");
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32) {
    let distance = actual.distance(expected);
    assert!(distance <= tolerance, "{actual} is {distance} from {expected}, not {tolerance}");
}

/// A child node of a character.
#[derive(Clone, Copy)]
pub enum Part {
    Agent = 1,
    Flanker,
    Alert,
    Guard,
    Eye,
    Ear,
}

impl Part {
    pub fn of(self, character: NodeId) -> NodeId {
        NodeId(character.0 + self as u64)
    }
}

pub fn character_of(part: NodeId) -> NodeId {
    NodeId(part.0 / ID_STRIDE * ID_STRIDE)
}

/// What the game hears of an agent, a flank tactic, a door or a lift.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    Status(AgentStatus),
    Reached,
    HomeReached,
    Unreachable,
    Blocked,
    LinkEntered,
    LinkExited,
    DoorAsked(NodeId),
    Facing(u8),
    Fault(AgentFault),
    DoorOpened,
    DoorShut,
    StopRequested(usize),
}

pub struct Abilities {
    pub links: LinkFlags,
    pub opens_doors: bool,
    pub key: Option<&'static str>,
}

impl Default for Abilities {
    fn default() -> Self {
        Self { links: LinkFlags::KINDS, opens_doors: true, key: None }
    }
}

impl Profile for Abilities {
    fn links(&self) -> LinkFlags {
        self.links
    }

    fn door_skill(&self, speed: f32) -> DoorSkill {
        let keys = Vec::from_iter(self.key.map(String::from));
        DoorSkill { opens_doors: self.opens_doors, keys, speed }
    }

    fn terrain_costs(&self, _: &str) -> TerrainCosts {
        TerrainCosts::default()
    }
}

#[derive(Clone)]
pub struct Lift {
    pub stops: [Vec3; 2],
    /// The stop that the lift is at or on its way to.
    pub bound_for: usize,
    pub capacity: usize,
    /// The lift ignores all requests.
    pub is_broken: bool,
}

/// Something that is played tick by tick.
pub trait Play {
    fn tick(&mut self);

    fn run(&mut self, seconds: f32) {
        self.run_checking(seconds, |_| {});
    }

    /// Calls `check` after each tick.
    fn run_checking(&mut self, seconds: f32, mut check: impl FnMut(&Self)) {
        for _ in 0..(seconds / DELTA).round() as u32 {
            self.tick();
            check(self);
        }
    }

    /// Plays until a condition holds, and returns how long that took. Fails after `limit` seconds.
    #[track_caller]
    fn run_until(&mut self, limit: f32, mut is_over: impl FnMut(&Self) -> bool) -> f32 {
        for tick in 1..=(limit / DELTA).round() as u32 {
            self.tick();
            if is_over(self) {
                return tick as f32 * DELTA;
            }
        }
        panic!("it has not happened within {limit} s");
    }
}

pub struct Playground {
    pub view: View,
    pub level: Rc<Level>,
    pub simulation: Rc<RefCell<Simulation>>,
    pub space: SpaceKey,
    pub lifts: BTreeMap<NodeId, Lift>,
    /// If off, a door that is asked to open stays shut.
    pub answers_doors: bool,
    /// Seconds since the start.
    pub time: f32,
    map: Option<(NodeId, MapId)>,
    /// A node that stands for the place of the map.
    origin: NodeId,
    signals: RefCell<Vec<(f32, NodeId, Signal)>>,
}

/// Laying out a level.
impl Playground {
    /// A map, and walls round 30 by 20 m without a floor.
    fn enclosure(view: View) -> Self {
        let level = Rc::new(Level::new(view));
        let mut simulation = Simulation::default();
        simulation.repeatability.is_deterministic = true;
        let mut space = Space::new(level.units_per_metre());
        space.follow_colliders(Rc::downgrade(&(level.clone() as Rc<dyn ColliderSource>)));
        let mut world = Self {
            view,
            origin: level.add_node(Vec3::ZERO),
            level,
            space: simulation.spaces.insert(space),
            simulation: Rc::new(RefCell::new(simulation)),
            lifts: BTreeMap::new(),
            answers_doors: true,
            time: 0.0,
            map: None,
            signals: RefCell::default(),
        };
        world.add_map();
        world.fence(-15.25);
        world.fence(15.25);
        if view != View::Side {
            world.wall([-15.5, 15.5], [-10.5, -10.0]);
            world.wall([-15.5, 15.5], [10.0, 10.5]);
        }
        world
    }

    /// A walled floor of 30 by 20 m round the origin.
    pub fn yard(view: View) -> Self {
        let world = Self::enclosure(view);
        world.floor([-15.0, 15.0], 0.0);
        world
    }

    /// A yard that ends at an X of 3, where a lift leads `UPSTAIRS`. From above it is a ferry over water.
    pub fn yard_with_lift(view: View) -> (Self, NodeId) {
        let mut world = Self::enclosure(view);
        world.floor([-15.0, 3.0], 0.0);
        world.floor([6.0, 15.0], UPSTAIRS);
        let (material, far_stop) = if view == View::TopDown {
            world.solid([3.0, 0.0, -10.0], [10.0, 1.0, 10.0], Material::Water);
            (Material::Raft, [8.5, 0.0, 0.0])
        } else {
            (Material::Lift, [4.5, UPSTAIRS - 0.1, 0.0])
        };
        let lift = world.solid([3.0, -0.2, -1.5], [6.0, 0.0, 1.5], material);
        let stops = [world.feet(lift), world.point(far_stop)];
        world.lifts.insert(lift, Lift { stops, bound_for: 0, capacity: 0, is_broken: false });
        (world, lift)
    }

    /// Where a point of the 3D layout is in this view.
    pub fn point(&self, [x, y, z]: [f32; 3]) -> Vec3 {
        match self.view {
            View::Spatial => Vec3::new(x, y, z),
            View::TopDown => Vec3::new(x, 0.0, z),
            View::Side => Vec3::new(x, 0.0, -y),
        }
    }

    /// A point on the ground floor.
    pub fn at(&self, x: f32, z: f32) -> Vec3 {
        self.point([x, 0.0, z])
    }

    /// A point on the lift's far side.
    pub fn beyond_lift(&self, z: f32) -> Vec3 {
        self.point([13.0, UPSTAIRS, z])
    }

    fn solid(&self, low: [f32; 3], high: [f32; 3], material: Material) -> NodeId {
        let [low, high] = [low, high].map(|corner| self.point(corner));
        let node = self.level.add_node(low.midpoint(high));
        self.level.add_solid(node, (high - low).abs() / 2.0, material);
        node
    }

    pub fn block(&self, low: [f32; 3], high: [f32; 3]) -> NodeId {
        self.solid(low, high, Material::Wall)
    }

    fn floor(&self, [from, to]: [f32; 2], height: f32) {
        if self.view != View::TopDown {
            self.block([from, -1.0, -10.0], [to, height, 10.0]);
        }
    }

    /// A wall that nobody can jump or see over.
    pub fn wall(&self, x: [f32; 2], z: [f32; 2]) -> NodeId {
        self.block([x[0], 0.0, z[0]], [x[1], WALL_HEIGHT, z[1]])
    }

    /// A wall across the whole yard.
    pub fn fence(&self, x: f32) -> NodeId {
        self.wall([x - 0.25, x + 0.25], [-10.0, 10.0])
    }

    /// A wall across the whole yard, with a shut door at a Z of 0.
    pub fn doorway(&self, x: f32) -> NodeId {
        let thickness = [x - 0.15, x + 0.15];
        let (foot, width) = if self.view == View::Side {
            self.block([thickness[0], 2.2, 0.0], [thickness[1], WALL_HEIGHT, 0.0]);
            (self.point([x, 1.1, 0.0]), 2.2)
        } else {
            self.wall(thickness, [-10.0, -0.7]);
            self.wall(thickness, [0.7, 10.0]);
            (self.at(x, 0.0), 1.4)
        };
        let node = self.level.add_node(self.point([x, 1.1, 0.0]));
        let door = Door {
            foot,
            front: Vec2::X,
            size: Vec3::new(width, 2.2, 0.3),
            access: DoorAccess { is_open: false, lock: None, open_time: 0.5 },
            closes_behind: false,
            sound_damping: 0.3,
        };
        self.set_door(node, door);
        node
    }

    fn set_door(&self, node: NodeId, door: Door) {
        self.level.remove_solid(node);
        if !door.access.is_open {
            self.level.add_solid(node, self.point([0.05, 1.1, 0.7]).abs(), Material::DoorLeaf);
        }
        self.space().set_door(node, Some(door));
    }

    pub fn edit_door(&self, node: NodeId, edit: impl FnOnce(&mut Door)) {
        let mut door = self.space().nav.door(node).expect("a door").clone();
        edit(&mut door);
        self.set_door(node, door);
    }

    pub fn is_open(&self, door: NodeId) -> bool {
        self.space().nav.door(door).expect("a door").access.is_open
    }

    /// A placed link that leads straight from one point to the other, and back.
    pub fn link(&self, from: Vec3, to: Vec3, capacity: usize) -> NodeId {
        let node = self.level.add_node(from);
        let links = [(from, to), (to, from)].map(|(a, b)| Link::new(LinkKind::Jump, a, b).level());
        let feature = Feature::Links { links: links.to_vec(), capacity };
        self.space().nav.set_feature(node, Some(feature));
        node
    }

    pub fn add_map(&mut self) {
        let node = self.level.add_node(Vec3::ZERO);
        let map = if self.view == View::Side {
            MapId::Side(self.space().add_side_map(node))
        } else {
            MapId::Mesh(self.space().add_map(node, NavMap::default()))
        };
        self.map = Some((node, map));
    }

    pub fn remove_map(&mut self) {
        let (node, map) = self.map.take().expect("a map");
        self.level.nodes.borrow_mut().remove(&node);
        match map {
            MapId::Mesh(key) => drop(self.space().remove_map(key)),
            MapId::Side(key) => self.space().remove_side_map(key),
            MapId::Air(_) => unreachable!("the level has a map of the ground"),
        }
    }

    /// Bakes the level as it is now, while no time passes for anyone in it.
    pub fn bake(&mut self) {
        let is_done = |world: &Self| match world.map.expect("a map").1 {
            MapId::Mesh(key) => !world.space().nav.map(key).unwrap().is_busy(world.map_settings()),
            MapId::Side(key) => !world.space().side_maps[key].map.is_baking(),
            MapId::Air(_) => unreachable!("the level has a map of the ground"),
        };
        for _ in 0..1000 {
            self.begin_tick();
            if is_done(self) {
                return;
            }
        }
        panic!("the bake does not end");
    }

    /// Moves the whole level with all that is in it.
    pub fn shift(&mut self, by: Vec3) {
        self.level.shift(by);
        self.lifts.values_mut().flat_map(|lift| &mut lift.stops).for_each(|stop| *stop += by);
        let doors = Vec::from_iter(self.space().nav.doors().map(|(node, _)| node));
        doors.into_iter().for_each(|door| self.edit_door(door, |door| door.foot += by));
    }
}

/// Characters and their agents.
impl Playground {
    /// A character without an agent. It faces +X.
    pub fn character(&self, feet: Vec3) -> NodeId {
        let character = self.level.add_node(feet);
        let mut node = self.level.node_mut(character);
        node.radius = 0.4;
        node.angle = if self.view.is_2d() { 0.0 } else { std::f32::consts::FRAC_PI_2 };
        character
    }

    /// A character with the agent that suits the view.
    pub fn spawn(&self, feet: Vec3) -> NodeId {
        let character = self.character(feet);
        self.add_agent(character, BodyKind::Character);
        character
    }

    /// A character whose agent is on its way to a goal.
    pub fn spawn_bound_for(&self, feet: Vec3, goal: Vec3) -> NodeId {
        let character = self.spawn(feet);
        self.send(character, goal);
        character
    }

    pub fn add_agent(&self, character: NodeId, kind: BodyKind) {
        let scene = self.level.clone();
        let agent = if self.view == View::Side {
            let mut agent = Agent::new(self.view, scene, PlatformerLocomotor::default());
            agent.settings.turning.mode = TurnMode::FlipX;
            agent.settings.has_idle_physics = true;
            agent
        } else {
            Agent::new(self.view, scene, CrowdLocomotor::default())
        };
        self.enter(MoverKind::Agent, character, agent, kind);
    }

    pub fn add_flanker(&self, character: NodeId, lean: f32) {
        let mut flanker = Agent::new(self.view, self.level.clone(), DirectLocomotor);
        flanker.settings.lean = lean;
        self.enter(MoverKind::Flanker, character, flanker, BodyKind::Character);
    }

    /// Puts a mover into the tree, under a character.
    pub fn enter(&self, kind: MoverKind, character: NodeId, mut mover: Agent, body: BodyKind) {
        let node = if kind == MoverKind::Agent { Part::Agent } else { Part::Flanker }.of(character);
        let body: Rc<dyn Body> =
            Rc::new(BoxBody { level: self.level.clone(), id: character, kind: body });
        let Simulation { agents, spaces, .. } = &mut *self.simulation.borrow_mut();
        mover.settings.has_gravity = !self.view.is_2d();
        mover.enter(node, self.space, Some(body), spaces);
        let key = agents.of_kind_mut(kind).insert(node, Some(character), mover);
        agents.of_kind_mut(kind).set_process_state(key, ProcessState::Running);
    }

    fn key_of(&self, kind: MoverKind, character: NodeId) -> EntryKey {
        self.simulation.borrow().agents.of_kind(kind).children_of(character)[0]
    }

    pub fn set_paused(&self, character: NodeId, is_paused: bool) {
        let key = self.key_of(MoverKind::Agent, character);
        let state = if is_paused { ProcessState::Paused } else { ProcessState::Running };
        self.simulation
            .borrow_mut()
            .agents
            .of_kind_mut(MoverKind::Agent)
            .set_process_state(key, state);
    }

    fn mover(&self, kind: MoverKind, character: NodeId) -> RefMut<'_, Agent> {
        let key = self.key_of(kind, character);
        RefMut::map(self.simulation.borrow_mut(), |all| &mut all.agents.of_kind_mut(kind)[key])
    }

    pub fn agent(&self, character: NodeId) -> RefMut<'_, Agent> {
        self.mover(MoverKind::Agent, character)
    }

    pub fn flanker(&self, character: NodeId) -> RefMut<'_, Agent> {
        self.mover(MoverKind::Flanker, character)
    }

    pub fn with_agent<T>(
        &self,
        character: NodeId,
        work: impl FnOnce(&mut Agent, &mut Spaces) -> T,
    ) -> T {
        let key = self.key_of(MoverKind::Agent, character);
        let Simulation { agents, spaces, .. } = &mut *self.simulation.borrow_mut();
        work(&mut agents.of_kind_mut(MoverKind::Agent)[key], spaces)
    }

    pub fn configure(&self, character: NodeId, edit: impl FnOnce(&mut AgentSettings)) {
        let is_stranded_on_link = self.with_agent(character, |agent, spaces| {
            edit(&mut agent.settings);
            agent.follow_settings(spaces)
        });
        if is_stranded_on_link {
            self.leave_link(character, false);
        }
    }

    pub fn leave_link(&self, character: NodeId, is_across: bool) {
        self.with_agent(character, |agent, spaces| agent.leave_link(is_across, spaces));
        self.announce_link(character, false);
    }

    pub fn shove(&self, character: NodeId, velocity: Vec3) {
        self.with_agent(character, |agent, spaces| agent.add_impulse(velocity, spaces));
        self.announce_link(character, false);
    }

    pub fn send(&self, character: NodeId, goal: Vec3) {
        self.agent(character).set_target_position(Some(goal));
    }

    pub fn teleport(&self, node: NodeId, position: Vec3) {
        self.level.node_mut(node).position = position;
    }

    pub fn space(&self) -> RefMut<'_, Space> {
        RefMut::map(self.simulation.borrow_mut(), |all| &mut all.spaces[self.space])
    }

    pub fn feet(&self, node: NodeId) -> Vec3 {
        let node = self.level.node(node);
        node.position + node.to_feet
    }

    pub fn distance(&self, node: NodeId, other: NodeId) -> f32 {
        self.feet(node).distance(self.feet(other))
    }

    pub fn status(&self, character: NodeId) -> AgentStatus {
        self.agent(character).status()
    }

    pub fn has_arrived(&self, character: NodeId) -> bool {
        self.status(character) == AgentStatus::Arrived
    }

    /// Whether a character is on a lift that is between its stops.
    pub fn is_riding(&self, character: NodeId, lift: NodeId) -> bool {
        let place = self.feet(lift);
        let offset = self.feet(character) - place;
        let rise = offset.dot(self.view.up());
        self.lifts[&lift].stops.iter().all(|stop| stop.distance(place) > 1.8)
            && (offset - self.view.up() * rise).abs().max_element() < 1.7
            && rise.abs() < 0.3
    }

    /// All that the game has heard of a node and its children, in order.
    pub fn signals(&self, node: NodeId) -> Vec<Signal> {
        let signals = self.signals.borrow();
        signals.iter().filter(|entry| character_of(entry.1) == node).map(|entry| entry.2).collect()
    }

    /// How often a node and its children have given a signal.
    pub fn count(&self, node: NodeId, signal: Signal) -> usize {
        self.signals(node).into_iter().filter(|&other| other == signal).count()
    }

    /// The very nodes that have given a signal, in order.
    pub fn senders_of(&self, signal: Signal) -> Vec<NodeId> {
        self.signals
            .borrow()
            .iter()
            .filter(|entry| entry.2 == signal)
            .map(|entry| entry.1)
            .collect()
    }

    pub fn statuses(&self, character: NodeId) -> Vec<AgentStatus> {
        let status = |signal| if let Signal::Status(status) = signal { Some(status) } else { None };
        self.signals(character).into_iter().filter_map(status).collect()
    }
}

/// Takes a character's agent out of the tree.
pub fn take_agent(simulation: &RefCell<Simulation>, character: NodeId) -> Agent {
    let Simulation { agents, spaces, .. } = &mut *simulation.borrow_mut();
    let key = agents.any_on(character).expect("an agent");
    let mut agent = agents.of_kind_mut(MoverKind::Agent).remove(key).expect("an agent");
    agent.leave(spaces);
    agent
}

/// The tick.
impl Playground {
    fn map_settings(&self) -> MapSettings {
        let bake = match self.view {
            View::TopDown => BakeSettings::flat(0.4, 16.0, u32::MAX, Plane::default()),
            _ => BakeSettings::default(),
        };
        MapSettings { bake, ..MapSettings::default() }
    }

    /// Moves the lifts, and steps the map.
    pub fn begin_tick(&mut self) {
        for (&node, lift) in &self.lifts {
            let start = self.feet(node);
            let end = start.move_towards(lift.stops[lift.bound_for], LIFT_SPEED * DELTA);
            self.level.move_solid(node, end - start);
            let platform = Platform {
                body: node,
                placement: Affine3A::from_translation(self.feet(node)),
                stops: lift.stops.map(Some).to_vec(),
                capacity: lift.capacity,
            };
            self.space().nav.set_platform(node, Some(platform));
        }

        let origin = self.feet(self.origin);
        let changes = self.level.changes.borrow().clone();
        let ground = &mut LevelGround(&self.level);
        let space = &mut *self.space();
        match self.map {
            Some((_, MapId::Mesh(key))) => {
                let input = MapInput {
                    settings: self.map_settings(),
                    origin,
                    agents: &Vec::from_iter(space.crowd.positions_on(key)),
                    delta: DELTA.into(),
                    timing: BakeTiming::Fixed,
                    ..MapInput::default()
                };
                space.nav.step(key, &input, ground);
            }
            Some((_, MapId::Side(key))) => {
                // Without a limit, the way back from upstairs would be a leap and not a ride.
                let parameters = JumpParameters { max_fall_height: 128.0, ..Default::default() };
                let input = SideMapInput { parameters, origin, saved: None, delta: DELTA };
                space.side_maps[key].step(&input, &space.nav, ground);
            }
            _ => {}
        }
        if let Some((node, _)) = self.map {
            // The air has a reader of its own, to which the same changes come.
            let left = self.level.changes.replace(changes);
            let input = AirInput { delta: DELTA, timing: BakeTiming::Fixed, ..AirInput::default() };
            space.step_air(node, &input, DELTA, ground);
            self.level.changes.replace(left);
        }
    }

    /// Moves the agents, and answers what they report.
    pub fn finish_tick(&mut self, delta: f32) {
        self.time += delta;
        let reports = Simulation::move_agents(&self.simulation, delta);
        for (node, report) in reports.agents {
            self.announce(node, report);
        }
        for event in reports.traffic {
            match event {
                TrafficEvent::DoorLeft(door) => {
                    self.edit_door(door, |door| door.access.is_open = false);
                    self.emit(door, Signal::DoorShut);
                }
                TrafficEvent::StopRequested(node, stop) => {
                    self.emit(node, Signal::StopRequested(stop));
                    if let Some(lift) = self.lifts.get_mut(&node).filter(|lift| !lift.is_broken) {
                        lift.bound_for = stop;
                    }
                }
            }
        }
        self.simulation.borrow_mut().finish_tick();
    }

    fn emit(&self, node: NodeId, signal: Signal) {
        self.signals.borrow_mut().push((self.time, node, signal));
    }

    fn announce(&self, node: NodeId, report: AgentReport) {
        let character = character_of(node);
        let has_agent = self.simulation.borrow().agents.any_on(character).is_some();
        match report {
            AgentReport::Arrived { is_home: true, .. } => self.emit(node, Signal::HomeReached),
            AgentReport::Arrived { .. } => self.emit(node, Signal::Reached),
            AgentReport::FacingChanged(index) => self.emit(node, Signal::Facing(index)),
            AgentReport::Fault(fault) => self.emit(node, Signal::Fault(fault)),
            _ if !has_agent => {}
            AgentReport::StatusChanged => {
                while let Some(status) = self.agent(character).next_status_change() {
                    self.emit(node, Signal::Status(status));
                }
            }
            AgentReport::Event(event, _) => match event {
                AgentEvent::Unreachable => self.emit(node, Signal::Unreachable),
                AgentEvent::Blocked => self.emit(node, Signal::Blocked),
                AgentEvent::LinkEntered(_) => self.announce_link(character, true),
                AgentEvent::LinkExited => self.announce_link(character, false),
                AgentEvent::DoorAsked(door) => {
                    self.emit(node, Signal::DoorAsked(door));
                    if self.answers_doors && !self.is_open(door) {
                        self.edit_door(door, |door| door.access.is_open = true);
                        self.emit(door, Signal::DoorOpened);
                    }
                }
                AgentEvent::PathChanged(_) | AgentEvent::NoFloor { .. } => {}
            },
        }
    }

    fn announce_link(&self, character: NodeId, is_entered: bool) {
        if self.agent(character).set_link_announced(is_entered) {
            self.emit(character, Signal::LinkExited);
        }
        if is_entered {
            self.emit(character, Signal::LinkEntered);
        }
    }
}

impl Play for Playground {
    fn tick(&mut self) {
        self.begin_tick();
        self.finish_tick(DELTA);
    }
}

/// A test that fails shows where everyone is, and the last signals.
impl Drop for Playground {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        eprintln!("{:?} after {:.2} s", self.view, self.time);
        for (id, node) in self.level.nodes.borrow().iter().filter(|(_, node)| node.radius > 0.0) {
            eprintln!("  {} is at {:.2}", id.0, node.position);
        }
        let signals = self.signals.borrow();
        let last = signals[signals.len().saturating_sub(30)..].iter();
        let last = last.map(|(time, node, signal)| format!("{time:.2} {} {signal:?}", node.0));
        eprintln!("  {}", Vec::from_iter(last).join(", "));
    }
}
