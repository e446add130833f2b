//! A guard's state, and the changes of mode that the game hears of.

use super::body::Body;
use crate::class::{Instance, RowKey, Shared, id_of, instance_id, node_from};
use crate::ffi::cached_name;
use crate::scene::drawing::Overlay;
use crate::scene::{Geometry, ThreeD, TwoD};
use crate::world::appearance::{team_among, team_number};
use crate::world::{AlertNode, Relation, World, WorldDimension, alert_on, world};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::behaviour::guard::{Mind, Mode, Role, Temper};
use prowl_core::behaviour::{Alert, Watch};
use prowl_core::glam::Vec3;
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
    pub fn temper<D: WorldDimension>(&self, max_attackers: usize) -> Temper {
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
        Temper {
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
    /// It uses its squad's while it has one.
    pub watch: Watch,
    /// Its parent, if that is of a dimension, and whether of the third.
    pub character: Option<(NodeId, bool)>,
    pub is_seeded: bool,
    /// It has yet to look at its script and at the relations of its team.
    pub is_unbriefed: bool,
    pub(super) body: Body,
    /// The squad that lists its character.
    pub(super) squad_row: Option<RowKey>,
    pub(super) has_update_hook: bool,
    /// It has stood down, and has not had a tick since.
    pub(super) is_off_duty: bool,
    pub(super) overlay: Overlay,
    /// What the game was last told.
    told_mode: Mode,
    told_victim: Option<NodeId>,
    is_announcing: bool,
    /// The detectors that it has switched off while it is down.
    silenced: Vec<NodeId>,
}

impl GuardNode {
    pub fn alert(&self) -> Option<Shared<AlertNode>> {
        world().alerts.node(alert_on(self.character?.0)?)
    }

    /// Those that its alert system lists.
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
        self.mind.target().filter(|_| self.mind.mode() == Mode::Attack)
    }

    /// Between a chase and an attack its body goes on as it was.
    pub(super) fn is_still_fighting(&self) -> bool {
        [self.told_mode, self.mind.mode()]
            .iter()
            .all(|mode| matches!(mode, Mode::Chase | Mode::Attack))
    }

    /// After its movers have been loaded.
    pub fn adopt_movers(&mut self) {
        match self.character.filter(|_| self.settings.enabled) {
            Some((character, true)) => self.body.adopt::<ThreeD>(character, self.mind.mode()),
            Some((character, false)) => self.body.adopt::<TwoD>(character, self.mind.mode()),
            None => {}
        }
    }

    /// Stops whatever it has set its body to do.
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

    /// Its `PerceptionTarget`'s team, or else that of its eyes.
    pub fn team<D: WorldDimension>(&self) -> u32 {
        let of_eye =
            |&eye: &NodeId| Some(team_number(&D::world().detectors.find(eye)?.get().settings.team));
        let own = self.character.map_or(0, |(node, _)| team_among(&[node]));
        if own == 0 { self.detectors().iter().find_map(of_eye).unwrap_or(0) } else { own }
    }

    /// Has its eyes look for hostile teams, while it is at work.
    pub(super) fn brief_eyes<D: WorldDimension>(&self, is_at_work: bool) {
        let hostile =
            is_at_work.then(|| world().teams.related(self.team::<D>(), Relation::Hostile));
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
}

/// Each guard that has a target in view as it hides knows where.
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

    /// Between two ticks, or from a handler.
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
        let mut guard = self.get_mut();
        // One that has never been at work has set nothing.
        if std::mem::replace(&mut guard.is_off_duty, true) || !guard.is_seeded {
            return;
        }
        guard.mind.break_off();
        guard.let_go(self.id());
        guard.brief_eyes::<ThreeD>(false);
        guard.brief_eyes::<TwoD>(false);
        guard.alert().inspect(|alert| alert.get_mut().is_cautious = false);
        drop(guard);
        self.announce();
    }

    /// Switches its detectors off while it is down, and has its body count as evidence.
    pub fn keep_senses(&self) {
        let Some((character, _)) = self.get().character else { return };
        let is_down = self.get().mind.mode() == Mode::Down;
        if is_down && self.is_in_tree() {
            world().downed.borrow_mut().insert(character);
        } else {
            world().downed.borrow_mut().swap_remove(&character);
        }
        world().review_evidence(character);
        let switched = if is_down {
            let is_on = |&id: &NodeId| {
                node_from::<Node>(id).is_some_and(|node| node.get("enabled").booleanize())
            };
            let on = Vec::from_iter(self.get().detectors().into_iter().filter(is_on));
            self.get_mut().silenced.extend(&on);
            on
        } else {
            std::mem::take(&mut self.get_mut().silenced)
        };
        let alert = self.get().alert().filter(|_| is_down && self.is_in_tree());
        for mut detector in switched.into_iter().filter_map(node_from::<Node>) {
            detector.set("enabled", &(!is_down).to_variant());
        }
        alert.inspect(|alert| alert.change(Alert::reset));
    }

    /// Called from one of its own handlers, it leaves the signals to the outer call.
    pub fn announce(&self) {
        if std::mem::replace(&mut self.get_mut().is_announcing, true) {
            return;
        }
        for _ in 0..MAX_CHANGES_IN_A_ROW {
            let (mode, victim) = (self.get().mind.mode(), self.get().victim());
            let (told_mode, told_victim) = (self.get().told_mode, self.get().told_victim);
            if told_victim.is_some() && told_victim != victim {
                self.get_mut().told_victim = None;
                self.emit(cached_name!(c"attack_ended"), &[]);
            } else if told_mode != mode {
                self.get_mut().told_mode = mode;
                self.call_hook(cached_name!(c"_exit_mode"), vslice![told_mode as i64]);
                self.call_hook(cached_name!(c"_enter_mode"), vslice![mode as i64]);
                self.emit(cached_name!(c"mode_changed"), vslice![mode as i64]);
            } else if let Some(target) =
                victim.filter(|_| told_victim.is_none()).and_then(node_from::<Node>)
            {
                self.get_mut().told_victim = Some(id_of(&target));
                self.emit(cached_name!(c"attack_started"), vslice![target]);
            } else {
                break;
            }
        }
        self.get_mut().is_announcing = false;
    }

    pub(super) fn has_hook(&self, name: &StringName) -> bool {
        instance_id(self.id()).lookup_validity() && self.as_node().has_method(name)
    }

    /// Nothing may be borrowed.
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
