//! The eyes, ears, routes and hiding spots of the test game, as the simulation asks about them.

use super::{EyeOrders, GuardHost, OpenDoor, SquadHost};
use crate::agent::locomotion::{ColliderSource, SpaceKey};
use crate::agent::movement::Scene;
use crate::agent::scene_testing::{Level, WALLS};
use crate::agent::testing::{Part, character_of};
use crate::base::{Filter, NodeId, RayCaster, RayHit, View};
use crate::behaviour::guard::{HidingSpot, RouteOrder, Waypoint};
use crate::behaviour::{Detection, FieldOfView};
use crate::perception::sight::{Cone, Eye};
use crate::perception::{Acoustics, Memory};
use glam::Vec3;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const SIGHT_RANGE: f32 = 15.0;
/// Metres over the feet at which characters look, listen and are seen.
const HEAD_HEIGHT: f32 = 1.3;

pub struct Surroundings {
    level: Rc<Level>,
    space: SpaceKey,
    /// The characters that every eye looks for, whatever their team.
    pub players: BTreeSet<NodeId>,
    pub teams: BTreeMap<NodeId, u32>,
    pub routes: BTreeMap<NodeId, (RouteOrder, Vec<Waypoint>)>,
    /// Each hiding spot, with whoever is in it.
    pub hiding_spots: BTreeMap<NodeId, Option<NodeId>>,
    /// Every hiding spot has this chance, and all evidence this severity.
    pub check_chance: f32,
    pub severity: f32,
    /// The teams that each eye has been told to look for.
    hostile_teams: RefCell<BTreeMap<NodeId, Vec<u32>>>,
}

impl Surroundings {
    pub fn new(level: Rc<Level>, space: SpaceKey) -> Self {
        Self {
            level,
            space,
            players: BTreeSet::new(),
            teams: BTreeMap::new(),
            routes: BTreeMap::new(),
            hiding_spots: BTreeMap::new(),
            check_chance: 1.0,
            severity: 1.0,
            hostile_teams: RefCell::default(),
        }
    }

    fn head_over(&self, feet: Vec3) -> Vec3 {
        feet + self.level.view.up() * HEAD_HEIGHT
    }

    fn head_of(&self, node: NodeId) -> Option<Vec3> {
        Some(self.head_over(self.level.position_of(node)? + self.level.node(node).to_feet))
    }

    fn has_in_sight(&self, detector: NodeId, point: Vec3) -> bool {
        self.field_of_view(detector).is_some_and(|FieldOfView { eye, cone }| {
            cone.contains(&eye, point, false)
                && self.level.cast(eye.position, point, WALLS).is_none()
        })
    }

    /// The players and the enemies that an eye has in sight now.
    pub fn detections(&self, eye: NodeId) -> Vec<(NodeId, Detection)> {
        let scale = self.level.units_per_metre();
        let hostile_teams = self.hostile_teams.borrow().get(&eye).cloned().unwrap_or_default();
        let enemies = self.teams.iter().filter(|(_, team)| hostile_teams.contains(team));
        let targets = self.players.iter().chain(enemies.map(|(character, _)| character));
        let detect = |&target: &NodeId| {
            let place = self.spots(eye, target)?;
            let detection = Detection {
                target,
                sighting: Some(Memory::at(place * scale, Some(target))),
                origin: self.head_of(character_of(eye))? * scale,
                suspicion_scale: 1.0,
                priority: 0,
            };
            Some((eye, detection))
        };
        targets.filter_map(detect).collect()
    }
}

fn is_eye(detector: NodeId) -> bool {
    Part::Eye.of(character_of(detector)) == detector
}

impl GuardHost for Surroundings {
    fn scene(&self) -> &dyn Scene {
        &*self.level
    }

    fn view(&self) -> View {
        // The engine's host knows only its dimension.
        if self.level.view.is_2d() { View::TopDown } else { View::Spatial }
    }

    fn space_of(&self, _: NodeId) -> Option<SpaceKey> {
        Some(self.space)
    }

    fn random_seed(&self) -> u64 {
        unreachable!("a repeatable run does not use the engine's random numbers")
    }

    fn route(&self, route: NodeId) -> (RouteOrder, usize) {
        let (order, waypoints) = &self.routes[&route];
        (*order, waypoints.len())
    }

    fn waypoint(&self, route: NodeId, index: usize) -> Option<Waypoint> {
        self.routes[&route].1.get(index).copied()
    }

    fn hiding_spots(&self, _: SpaceKey) -> Vec<HidingSpot> {
        let spot = |&node| HidingSpot {
            node,
            place: self.level.node(node).position,
            check_chance: self.check_chance,
        };
        self.hiding_spots.keys().map(spot).collect()
    }

    fn open_doors(&self) -> Vec<OpenDoor> {
        Vec::new()
    }

    fn severity_of(&self, _: NodeId) -> f32 {
        self.severity
    }

    fn team_members(&self) -> Vec<(NodeId, u32)> {
        self.teams.iter().map(|(&node, &team)| (node, team)).collect()
    }

    fn team_of(&self, character: NodeId, _: &[NodeId]) -> u32 {
        self.teams.get(&character).copied().unwrap_or(0)
    }

    fn give_orders(&self, detector: NodeId, orders: &EyeOrders) {
        self.hostile_teams.borrow_mut().insert(detector, orders.hostile_teams.clone());
    }

    fn field_of_view(&self, detector: NodeId) -> Option<FieldOfView> {
        let character = character_of(detector);
        let pose = self.level.pose_of(character).filter(|_| is_eye(detector))?;
        let forward = pose.transform_vector3(self.level.view.forward());
        let eye = Eye::new(self.head_of(character)?, forward, Vec3::Y)?;
        Some(FieldOfView { eye, cone: Cone::new(120.0, 0.0, SIGHT_RANGE).with_ranges(1.0, 0.0) })
    }

    fn range_of(&self, detector: NodeId) -> Option<f32> {
        is_eye(detector).then_some(SIGHT_RANGE)
    }

    fn is_listening(&self, detector: NodeId) -> bool {
        !is_eye(detector)
    }

    fn sight_mask(&self, detector: NodeId) -> Option<u32> {
        is_eye(detector).then_some(WALLS)
    }

    fn spots(&self, detector: NodeId, node: NodeId) -> Option<Vec3> {
        let is_hidden = self.hiding_spots.values().any(|&occupant| occupant == Some(node));
        let is_seen = !is_hidden && self.has_in_sight(detector, self.head_of(node)?);
        self.level.position_of(node).filter(|_| is_seen)
    }

    fn looks_for(&self, detector: NodeId, body: NodeId) -> bool {
        is_eye(detector) && self.players.contains(&body)
    }

    fn is_line_clear(&self, _: SpaceKey, from: Vec3, to: Vec3, mask: u32) -> bool {
        self.level.cast(from, to, mask).is_none()
    }
}

impl SquadHost for Surroundings {
    fn position_of(&self, member: NodeId) -> Option<Vec3> {
        Some(self.level.position_of(member)? * self.level.units_per_metre())
    }

    fn sees(&self, detector: NodeId, point: Vec3) -> bool {
        self.has_in_sight(detector, point / self.level.units_per_metre())
    }
}

impl Acoustics for Surroundings {
    fn ear_of(&self, listener: NodeId) -> Option<Vec3> {
        Some(self.head_of(character_of(listener))? * self.level.units_per_metre())
    }

    fn is_wall(&self, _: NodeId) -> bool {
        true
    }

    fn are_allies(&self, team: u32, other: u32) -> bool {
        team != 0 && team == other
    }
}

/// Rays in the scene's units.
impl RayCaster for &Surroundings {
    fn cast(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<RayHit> {
        let scale = self.level.units_per_metre();
        let hit = (&*self.level.cache()).cast(from / scale, to / scale, filter)?;
        Some(RayHit { position: hit.position * scale, ..hit })
    }
}
