//! A guard's state, and the changes of mode that the game hears of.

use super::body::Body;
use crate::class::{Announces, Instance, RowKey, Shared, id_of, instance_id, node_from};
use crate::ffi::cached_name;
use crate::scene::drawing::Overlay;
use crate::scene::{Geometry, ThreeD, TwoD};
use crate::world::appearance::{team_among, team_number};
use crate::world::{AlertNode, World, WorldDimension, alert_on, world};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::behaviour::guard::{GuardSettings, Mind, Mode, Role};
use prowl_core::behaviour::{Alert, Blackboard};
use prowl_core::glam::Vec3;
use prowl_core::perception::Relation;
use smallvec::SmallVec;

/// Handlers that keep changing the mode get this many signals in a row; the rest wait a tick.
const MAX_CHANGES_IN_A_ROW: usize = 16;

pub struct GuardProperties {
    pub enabled: bool,
    pub pauses_with_parent: bool,
    pub role: Role,
    pub route: Option<NodeId>,
    pub squad: Option<NodeId>,
    pub first_waypoint: i64,
    pub walk_speed: f64,
    pub run_speed: f64,
    pub attack_range: f64,
    pub look_time: f64,
    pub search_time: f64,
    pub caution_time: f64,
    pub show_debug: bool,
}

impl Default for GuardProperties {
    fn default() -> Self {
        Self {
            enabled: true,
            pauses_with_parent: false,
            role: Role::Melee,
            route: None,
            squad: None,
            first_waypoint: 0,
            walk_speed: 0.0,
            run_speed: 0.0,
            attack_range: 0.0,
            look_time: 1.5,
            search_time: 20.0,
            caution_time: 60.0,
            show_debug: false,
        }
    }
}

impl GuardProperties {
    pub fn for_core<D: WorldDimension>(&self, max_attackers: usize) -> GuardSettings {
        let metres = |given: f64, in_3d: f32, in_2d: f32| {
            (if given > 0.0 {
                given as f32
            } else if D::IS_3D {
                in_3d
            } else {
                in_2d
            }) / D::METRE
        };
        let range = if self.role == Role::Ranged { (10.0, 250.0) } else { (1.5, 40.0) };
        GuardSettings {
            role: self.role,
            walk_speed: metres(self.walk_speed, 1.5, 60.0),
            run_speed: metres(self.run_speed, 3.5, 150.0),
            attack_range: metres(self.attack_range, range.0, range.1),
            look_time: self.look_time as f32,
            search_time: self.search_time as f32,
            caution_time: self.caution_time as f32,
            max_attackers,
        }
    }
}

#[derive(Default)]
pub struct GuardNode {
    pub settings: GuardProperties,
    pub mind: Mind,
    /// The guard's own blackboard. It uses its squad's instead while it has one.
    pub blackboard: Blackboard,
    /// The 2D or 3D parent that the guard last had in the tree, and whether that is 3D.
    pub character: Option<(NodeId, bool)>,
    pub is_seeded: bool,
    /// The guard has yet to look at its script and at the relations of its team.
    pub is_unbriefed: bool,
    /// A state has been loaded, and the guard has yet to take over its movers' goals.
    pub is_loaded: bool,
    /// The guard has left the tree, and has not had its target in sight since. It may be back somewhere else.
    pub(super) has_lost_touch: bool,
    pub(super) body: Body,
    /// The squad that lists the guard's character.
    pub(super) squad_row: Option<RowKey>,
    pub(super) has_update_hook: bool,
    /// The guard has stood down, and has not had a tick since.
    pub(super) is_off_duty: bool,
    pub(super) overlay: Overlay,
    /// What the game was last told.
    told_mode: Mode,
    told_victim: Option<NodeId>,
    /// The detectors that sense nothing because the guard is down.
    dormant_detectors: SmallVec<[NodeId; 2]>,
}

impl GuardNode {
    pub fn alert(&self) -> Option<Shared<AlertNode>> {
        world().alerts.node(alert_on(self.character?.0)?)
    }

    /// The detectors that the guard's alert system lists.
    pub fn detectors(&self) -> SmallVec<[NodeId; 2]> {
        self.alert().map(|alert| alert.get().listed.clone()).unwrap_or_default()
    }

    pub(super) fn is_at_work(&self) -> bool {
        let is_held = || {
            let parent = self.character.and_then(|(node, _)| node_from::<Node>(node));
            parent.is_some_and(|parent| !parent.is_physics_processing())
        };
        self.settings.enabled && !(self.settings.pauses_with_parent && is_held())
    }

    fn victim(&self) -> Option<NodeId> {
        self.mind.target().filter(|_| self.mind.mode() == Mode::Attack && !self.has_lost_touch)
    }

    /// Whether the guard has only gone between a chase and an attack, in which case its body goes on as it was.
    pub(super) fn is_still_fighting(&self) -> bool {
        [self.told_mode, self.mind.mode()]
            .iter()
            .all(|mode| matches!(mode, Mode::Chase | Mode::Attack))
    }

    /// Takes over the goals that its movers have been loaded with.
    fn adopt_movers(&mut self) {
        match self.character.filter(|_| self.settings.enabled) {
            Some((character, true)) => self.body.adopt::<ThreeD>(character, self.mind.mode()),
            Some((character, false)) => self.body.adopt::<TwoD>(character, self.mind.mode()),
            None => {}
        }
    }

    /// Stops whatever the guard has set its body to do.
    pub(super) fn let_go(&mut self, guard: NodeId) {
        let mode = Some(self.mind.mode()).filter(|&mode| mode == Mode::Down || !self.is_off_duty);
        match self.character {
            Some((character, true)) => self.body.let_go::<ThreeD>(character, guard, mode),
            Some((character, false)) => self.body.let_go::<TwoD>(character, guard, mode),
            None => {}
        }
        self.overlay.hide();
    }

    pub(super) fn has_news(&self) -> bool {
        self.told_mode != self.mind.mode() || self.told_victim != self.victim()
    }

    /// The team of the guard's `PerceptionTarget`, or else that of its eyes.
    pub fn team<D: WorldDimension>(&self) -> u32 {
        let of_eye =
            |&eye: &NodeId| Some(team_number(&D::world().detectors.find(eye)?.get().settings.team));
        let own = self.character.map_or(0, |(node, _)| team_among(&[node]));
        if own == 0 { self.detectors().iter().find_map(of_eye).unwrap_or(0) } else { own }
    }

    /// Has the guard's eyes look for hostile teams while it is at work.
    pub(super) fn brief_eyes<D: WorldDimension>(&self, is_at_work: bool) {
        let hostile =
            is_at_work.then(|| world().teams.borrow().related(self.team::<D>(), Relation::Hostile));
        for eye in self.detectors().into_iter().filter_map(|eye| D::world().detectors.find(eye)) {
            eye.get_mut().hostile_teams = hostile.clone().unwrap_or_default();
        }
    }
}

impl World {
    pub fn is_down(&self, character: NodeId) -> bool {
        let downed = self.downed.borrow();
        !downed.is_empty() && downed.contains(&character)
    }

    /// Whether a detector belongs to a guard that is down.
    pub fn is_dormant(&self, detector: NodeId) -> bool {
        self.dormant_detectors.borrow().contains(&detector)
    }
}

/// Has an eye or an ear look up again whether it is dormant.
fn refresh_detector<D: WorldDimension>(detector: NodeId) {
    D::world().detectors.find(detector).inspect(|eye| eye.settings_changed());
    D::world().listeners.find(detector).inspect(|ear| ear.settings_changed());
}

/// Tells each guard that has a target in view where that target is hiding.
pub fn tell_of_hiding<D: WorldDimension>(target: NodeId, spot: NodeId, place: Vec3) {
    let sees = |eye: NodeId| {
        D::world().detectors.find(eye).is_some_and(|eye| {
            eye.get().tracker(|tracker| tracker.in_sight().any(|seen| seen.target == Some(target)))
        })
    };
    for row in world().guards.rows_mut().values_mut().filter(|row| row.is_running) {
        let minds = row.state.alert().is_some_and(|alert| alert.get().alert.level_of(target) > 0.0);
        if minds && row.state.detectors().into_iter().any(sees) {
            row.state.mind.see_hide(spot, place / D::METRE);
        }
    }
}

impl Instance<GuardNode> {
    pub fn is_3d(&self) -> bool {
        self.get().character.is_none_or(|(_, is_3d)| is_3d)
    }

    /// Changes the mode because the game says so, between two ticks or from a handler.
    pub fn change_mode(&self, mode: Mode) {
        {
            let guard = &mut *self.get_mut();
            let character = guard.character.filter(|_| self.is_in_tree()).map(|(node, _)| node);
            let in_3d = character.and_then(node_from).map(|node| ThreeD::position(&node));
            let place =
                in_3d.or_else(|| Some(TwoD::position(&node_from(character?)?) / TwoD::METRE));
            if mode != guard.mind.mode() {
                guard.mind.change_mode(
                    mode,
                    place.unwrap_or_default(),
                    guard.settings.search_time as f32,
                    guard.settings.caution_time as f32,
                );
                guard.let_go(self.id());
            }
        }
        self.keep_senses();
        self.announce();
    }

    /// Ends any attack, and leaves its character to the game.
    pub fn stand_down(&self) {
        if self.release_character() {
            self.get_mut().mind.break_off();
            self.announce();
        }
    }

    /// Undoes what the guard has set on its siblings. Returns whether it was at work.
    fn release_character(&self) -> bool {
        let guard = &mut *self.get_mut();
        if std::mem::replace(&mut guard.is_off_duty, true) || !guard.is_seeded {
            return false;
        }
        guard.let_go(self.id());
        guard.brief_eyes::<ThreeD>(false);
        guard.brief_eyes::<TwoD>(false);
        guard.alert().inspect(|alert| alert.get_mut().is_cautious = false);
        true
    }

    /// Keeps the mind and the siblings' goals as they are, so that the guard carries on if it comes back.
    pub fn leave_tree(&self) {
        let mut guard = self.get_mut();
        match guard.character {
            Some((_, true)) => guard.body.release_claim::<ThreeD>(self.id()),
            _ => guard.body.release_claim::<TwoD>(self.id()),
        }
        guard.overlay.hide();
        guard.has_lost_touch = true;
        drop(guard);
        self.announce();
    }

    /// Lets go of a character from which this node has been taken, and which is no longer a guard.
    pub fn leave_character(&self) {
        if self.get().character.is_some() {
            self.release_character();
            self.set_down(false);
            self.get_mut().character = None;
        }
    }

    /// Brings its siblings and the game up to date, after it has entered the tree or been loaded.
    pub fn resume(&self) {
        if !self.is_in_tree() {
            return;
        }
        let mut guard = self.get_mut();
        if std::mem::take(&mut guard.is_loaded) || guard.mind.mode() == Mode::Down {
            guard.adopt_movers();
        }
        drop(guard);
        self.keep_senses();
        self.announce();
    }

    /// Keeps a downed guard's detectors dormant, its alert reset and its body evidence, and undoes that when it wakes.
    pub fn keep_senses(&self) {
        let is_down = self.get().mind.mode() == Mode::Down;
        self.set_down(is_down);
        let alert = self.get().alert().filter(|_| is_down && self.is_in_tree());
        alert.inspect(|alert| alert.change(Alert::reset));
    }

    fn set_down(&self, is_down: bool) {
        let Some((character, _)) = self.get().character else { return };
        world().set_evidence(character, self.id(), is_down);
        let detectors = if is_down {
            world().downed.borrow_mut().insert(character);
            let mut added = self.get().detectors();
            added.retain(|detector| world().dormant_detectors.borrow_mut().insert(*detector));
            self.get_mut().dormant_detectors.extend_from_slice(&added);
            added
        } else {
            world().downed.borrow_mut().swap_remove(&character);
            let woken = std::mem::take(&mut self.get_mut().dormant_detectors);
            for detector in &woken {
                world().dormant_detectors.borrow_mut().swap_remove(detector);
            }
            woken
        };
        for detector in detectors {
            refresh_detector::<ThreeD>(detector);
            refresh_detector::<TwoD>(detector);
        }
    }

    pub(super) fn has_hook(&self, name: &StringName) -> bool {
        instance_id(self.id()).lookup_validity() && self.as_node().has_method(name)
    }

    /// Calls a method of the game's script. Nothing may be borrowed, since the script may do anything.
    pub(super) fn call_hook(&self, name: &StringName, arguments: &[Variant]) -> Variant {
        let result = self.has_hook(name).then(|| self.node.clone().try_call(name, arguments));
        result
            .transpose()
            .unwrap_or_else(|_| {
                self.warnings.once("its script", "hook", || {
                    format!(
                        "has a {name} that does not take {} argument(s), so that is not called.",
                        arguments.len()
                    )
                });
                None
            })
            .unwrap_or_default()
    }
}

impl Announces for GuardNode {
    fn emit_changes(this: &Instance<Self>) {
        for _ in 0..MAX_CHANGES_IN_A_ROW {
            let mode = this.get().mind.mode();
            // Out of the tree it attacks nobody, whatever its mode.
            let victim = this.get().victim().filter(|_| this.is_in_tree());
            let (told_mode, told_victim) = (this.get().told_mode, this.get().told_victim);
            if told_victim.is_some() && told_victim != victim {
                this.get_mut().told_victim = None;
                this.emit(cached_name!(c"attack_ended"), &[]);
            } else if told_mode != mode {
                this.get_mut().told_mode = mode;
                this.call_hook(cached_name!(c"_exit_mode"), vslice![told_mode as i64]);
                this.call_hook(cached_name!(c"_enter_mode"), vslice![mode as i64]);
                this.emit(cached_name!(c"mode_changed"), vslice![mode as i64]);
            } else if let Some(target) =
                victim.filter(|_| told_victim.is_none()).and_then(node_from::<Node>)
            {
                this.get_mut().told_victim = Some(id_of(&target));
                this.emit(cached_name!(c"attack_started"), vslice![target]);
            } else {
                break;
            }
        }
    }
}
