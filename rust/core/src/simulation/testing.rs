//! A stealth game without an engine: a `Playground` with guards, squads, a player and noises.
//! It takes the simulation through the same phases as the Godot layer does.

use super::senses_testing::Surroundings;
use super::{Guard, GuardChange, GuardHost, GuardParts, LocalShift, SquadHost};
use crate::agent::movement::Scene;
use crate::agent::scene_testing::WALLS;
use crate::agent::testing::{DELTA, Part, Play, Playground, character_of};
use crate::base::{EntryKey, NodeId, ProcessState, View};
use crate::behaviour::guard::{GuardEvent, GuardSettings, Mode, Role, RouteOrder, Waypoint};
use crate::behaviour::{Alert, AlertRates, AlertSettings, AlertState, Squad, SquadSettings};
use crate::perception::{Acoustics, Hearing, Listener, Memory, Noise};
use glam::Vec3;
use std::cell::{RefCell, RefMut};
use std::ops::{Deref, DerefMut};

pub const SETTINGS: GuardSettings = GuardSettings {
    role: Role::Melee,
    walk_speed: 1.5,
    run_speed: 3.5,
    attack_range: 1.5,
    look_time: 1.5,
    search_time: 12.0,
    caution_time: 60.0,
    fire_time: 4.0,
    cover_time: 2.0,
    follow_distance: 3.0,
    leash_distance: 0.0,
    roam_radius: 0.0,
    max_attackers: 0,
    has_usual_range: false,
};

/// What the game hears of a guard or a squad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notice {
    Change(GuardChange),
    Event(GuardEvent),
    AlarmRaised(NodeId),
    AllClear,
}

pub struct Game {
    world: Playground,
    pub surroundings: Surroundings,
    /// The characters whose guards have been taken over by a script's `_update_mode`.
    pub scripted: Vec<NodeId>,
    notices: RefCell<Vec<(f32, NodeId, Notice)>>,
}

impl Deref for Game {
    type Target = Playground;

    fn deref(&self) -> &Playground {
        &self.world
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut Playground {
        &mut self.world
    }
}

/// Setting a game up, and what its scripts do.
impl Game {
    /// Bakes the level.
    pub fn new(mut world: Playground) -> Self {
        world.bake();
        let surroundings = Surroundings::new(world.level.clone(), world.space);
        Self { world, surroundings, scripted: Vec::new(), notices: RefCell::default() }
    }

    pub fn yard(view: View) -> Self {
        Self::new(Playground::yard(view))
    }

    /// A character with an agent, an eye, an ear, an alert and a guard. It faces +X.
    pub fn add_guard(&self, x: f32, z: f32) -> NodeId {
        let character = self.spawn(self.at(x, z));
        self.make_guard(character);
        character
    }

    pub fn make_guard(&self, character: NodeId) {
        let mut alert = Alert::default();
        let rates = AlertRates { hold_time: 5.0, ..AlertRates::default() };
        alert.configure(AlertSettings { rates, ..AlertSettings::default() });
        alert.detectors.extend([Part::Eye.of(character), Part::Ear.of(character)]);
        let mut guard = Guard::new(SETTINGS);
        guard.enter(Part::Guard.of(character), Some(character));

        let simulation = &mut *self.simulation.borrow_mut();
        let key = simulation.alerts.insert(Part::Alert.of(character), Some(character), alert);
        simulation.alerts.set_process_state(key, ProcessState::Running);
        let key = simulation.guards.insert(Part::Guard.of(character), Some(character), guard);
        simulation.guards.set_process_state(key, ProcessState::Running);
    }

    pub fn add_player(&mut self, x: f32, z: f32) -> NodeId {
        let player = self.character(self.at(x, z));
        self.surroundings.players.insert(player);
        player
    }

    pub fn add_squad(&self, members: &[NodeId], settings: SquadSettings) -> NodeId {
        let node = self.level.add_node(Vec3::ZERO);
        let squad = Squad { settings, members: members.to_vec(), ..Squad::default() };
        let squads = &mut self.simulation.borrow_mut().squads;
        let key = squads.insert(node, None, squad);
        squads.set_process_state(key, ProcessState::Running);
        node
    }

    /// Gives a guard a route through these X positions.
    pub fn set_route(&mut self, character: NodeId, order: RouteOrder, stops: &[f32]) {
        let route = self.level.add_node(Vec3::ZERO);
        let waypoint = |&x: &f32| Waypoint { place: self.at(x, 0.0), ..Waypoint::default() };
        let waypoints = stops.iter().map(waypoint).collect();
        self.surroundings.routes.insert(route, (order, waypoints));
        self.guard(character).set_route(Some(route));
    }

    pub fn add_hiding_spot(&mut self, x: f32, z: f32) -> NodeId {
        let spot = self.level.add_node(self.at(x, z));
        self.surroundings.hiding_spots.insert(spot, None);
        spot
    }

    pub fn hide(&mut self, target: NodeId, spot: NodeId) {
        let sees = |detector| self.surroundings.spots(detector, target).is_some();
        self.simulation.borrow_mut().tell_of_hiding(target, spot, self.feet(spot), sees);
        self.teleport(target, self.feet(spot));
        self.surroundings.hiding_spots.insert(spot, Some(target));
    }

    /// Makes a character face -X.
    pub fn turn_round(&self, character: NodeId) {
        let mut node = self.level.node_mut(character);
        if self.view == View::Side {
            node.is_mirrored = true;
        } else {
            node.angle += std::f32::consts::PI;
        }
    }

    pub fn free(&self, node: NodeId) {
        self.level.nodes.borrow_mut().remove(&node);
    }

    /// Makes a noise just over a point of the floor. Returns the characters that hear it.
    pub fn make_noise(&self, place: Vec3, radius: f32) -> Vec<NodeId> {
        let scale = self.level.units_per_metre();
        let mut hearing = Hearing::new(scale, 0.01 * scale);
        for character in self.characters_awake() {
            let ear = Part::Ear.of(character);
            let carrier = Some(character);
            let listener =
                Listener { sensitivity: 1.0, mask: WALLS, wall_damping: 0.5, team: 0, carrier };
            hearing.set(ear, listener, self.surroundings.ear_of(ear).expect("an ear"));
        }
        let position = (place + self.view.up() * 0.2) * scale;
        let noise = Noise { position, radius: radius * scale, lineage: Vec::new(), team: 0 };
        let heard = self.space().with_passages(|passages| {
            hearing.hear(&noise, &self.surroundings, &mut &self.surroundings, passages)
        });
        for &(ear, loudness) in &heard {
            self.alert(character_of(ear)).hear(position, loudness.into(), None);
        }
        heard.into_iter().map(|(ear, _)| character_of(ear)).collect()
    }

    /// Alerts a guard to a place, as a game does for a hit or a siren.
    pub fn report(&self, character: NodeId, place: Vec3, target: Option<NodeId>) {
        let memory = Memory::at(place * self.level.units_per_metre(), target);
        self.alert(character).report(memory, f64::INFINITY);
    }

    pub fn change_mode(&self, character: NodeId, mode: Mode) {
        let place = self.feet(character);
        self.with_guard(character, |guard, parts| guard.change_mode(mode, place, parts));
        self.follow_down_state(character);
    }

    /// Brings the simulation and the game up to date with whether a guard is down.
    pub fn follow_down_state(&self, character: NodeId) {
        let is_down = self.mode(character) == Mode::Down;
        self.simulation.borrow_mut().set_down(character, Part::Guard.of(character), is_down);
        if is_down {
            self.alert(character).reset();
        }
        self.announce_changes(character);
    }
}

/// Looking at a game.
impl Game {
    pub fn guard_key(&self, character: NodeId) -> EntryKey {
        self.simulation.borrow().guards.children_of(character)[0]
    }

    pub fn guard(&self, character: NodeId) -> RefMut<'_, Guard> {
        let key = self.guard_key(character);
        RefMut::map(self.simulation.borrow_mut(), |all| &mut all.guards[key])
    }

    pub fn with_guard<T>(
        &self,
        character: NodeId,
        work: impl FnOnce(&mut Guard, GuardParts) -> T,
    ) -> T {
        let key = self.guard_key(character);
        let mut simulation = self.simulation.borrow_mut();
        let (guards, parts) = simulation.split_guards();
        work(&mut guards[key], parts)
    }

    pub fn alert(&self, character: NodeId) -> RefMut<'_, Alert> {
        RefMut::map(self.simulation.borrow_mut(), |all| all.alert_on_mut(character).unwrap())
    }

    pub fn is_alert(&self, character: NodeId) -> bool {
        self.alert(character).suspicion().state() == AlertState::Alert
    }

    pub fn suspicion(&self, character: NodeId) -> f64 {
        self.alert(character).suspicion().level()
    }

    /// The place that a character's alert remembers, in metres.
    pub fn remembered_place(&self, character: NodeId) -> Option<Vec3> {
        Some(self.alert(character).memory()?.position / self.level.units_per_metre())
    }

    pub fn mode(&self, character: NodeId) -> Mode {
        self.guard(character).mind.mode()
    }

    /// Plays until a guard is in a mode, and returns how long that took.
    #[track_caller]
    pub fn run_to_mode(&mut self, character: NodeId, mode: Mode, limit: f32) -> f32 {
        self.run_until(limit, |game| game.mode(character) == mode)
    }

    /// All that the game has heard of a guard or a squad, in order.
    pub fn notices(&self, node: NodeId) -> Vec<Notice> {
        self.notices.borrow().iter().filter(|entry| entry.1 == node).map(|entry| entry.2).collect()
    }

    pub fn changes(&self, character: NodeId) -> Vec<GuardChange> {
        let change = |notice| if let Notice::Change(change) = notice { Some(change) } else { None };
        self.notices(character).into_iter().filter_map(change).collect()
    }

    pub fn events(&self, character: NodeId) -> Vec<GuardEvent> {
        let event = |notice| if let Notice::Event(event) = notice { Some(event) } else { None };
        self.notices(character).into_iter().filter_map(event).collect()
    }

    /// Each mode that the game has been told of.
    pub fn modes(&self, character: NodeId) -> Vec<Mode> {
        let mode = |change| match change {
            GuardChange::ModeChanged { to, .. } => Some(to),
            _ => None,
        };
        self.changes(character).into_iter().filter_map(mode).collect()
    }
}

/// The tick.
impl Game {
    fn characters_awake(&self) -> Vec<NodeId> {
        let simulation = self.simulation.borrow();
        let characters = simulation.alerts.iter().map(|(_, entry)| character_of(entry.node));
        characters.filter(|&character| !simulation.is_dormant(Part::Ear.of(character))).collect()
    }

    fn note(&self, node: NodeId, notice: Notice) {
        self.notices.borrow_mut().push((self.time, node, notice));
    }

    fn follow_origin_shift(&self) {
        let mut simulation = self.simulation.borrow_mut();
        if simulation.has_shift() {
            simulation.shift_memories(|simulation, node| {
                let character = character_of(node);
                let by = simulation.shift_around(&[node, character], self.space)?;
                let place = self.surroundings.position_of(character)?;
                Some(LocalShift { metres: by, by: by * self.level.units_per_metre(), place })
            });
        }
    }

    fn step_alerts(&self) {
        let mut simulation = self.simulation.borrow_mut();
        let running = simulation.alerts.iter().filter(|(_, entry)| entry.is_running());
        for (key, node) in Vec::from_iter(running.map(|(key, entry)| (key, entry.node))) {
            let eye = Part::Eye.of(character_of(node));
            let is_dormant = simulation.is_dormant(eye);
            let seen = if is_dormant { Vec::new() } else { self.surroundings.detections(eye) };
            if simulation.step_alert(
                key,
                Some(&seen),
                |_, _| 1.0,
                |node| self.level.is_in_tree(node),
                DELTA.into(),
            ) {
                let alert = &mut simulation.alerts[key];
                while alert.next_change().is_some() {}
                alert.take_forgetting();
            }
        }
    }

    fn step_squads(&self) {
        let results = self.simulation.borrow_mut().step_squads(&self.surroundings, DELTA.into());
        for (squad, events) in results {
            if let Some(caller) = events.raised_by {
                self.note(squad, Notice::AlarmRaised(caller));
            }
            if events.is_all_clear {
                self.note(squad, Notice::AllClear);
            }
        }
    }

    fn step_guards(&mut self) {
        self.simulation.borrow_mut().step_dangers(&self.surroundings, DELTA);
        self.simulation.borrow_mut().begin_guard_tick(DELTA);
        let mut running = Vec::new();
        for (key, guard) in self.simulation.borrow_mut().guards.running_mut() {
            running.push((key, guard.character().expect("a character"), guard.is_enabled));
        }
        for (key, character, is_enabled) in running {
            if is_enabled {
                self.take_turn(key, character);
            } else if self.with_guard(character, Guard::stand_down) {
                self.guard(character).mind.break_off();
                self.announce_changes(character);
            }
        }
        self.simulation.borrow_mut().finish_guard_tick(&self.surroundings);
    }

    fn take_turn(&mut self, key: EntryKey, character: NodeId) {
        let events = &mut Vec::new();
        let turn = self.simulation.borrow_mut().perceive(key, &self.surroundings, events, DELTA);
        let Some(turn) = turn else { return };
        self.answer(character, events);
        let is_replaced = self.scripted.contains(&character);
        self.simulation.borrow_mut().act(&turn, is_replaced, &self.surroundings, events);
        self.answer(character, events);
    }

    pub fn announce_changes(&self, character: NodeId) {
        let mut guard = self.guard(character);
        if guard.has_news() {
            while let Some(change) = guard.next_change(|victim| self.level.is_in_tree(victim)) {
                self.note(character, Notice::Change(change));
            }
        }
    }

    fn answer(&mut self, character: NodeId, events: &mut Vec<GuardEvent>) {
        self.announce_changes(character);
        for event in events.drain(..) {
            self.note(character, Notice::Event(event));
            let mut simulation = self.world.simulation.borrow_mut();
            simulation.apply_to_alert(character, event, &self.surroundings);
            if let GuardEvent::Checked(spot) = event
                && let Some(found) = self.surroundings.hiding_spots.insert(spot, None).flatten()
            {
                let place = self.surroundings.position_of(found).expect("an occupant");
                simulation.discover(character, Memory::at(place, Some(found)));
            }
        }
    }
}

impl Play for Game {
    fn tick(&mut self) {
        self.world.begin_tick();
        self.follow_origin_shift();
        self.step_alerts();
        self.step_squads();
        self.step_guards();
        self.world.finish_tick(DELTA);
    }
}

/// A test that fails shows the last notices.
impl Drop for Game {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let notices = self.notices.borrow();
            let last = notices[notices.len().saturating_sub(30)..].iter();
            let last = last.map(|(time, node, notice)| format!("{time:.2} {} {notice:?}", node.0));
            eprintln!("  {}", Vec::from_iter(last).join(", "));
        }
    }
}
