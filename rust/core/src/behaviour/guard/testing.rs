//! A squad of guards on a baked level, with real alerts, paths and lines of sight, and one intruder.

use super::{Find, HidingSpot, Teammate};
use super::{
    GuardEvent, GuardScene, GuardSettings, GuardTick, Mind, Mode, MoveCommand, MoveResult, Role,
    RouteOrder, Senses, Waypoint,
};
use crate::base::NodeId;
use crate::behaviour::{Alert, Blackboard, FieldOfView, SightStimulus};
use crate::collision::Collider;
use crate::nav::graph::{Graph, GraphSearch};
use crate::nav::query::{Costs, Path, PathStatus, Planner};
use crate::nav::testing::BakedLevel;
use crate::perception::Memory;
use crate::perception::sight::{Cone, Eye};
use crate::save::NodePaths;
use crate::tactics::Danger;
use crate::tactics::{PositionQuery, QueryContext};
use glam::Vec3;
use std::cell::RefCell;

pub const DELTA: f32 = 1.0 / 30.0;
pub const INTRUDER: NodeId = NodeId(100);

pub const SETTINGS: GuardSettings = GuardSettings {
    role: Role::Melee,
    walk_speed: 1.5,
    run_speed: 3.5,
    attack_range: 1.5,
    look_time: 1.5,
    search_time: 20.0,
    caution_time: 60.0,
    fire_time: 4.0,
    cover_time: 2.0,
    follow_distance: 3.0,
    leash_distance: 0.0,
    roam_radius: 0.0,
    max_attackers: 0,
    has_usual_range: false,
};

pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

/// A node's path is its number.
pub struct NumberPaths;

impl NodePaths for NumberPaths {
    fn path_of(&self, node: NodeId) -> Option<String> {
        Some(node.0.to_string())
    }

    fn node_at(&self, path: &str) -> Option<NodeId> {
        path.parse().ok().map(NodeId)
    }
}

/// All that a guard can ask about.
pub struct Level {
    baked: BakedLevel,
    planner: RefCell<Planner>,
    pub intruder: Option<Vec3>,
    pub is_intruder_down: bool,
    pub route: (RouteOrder, Vec<Waypoint>),
    pub evidence: Vec<(NodeId, Vec3)>,
    pub hiding_spots: Vec<(NodeId, Vec3)>,
}

/// A guard's body, which passes through other bodies.
#[derive(Clone, Copy)]
pub struct Body {
    pub feet: Vec3,
    pub facing: Vec3,
    pub post: Vec3,
    role: Role,
    claim: Option<Vec3>,
    move_result: MoveResult,
}

pub struct Guard {
    pub mind: Mind,
    pub alert: Alert,
    pub settings: GuardSettings,
    pub events: Vec<GuardEvent>,
    /// Each mode that the guard has been in, in order.
    pub modes: Vec<Mode>,
}

/// A guard's id is its index.
pub struct Garrison {
    pub level: Level,
    pub blackboard: Blackboard,
    pub guards: Vec<Guard>,
    pub bodies: Vec<Body>,
}

impl Level {
    fn context<'a>(&'a self, taken: &'a [Vec3]) -> QueryContext<'a> {
        let graph = Graph::Mesh(self.baked.mesh());
        QueryContext {
            graph,
            walls: &self.baked.walls,
            mask: 1,
            cover_height: 0.0,
            taken,
            dangers: &[],
        }
    }

    /// Whether no wall is between two characters' heads.
    pub fn is_in_line(&self, from: Vec3, to: Vec3) -> bool {
        self.context(&[]).is_clear(from + Vec3::Y * 1.6, to + Vec3::Y * 1.6)
    }

    /// Moves a body along the shortest path for one tick.
    fn walk(&self, body: &mut Body, goal: Vec3, speed: f32, within: f32) {
        let mesh = self.baked.mesh();
        let path = self.planner.borrow_mut().find_path(mesh, &Costs::plain(mesh), body.feet, goal);
        let next = path.points.iter().skip(1).find(|point| point.distance(body.feet) > 0.02);
        body.move_result = if body.feet.distance(goal) <= within.min(1.0) {
            MoveResult::Arrived
        } else if let Some(&next) = next {
            body.facing = (next - body.feet).with_y(0.0).normalize_or(body.facing);
            body.feet = body.feet.move_towards(next, speed * DELTA);
            MoveResult::Underway
        } else {
            MoveResult::Failed
        };
    }
}

struct View<'a> {
    level: &'a Level,
    bodies: &'a [Body],
    index: usize,
}

impl View<'_> {
    fn own(&self) -> &Body {
        &self.bodies[self.index]
    }

    fn field_of_view(&self) -> FieldOfView {
        let eye = Eye::new(self.own().feet + Vec3::Y * 1.6, self.own().facing, Vec3::Y).unwrap();
        FieldOfView { eye, cone: Cone::new(120.0, 0.0, 15.0) }
    }

    fn sees(&self, place: Vec3) -> bool {
        let FieldOfView { eye, cone } = self.field_of_view();
        cone.contains(&eye, place + Vec3::Y * 1.6, false)
            && self.level.is_in_line(self.own().feet, place)
    }

    fn others(&self) -> impl Iterator<Item = (NodeId, &Body)> {
        (0..).map(NodeId).zip(self.bodies).filter(|(id, _)| id.0 != self.index as u64)
    }
}

impl GuardScene for View<'_> {
    fn route(&self) -> (RouteOrder, usize) {
        (self.level.route.0, self.level.route.1.len())
    }

    fn waypoint(&self, index: usize) -> Option<Waypoint> {
        self.level.route.1.get(index).copied()
    }

    fn post(&self) -> Option<Vec3> {
        Some(self.own().post)
    }

    fn facing(&self) -> Vec3 {
        self.own().facing
    }

    fn fields_of_view(&self) -> Vec<FieldOfView> {
        vec![self.field_of_view()]
    }

    fn is_active(&self, character: NodeId) -> bool {
        character != INTRUDER || !self.level.is_intruder_down
    }

    fn has_in_sight(&self, _: NodeId) -> bool {
        self.level.intruder.is_some_and(|intruder| self.sees(intruder))
    }

    fn evidence_in_sight(&self, is_wanted: impl Fn(&Find) -> bool) -> Option<Find> {
        let find = |&(node, place)| Find { node, place, severity: 1.0, is_door: false };
        self.level.evidence.iter().map(find).find(|find| is_wanted(find) && self.sees(find.place))
    }

    fn hiding_spots_near(&self, center: Vec3, radius: f32) -> Vec<HidingSpot> {
        let spots =
            self.level.hiding_spots.iter().filter(|(_, place)| place.distance(center) <= radius);
        spots.map(|&(node, place)| HidingSpot { node, place, check_chance: 1.0 }).collect()
    }

    fn dangers(&self) -> &[Danger] {
        &[]
    }

    /// These bodies have no width, so none is in another's way.
    fn for_each_teammate(&self, _: Vec3, _: f32, _: impl FnMut(&Teammate)) {}

    fn own_figure(&self) -> Teammate {
        Teammate {
            node: INTRUDER,
            feet: self.own().feet,
            radius: 0.4,
            height: 1.8,
            claim: None,
            shoots: false,
        }
    }

    fn take_approach_budget(&self) -> bool {
        true
    }

    fn path_to(&self, goal: Vec3) -> Option<Path> {
        Some(Path {
            points: vec![self.own().feet, goal],
            status: PathStatus::Complete,
            ..Path::default()
        })
    }

    fn helpers(&self) -> Vec<(NodeId, Vec3)> {
        let armed = self.others().filter(|(_, body)| body.role != Role::Civilian);
        armed.map(|(id, body)| (id, body.feet)).collect()
    }

    fn position_of(&self, node: NodeId) -> Option<Vec3> {
        let spot = self.level.hiding_spots.iter().find(|(spot, _)| *spot == node);
        spot.map(|&(_, place)| place).or_else(|| Some(self.bodies.get(node.0 as usize)?.feet))
    }

    fn ride_end(&self, _: Vec3, _: f32, _: Vec3) -> Option<Vec3> {
        None
    }

    fn take_query_budget(&self) -> bool {
        true
    }

    fn position_query<T>(&self, work: impl FnOnce(&mut PositionQuery) -> T) -> Option<T> {
        let taken = Vec::from_iter(self.others().filter_map(|(_, body)| body.claim));
        let costs = Costs::plain(self.level.baked.mesh());
        let planner = &mut self.level.planner.borrow_mut();
        let search = GraphSearch::Mesh { mesh: self.level.baked.mesh(), costs: &costs, planner };
        Some(work(&mut PositionQuery { context: self.level.context(&taken), search }))
    }

    fn is_line_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.level.context(&[]).is_clear(from, to)
    }
}

impl Garrison {
    /// A floor of 30 by 30 m round the origin, with these walls on it.
    pub fn new(walls: impl IntoIterator<Item = Collider>) -> Self {
        let level = Level {
            baked: BakedLevel::new(walls),
            planner: RefCell::default(),
            intruder: None,
            is_intruder_down: false,
            route: Default::default(),
            evidence: Vec::new(),
            hiding_spots: Vec::new(),
        };
        Self { level, blackboard: Blackboard::default(), guards: Vec::new(), bodies: Vec::new() }
    }

    /// The guard faces +X.
    pub fn add_guard(&mut self, feet: Vec3, settings: GuardSettings, seed: u64) {
        let mut mind = Mind::default();
        mind.seed(seed.wrapping_add(self.guards.len() as u64));
        let modes = vec![mind.mode()];
        self.guards.push(Guard {
            mind,
            alert: Alert::default(),
            settings,
            events: Vec::new(),
            modes,
        });
        let (role, move_result) = (settings.role, MoveResult::Underway);
        self.bodies.push(Body {
            feet,
            facing: Vec3::X,
            post: feet,
            role,
            claim: None,
            move_result,
        });
    }

    pub fn tick(&mut self) {
        self.blackboard.step(DELTA);
        for index in 0..self.guards.len() {
            self.think(index);
            self.follow_commands(index);
        }
    }

    /// Returns whether the condition came to hold within so many seconds.
    pub fn run_until(&mut self, seconds: f32, mut is_over: impl FnMut(&Self) -> bool) -> bool {
        (0..(seconds / DELTA) as u32).any(|_| {
            self.tick();
            is_over(self)
        })
    }

    pub fn run(&mut self, seconds: f32) {
        self.run_until(seconds, |_| false);
    }

    pub fn count_in(&self, mode: Mode) -> usize {
        self.guards.iter().filter(|guard| guard.mind.mode() == mode).count()
    }

    fn think(&mut self, index: usize) {
        let scene = &View { level: &self.level, bodies: &self.bodies, index };
        let Guard { mind, alert, settings, events, modes } = &mut self.guards[index];
        let seen =
            self.level.intruder.filter(|&place| !self.level.is_intruder_down && scene.sees(place));
        let sighting = seen.map(|place| SightStimulus {
            target: INTRUDER,
            exposure: 4.0,
            priority: 0,
            distance: 0.0,
            sighting: Some(Memory::at(place, Some(INTRUDER))),
        });
        alert.step(Some(sighting.as_slice()), DELTA.into());
        let senses = Senses {
            feet: scene.own().feet,
            up: Vec3::Y,
            move_result: scene.own().move_result,
            news: alert.take_news(),
            memory: alert.memory().map(|memory| (memory, alert.source())),
            alarm: (alert.suspicion().level() / 100.0) as f32,
            contact: alert.contact(),
            ..Senses::default()
        };
        let (earlier, blackboard) = (events.len(), &mut self.blackboard);
        let guard = NodeId(index as u64);
        let tick = &mut GuardTick {
            guard,
            settings: *settings,
            senses,
            scene,
            blackboard,
            events,
            delta: DELTA,
        };
        mind.perceive(tick);
        mind.act(tick);
        if events[earlier..].contains(&GuardEvent::CalmedDown) {
            alert.reset();
        }
        if modes.last() != Some(&mind.mode()) {
            modes.push(mind.mode());
        }
    }

    fn follow_commands(&mut self, index: usize) {
        let (mind, body) = (&self.guards[index].mind, &mut self.bodies[index]);
        match (mind.move_command(), self.level.intruder) {
            (MoveCommand::GoTo { place, speed, within, .. }, _)
            | (MoveCommand::Follow { speed, within, .. }, Some(place)) => {
                self.level.walk(body, place, speed, within)
            }
            _ => body.move_result = MoveResult::Underway,
        }
        if let Some(point) = mind.look_at() {
            body.facing = (point - body.feet).with_y(0.0).normalize_or(body.facing);
        }
        body.claim = mind.claim();
    }
}
