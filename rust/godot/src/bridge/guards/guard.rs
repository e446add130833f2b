//! The state of a guard's node, and what the game can do to a guard between ticks.

use super::host::give_orders;
use super::properties::GuardProperties;
use crate::bridge::alerts::AlertNode;
use crate::bridge::hearing::ListenerNode;
use crate::bridge::sight::DetectorNode;
use crate::bridge::simulation::simulation;
use crate::bridge::slot::Slot;
use crate::class::{Announces, Instance, instance_id, node_from, table};
use crate::ffi::cached_name;
use crate::scene::drawing::Overlay;
use crate::scene::{Dimension, EngineScene, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::agent::movement::Scene;
use prowl_core::base::NodeId;
use prowl_core::behaviour::Alert;
use prowl_core::behaviour::guard::Mode;
use prowl_core::simulation::{EyeOrders, Guard, GuardChange, GuardParts};

/// Handlers that keep changing the mode get this many signals in a row; the rest wait a tick.
const MAX_CHANGES_IN_A_ROW: usize = 16;

pub struct GuardNode {
    pub settings: GuardProperties,
    pub guard: Slot<Guard>,
    /// Whether the guard's character is 3D. It is true for a guard that has had none.
    pub is_3d: bool,
    /// The guard's script has `_update_mode`.
    pub(super) has_update_hook: bool,
    pub(super) overlay: Overlay,
}

table!(GuardNode);

impl Default for GuardNode {
    fn default() -> Self {
        let settings = GuardProperties::default();
        let guard = Guard::new(settings.for_core::<ThreeD>());
        Self {
            settings,
            guard: Slot::new(|simulation| &mut simulation.guards, guard),
            is_3d: true,
            has_update_hook: false,
            overlay: Overlay::default(),
        }
    }
}

/// Has an eye or an ear look up again whether it is dormant.
fn refresh_detector<D: Dimension>(detector: NodeId) {
    if let Some(eye) = DetectorNode::<D>::all().find(detector) {
        eye.settings_changed();
    } else if let Some(ear) = ListenerNode::<D>::all().find(detector) {
        ear.settings_changed();
    }
}

impl Instance<GuardNode> {
    pub fn mode(&self) -> Mode {
        self.get().guard.borrow().mind.mode()
    }

    /// The 2D or 3D parent that the guard last had in the tree.
    pub fn character(&self) -> Option<NodeId> {
        self.get().guard.borrow().character()
    }

    /// Runs `work` on core's guard and on all that it works with.
    pub(super) fn with_parts<T>(&self, work: impl FnOnce(&mut Guard, GuardParts) -> T) -> T {
        let slot = &self.get().guard;
        let simulation = &mut *simulation();
        let (guards, parts) = simulation.split_guards();
        match slot.key() {
            Some(key) => work(&mut guards[key], parts),
            None => work(&mut slot.borrow(), parts),
        }
    }

    /// Gives core the properties.
    pub fn update_core(&self) {
        let GuardNode { settings, guard, is_3d, .. } = &*self.get();
        let mut guard = guard.borrow();
        guard.settings =
            if *is_3d { settings.for_core::<ThreeD>() } else { settings.for_core::<TwoD>() };
        guard.is_enabled = settings.enabled;
        guard.first_waypoint = settings.first_waypoint as usize;
        guard.request_briefing();
    }

    /// Changes the mode because the game says so, between two ticks or from a handler.
    pub fn change_mode(&self, mode: Mode) {
        let place = self.character().and_then(|character| {
            let spatial = EngineScene::<ThreeD>::default().position_of(character);
            spatial.or_else(|| EngineScene::<TwoD>::default().position_of(character))
        });
        let falls = mode == Mode::Down
            && self.mode() != mode
            && self.is_in_tree()
            && self.get().guard.borrow().has_begun();
        if let Some(character) = self.character().filter(|_| falls) {
            simulation().note_fall(character);
        }
        self.with_parts(|guard, parts| guard.change_mode(mode, place.unwrap_or_default(), parts));
        self.get_mut().overlay.hide();
        self.follow_down_state();
        self.announce();
    }

    /// Ends any attack, and leaves the character to the game.
    pub fn stand_down(&self) {
        if self.release_character() {
            self.get().guard.borrow().mind.break_off();
            self.announce();
        }
    }

    /// Undoes what the guard has set on its siblings. Returns whether it was at work.
    fn release_character(&self) -> bool {
        let Some(character) = self.character() else { return false };
        if !self.with_parts(Guard::stand_down) {
            return false;
        }
        self.get_mut().overlay.hide();
        let detectors = simulation().alert_on(character).map(|alert| alert.detectors.clone());
        for detector in detectors.into_iter().flatten() {
            give_orders::<ThreeD>(detector, &EyeOrders::default());
            give_orders::<TwoD>(detector, &EyeOrders::default());
        }
        true
    }

    pub fn leave_tree(&self) {
        self.with_parts(Guard::leave_tree);
        self.get_mut().overlay.hide();
        self.announce();
    }

    /// Lets go of a character from which this node has been taken, and which is no longer a guard.
    pub fn leave_character(&self) {
        self.release_character();
        self.set_down(false);
        self.get().guard.borrow().leave_character();
    }

    /// Brings the guard's siblings and the game up to date, after it has entered the tree or been loaded.
    pub fn resume(&self) {
        if self.is_in_tree() {
            self.with_parts(Guard::resume);
            self.follow_down_state();
            self.announce();
        }
    }

    /// Makes a downed guard's detectors dormant, its alert reset and its body evidence, and undoes that when it wakes.
    fn follow_down_state(&self) {
        let is_down = self.mode() == Mode::Down;
        self.set_down(is_down);
        let character = self.character().filter(|_| is_down && self.is_in_tree());
        let alert = character.and_then(|character| simulation().alert_node_on(character));
        if let Some(alert) = alert.and_then(|alert| AlertNode::all().find(alert)) {
            alert.change(Alert::reset);
        }
    }

    fn set_down(&self, is_down: bool) {
        let Some(character) = self.character() else { return };
        let changed = simulation().set_down(character, self.id(), is_down);
        for detector in changed {
            refresh_detector::<ThreeD>(detector);
            refresh_detector::<TwoD>(detector);
        }
    }

    pub(super) fn has_hook(&self, name: &StringName) -> bool {
        instance_id(self.id()).lookup_validity() && self.as_node().has_method(name)
    }

    /// Calls a method of the game's script. Nothing may be borrowed, since the script may do anything.
    pub(super) fn call_hook(&self, name: &StringName, arguments: &[Variant]) -> Variant {
        if !self.has_hook(name) {
            return Variant::nil();
        }
        self.node.clone().try_call(name, arguments).unwrap_or_else(|_| {
            self.warnings.once("its script", "hook", || {
                let count = arguments.len();
                format!(
                    "has a {name} that does not take {count} argument(s), so that is not called."
                )
            });
            Variant::nil()
        })
    }
}

impl Announces for GuardNode {
    fn emit_changes(this: &Instance<Self>) {
        let can_attack =
            |victim: NodeId| this.is_in_tree() && instance_id(victim).lookup_validity();
        for _ in 0..MAX_CHANGES_IN_A_ROW {
            let change = this.get().guard.borrow().next_change(can_attack);
            match change {
                Some(GuardChange::AttackEnded) => this.emit(cached_name!(c"attack_ended"), &[]),
                Some(GuardChange::ModeChanged { from, to }) => {
                    this.call_hook(cached_name!(c"_exit_mode"), vslice![from as i64]);
                    this.call_hook(cached_name!(c"_enter_mode"), vslice![to as i64]);
                    this.emit(cached_name!(c"mode_changed"), vslice![to as i64]);
                }
                Some(GuardChange::AttackStarted(victim)) => {
                    this.emit(cached_name!(c"attack_started"), vslice![node_from::<Node>(victim)]);
                }
                None => return,
            }
        }
    }
}
