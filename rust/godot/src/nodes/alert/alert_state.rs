//! An alert system's lifecycle, and the checks on what a game feeds it.

use crate::bridge::AlertNode;
use crate::class::rules::Within;
use crate::class::{
    Behaviour, Instance, Lifecycle, Shared, Table, describe, id_of, instance_id, node_from, rules,
};
use crate::nodes::saved_paths::descendants;
use crate::nodes::sight::{FovDetector, FovDetector2D};
use crate::nodes::stealth::{HearingDetector, HearingDetector2D, report_noises_to};
use crate::nodes::{NodeClass, Paths, Persists};
use crate::scene::has_guard;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::perception::Memory;
use prowl_core::save;

const NOT_A_DETECTOR: &str =
    "which is not a detector. List the FovDetector or HearingDetector itself.";

impl Behaviour for AlertNode {
    type Node = Node;
    const IS_FOUND_BY_PARENT: bool = true;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        this.get().alert.follow(this);
        if event == Lifecycle::Entered {
            this.read_detectors();
            this.announce();
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        this.read_detectors();
        let settings = this.get().settings.for_core();
        this.change(|alert| alert.configure(settings));
    }

    fn is_transient(this: &Instance<Self>, property: &StringName) -> bool {
        *property == "suspicion_level" && this.suspicion_level() != this.get().assigned_level
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let listed = this.get().settings.detectors.ids().clone();
        let strangers = listed.into_iter().filter(|&id| is_stranger(id));
        strangers
            .map(|id| format!("detectors lists {}, {NOT_A_DETECTOR}", describe(instance_id(id))))
            .collect()
    }
}

fn is_detector(id: NodeId) -> bool {
    let classes = [FovDetector::is, FovDetector2D::is, HearingDetector::is, HearingDetector2D::is];
    classes.iter().any(|is| is(id))
}

fn is_stranger(id: NodeId) -> bool {
    instance_id(id).lookup_validity() && !is_detector(id)
}

/// The detectors anywhere on an alert's character, if that has a `ProwlGuard`.
fn detectors_of_guard(alert: NodeId) -> Vec<NodeId> {
    let character = node_from::<Node>(alert).and_then(|alert| alert.get_parent());
    let parts =
        character.filter(has_guard).map(|character| descendants(&character)).unwrap_or_default();
    parts.iter_shared().map(|part| id_of(&part)).filter(|&id| is_detector(id)).collect()
}

impl Instance<AlertNode> {
    pub fn suspicion_level(&self) -> f64 {
        self.get().alert.borrow().suspicion().level()
    }

    pub fn set_suspicion_level(&self, level: f64) {
        let limits = Within::new(0.0, self.get().settings.alert_threshold, "");
        if let Some(level) = rules::check::<f64>(&limits, level, "suspicion_level", &self.warnings)
        {
            let mut state = self.get_mut();
            state.alert.borrow().set_level(level);
            state.assigned_level = level;
        }
    }

    pub fn update_by_hand(&self, is_visible: bool, delta: f64) {
        let check = |is_usable, requirement| {
            self.warnings.check("update_detection", is_usable, requirement)
        };
        let by_hand = self.get().settings.detectors.is_empty();
        if check(by_hand, "an empty detectors list, since it updates itself from those")
            && check(delta.is_finite() && delta >= 0.0, "a finite delta of 0 or more")
        {
            if !std::mem::replace(&mut self.get_mut().is_fed_by_hand, true) {
                self.read_detectors();
            }
            self.change(|alert| alert.expose(is_visible.then_some(1.0), delta));
        }
    }

    pub fn add_suspicion(&self, amount: f64) {
        if self.warnings.check("add_suspicion", !amount.is_nan(), "an amount that is not NaN") {
            self.change(|alert| alert.add(amount));
        }
    }

    pub fn report(&self, position: Vec3, target: Option<NodeId>, amount: f64) {
        let is_usable = position.is_finite() && !amount.is_nan();
        if self.warnings.check(
            "report",
            is_usable,
            "a finite position and an amount that is not NaN",
        ) {
            self.change(|alert| alert.report(Memory::at(position, target), amount));
        }
    }

    fn read_detectors(&self) {
        let serial = self.serial();
        let state = &mut *self.get_mut();
        state.settings.detectors.stagger(serial);
        let may_search = state.settings.detectors.is_empty() && !state.is_fed_by_hand;
        state.own_detectors = if may_search { detectors_of_guard(self.id()) } else { Vec::new() };
        let listed = state.with_detectors(<[NodeId]>::to_vec);
        if listed[..] != state.alert.borrow().detectors[..] {
            state.alert.borrow().detectors = listed[..].into();
            listed.iter().for_each(|&ear| report_noises_to(ear, self.id()));
            if let Some(&id) = listed.iter().find(|&&id| is_stranger(id)) {
                self.warnings.once("detectors", "stranger", || {
                    format!("lists {}, {NOT_A_DETECTOR}", describe(instance_id(id)))
                });
            }
        }
    }
}

impl Persists for Instance<AlertNode> {
    fn save(&self, paths: &Paths) -> save::Saved {
        save::Saved { alert: Some(self.get().alert.borrow().save(paths)), ..save::Saved::default() }
    }

    fn load(&self, saved: &save::Saved, paths: &Paths) -> bool {
        let Some(saved) = &saved.alert else { return false };
        self.get().alert.borrow().load(saved, paths);
        true
    }

    fn catch_up(&self) {
        self.announce();
    }
}
