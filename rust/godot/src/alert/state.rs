//! Feeds a guard's senses into its suspicion and emits the changes.

use crate::class::rules::{self, Within};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, describe};
use crate::engine::ticker::{Enrolment, Phase, Ticked};
use crate::engine::{WatchedList, cached_name, instance_id};
use crate::sight::{Senses, senses_of};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::alert::{AlertChange, AlertRates, Suspicion};
use std::rc::{Rc, Weak};

/// Handlers that keep undoing each other get this many signals in a row; the rest wait a tick.
const MAX_SIGNALS_IN_A_ROW: usize = 256;

const NOT_A_DETECTOR: &str = "which is not a detector. List the FovDetector itself.";

pub struct Settings {
    pub detectors: WatchedList<Node>,
    pub suspicion_rate: f64,
    pub suspicion_decay: f64,
    pub alert_threshold: f64,
    pub alert_hold_time: f64,
}

impl Default for Settings {
    fn default() -> Self {
        let AlertRates { gain, decay, threshold, hold_time } = AlertRates::default();
        Self {
            detectors: WatchedList::default(),
            suspicion_rate: gain,
            suspicion_decay: decay,
            alert_threshold: threshold,
            alert_hold_time: hold_time,
        }
    }
}

type Listed = (NodeId, Option<Weak<dyn Senses>>);

#[derive(Default)]
pub struct Alert {
    pub settings: Settings,
    pub suspicion: Suspicion,
    /// The entries of `detectors` when last read, each with its detector if it is one.
    senses: smallvec::SmallVec<[Listed; 2]>,
    announcing: bool,
    enrolment: Option<Enrolment>,
}

impl Behaviour for Alert {
    type Node = Node;

    fn on_lifecycle(this: &Shared<Self>, _event: Lifecycle) {
        Enrolment::keep(&mut this.get_mut().enrolment, this.is_running(), Phase::Alert, this);
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let mut alert = this.get_mut();
        let settings = &alert.settings;
        let rates = AlertRates {
            gain: settings.suspicion_rate,
            decay: settings.suspicion_decay,
            threshold: settings.alert_threshold,
            hold_time: settings.alert_hold_time,
        };
        alert.suspicion.set_rates(rates);
        drop(alert);
        this.announce();
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let alert = this.get();
        let listed = alert.settings.detectors.ids();
        let strangers = listed.iter().copied().filter(|&id| is_stranger(id));
        strangers
            .map(|id| format!("detectors lists {}, {NOT_A_DETECTOR}", describe(instance_id(id))))
            .collect()
    }
}

fn is_stranger(id: NodeId) -> bool {
    instance_id(id).lookup_validity() && senses_of(id).is_none()
}

impl Instance<Alert> {
    pub fn suspicion_level(&self) -> f64 {
        self.get().suspicion.level()
    }

    pub fn set_suspicion_level(&self, level: f64) {
        let limits = Within::new(0.0, self.get().settings.alert_threshold, "");
        if let Some(level) = rules::check::<f64>(&limits, level, "suspicion_level", &self.warnings)
        {
            self.get_mut().suspicion.set_level(level);
        }
    }

    pub fn update_by_hand(&self, is_visible: bool, delta: f64) {
        let by_hand = self.get().settings.detectors.is_empty();
        if self.warnings.check(
            "update_detection",
            by_hand,
            "an empty detectors list, since it updates itself from those",
        ) && self.warnings.check(
            "update_detection",
            delta.is_finite() && delta >= 0.0,
            "a finite delta of 0 or more",
        ) {
            self.get_mut().suspicion.update(is_visible, delta);
            self.announce();
        }
    }

    pub fn add_suspicion(&self, amount: f64) {
        if self.warnings.check("add_suspicion", !amount.is_nan(), "an amount that is not NaN") {
            self.get_mut().suspicion.add(amount);
            self.announce();
        }
    }

    pub fn reset(&self) {
        self.get_mut().suspicion.set_level(0.0);
        self.announce();
    }

    fn read_detectors(&self) {
        let Alert { settings, senses, .. } = &mut *self.get_mut();
        let listed = settings.detectors.ids();
        if listed.iter().ne(senses.iter().map(|(id, _)| id)) {
            *senses = listed.iter().map(|&id| (id, senses_of(id))).collect();
            if let Some(&(id, _)) = senses.iter().find(|&&(id, _)| is_stranger(id)) {
                self.warnings.once("detectors", "stranger", || {
                    format!("lists {}, {NOT_A_DETECTOR}", describe(instance_id(id)))
                });
            }
        }
    }

    /// Called from one of its own handlers, it leaves the signals to the outer call, so that every
    /// handler hears the same order.
    fn announce(&self) {
        if std::mem::replace(&mut self.get_mut().announcing, true) {
            return;
        }
        for _ in 0..MAX_SIGNALS_IN_A_ROW {
            let Some(change) = self.get_mut().suspicion.next_change() else { break };
            match change {
                AlertChange::Level(level) => {
                    self.emit(cached_name!(c"suspicion_changed"), &[level.to_variant()])
                }
                AlertChange::State(state) => {
                    self.emit(cached_name!(c"state_changed"), &[(state as i64).to_variant()])
                }
            }
        }
        self.get_mut().announcing = false;
    }
}

impl Ticked for Instance<Alert> {
    fn tick(self: Rc<Self>, delta: f64) {
        self.read_detectors();
        let mut alert = self.get_mut();
        if !alert.senses.is_empty() || !alert.settings.detectors.is_empty() {
            let mut senses =
                alert.senses.iter().filter_map(|(_, senses)| senses.as_ref()?.upgrade());
            let visible = senses.any(|senses| senses.sees_anything());
            alert.suspicion.update(visible, delta);
        }
        drop(alert);
        self.announce();
    }
}
