//! Feeds a guard's senses into its suspicion and emits the changes.

use super::Senses;
use crate::class::rules::{self, Within};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, describe};
use crate::engine::ticker::{Enrolment, Phase, Ticked};
use crate::engine::{WatchedList, cached_name, instance_id};
use crate::save::{Paths, Persists};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::alert::{AlertChange, AlertRates, Memory, Suspicion};
use prowl_core::glam::Vec3;
use prowl_core::save::{self, Number, Saved};
use std::rc::{Rc, Weak};

/// Handlers that keep undoing each other get this many signals in a row; the rest wait a tick.
const MAX_SIGNALS_IN_A_ROW: usize = 256;

const NOT_A_DETECTOR: &str =
    "which is not a detector. List the FovDetector or HearingDetector itself.";

pub struct Settings {
    pub detectors: WatchedList<Node>,
    pub suspicion_rate: f64,
    pub suspicion_decay: f64,
    pub alert_threshold: f64,
    pub alert_hold_time: f64,
    pub scale_by_visibility: bool,
    pub noise_suspicion: f64,
    pub memory_time: f64,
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
            scale_by_visibility: false,
            noise_suspicion: 40.0,
            memory_time: 20.0,
        }
    }
}

type Listed = (NodeId, Option<Weak<dyn Senses>>);

#[derive(Default)]
pub struct Alert {
    pub settings: Settings,
    pub suspicion: Suspicion,
    pub memory: Option<Memory>,
    /// Its last stimulus came from its squad.
    pub is_hearsay: bool,
    /// The game has not yet been told that the last memory is gone.
    has_remembered: bool,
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
        this.read_detectors();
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

fn senses_of(node: NodeId) -> Option<Weak<dyn Senses>> {
    crate::sight::detector_of(node)
        .or_else(|| crate::stealth::listener_of(node))
        .map(|senses| Rc::downgrade(&senses))
}

impl Alert {
    fn senses(&self) -> impl Iterator<Item = Rc<dyn Senses>> {
        self.senses.iter().filter_map(|(_, senses)| senses.as_ref()?.upgrade())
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
            self.get_mut().is_hearsay = false;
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
            self.get_mut().is_hearsay &= !is_visible;
            self.get_mut().suspicion.update(is_visible.then_some(1.0), delta);
            self.announce();
        }
    }

    pub fn add_suspicion(&self, amount: f64) {
        if self.warnings.check("add_suspicion", !amount.is_nan(), "an amount that is not NaN") {
            self.get_mut().is_hearsay &= amount <= 0.0;
            self.get_mut().suspicion.add(amount);
            self.announce();
        }
    }

    pub fn report(&self, position: Vec3, target: Option<NodeId>, amount: f64) {
        if self.warnings.check(
            "report",
            position.is_finite() && !amount.is_nan(),
            "a finite position and an amount that is not NaN",
        ) {
            self.get_mut().memory = Some(Memory::at(position, target));
            self.add_suspicion(amount);
        }
    }

    pub fn hear(&self, ear: NodeId, position: Vec3, loudness: f64) {
        let alert = self.get();
        let (is_listed, amount) = (
            alert.settings.detectors.ids().contains(&ear),
            alert.settings.noise_suspicion * loudness,
        );
        drop(alert);
        if is_listed && self.is_running() {
            self.report(position, None, amount);
        }
    }

    /// An alarm from its squad. It keeps what it knows itself if that is newer.
    pub fn be_told(&self, memory: Option<Memory>) {
        let mut alert = self.get_mut();
        if let Some(memory) =
            memory.filter(|told| alert.memory.is_none_or(|own| told.age < own.age))
        {
            alert.memory = Some(memory);
        }
        alert.is_hearsay = true;
        alert.suspicion.set_level(f64::INFINITY);
        drop(alert);
        self.announce();
    }

    pub fn can_see(&self, point: Vec3) -> bool {
        self.get().senses().any(|senses| senses.can_see(point))
    }

    pub fn reset(&self) {
        self.get_mut().memory = None;
        self.get_mut().suspicion.set_level(0.0);
        self.announce();
    }

    fn read_detectors(self: &Rc<Self>) {
        let Alert { settings, senses, .. } = &mut *self.get_mut();
        let listed = settings.detectors.ids();
        if listed.iter().ne(senses.iter().map(|(id, _)| id)) {
            *senses = listed.iter().map(|&id| (id, senses_of(id))).collect();
            senses
                .iter()
                .filter_map(|(_, senses)| senses.as_ref()?.upgrade())
                .for_each(|senses| senses.report_to(Rc::downgrade(self)));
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
        let mut alert = self.get_mut();
        let remembers = alert.memory.is_some();
        let has_forgotten = std::mem::replace(&mut alert.has_remembered, remembers) && !remembers;
        alert.announcing = false;
        drop(alert);
        if has_forgotten {
            self.emit(cached_name!(c"target_forgotten"), &[]);
        }
    }
}

impl Ticked for Instance<Alert> {
    fn tick(self: Rc<Self>, delta: f64) {
        self.read_detectors();
        let mut alert = self.get_mut();
        let limit = alert.settings.memory_time;
        alert.memory = alert
            .memory
            .map(|memory| Memory { age: memory.age + delta, ..memory })
            .filter(|memory| memory.age < limit);
        if !alert.senses.is_empty() || !alert.settings.detectors.is_empty() {
            let mut exposure = alert.senses().any(|senses| senses.sees_anything()).then_some(1.0);
            if exposure.is_some() {
                let known = alert.memory.and_then(|memory| memory.target);
                let sighting = alert.senses().find_map(|senses| senses.sighting(known));
                (alert.memory, alert.is_hearsay) = (sighting.or(alert.memory), false);
                if alert.settings.scale_by_visibility {
                    exposure = alert.senses().map(|senses| senses.exposure()).reduce(f64::max);
                }
            }
            alert.suspicion.update(exposure, delta);
        }
        drop(alert);
        self.announce();
    }
}

impl Persists for Instance<Alert> {
    fn save(&self, paths: &Paths) -> Saved {
        let Alert { suspicion, memory, is_hearsay, .. } = &*self.get();
        let (level, since_stimulus) = (Number(suspicion.level()), Number(suspicion.since_stimulus));
        Saved {
            alert: Some(save::Alert {
                level,
                since_stimulus,
                hearsay: *is_hearsay,
                memory: memory.map(|memory| paths.save_memory(memory)),
            }),
            ..Saved::default()
        }
    }

    fn load(&self, saved: &Saved, paths: &Paths) -> Option<()> {
        let (saved, alert) = (saved.alert.as_ref()?, &mut *self.get_mut());
        alert.suspicion.set_level(saved.level.0);
        alert.suspicion.since_stimulus = saved.since_stimulus.0.max(0.0);
        (alert.is_hearsay, alert.memory) =
            (saved.hearsay, saved.memory.as_ref().map(|memory| paths.load_memory(memory)));
        Some(())
    }

    fn catch_up(&self) {
        self.announce();
    }
}
