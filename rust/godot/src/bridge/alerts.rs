//! Feeds each guard's senses into its alert, and emits the changes.

use super::simulation::simulation;
use super::slot::Slot;
use crate::bridge::sight::DetectorNode;
use crate::class::rules::HUGE;
use crate::class::{Announces, Instance, Row, WatchedList, node_from, table};
use crate::ffi::cached_name;
use crate::scene::{Dimension, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::behaviour::{
    Alert, AlertChange, AlertRates, AlertSettings, Detection, default_noise_weight,
};
use prowl_core::perception::Noise;
use std::cell::Cell;

/// Handlers that keep undoing each other get this many signals in a row; the rest wait a tick.
const MAX_SIGNALS_IN_A_ROW: usize = 256;

/// Ticks between two searches of a guard's character for detectors that have been added to it.
const SEARCH_INTERVAL: u32 = 120;

pub struct AlertProperties {
    pub detectors: WatchedList<Node>,
    pub suspicion_rate: f64,
    pub suspicion_decay: f64,
    pub alert_threshold: f64,
    pub alert_hold_time: f64,
    pub scale_by_visibility: bool,
    pub noise_suspicion: f64,
    pub memory_time: f64,
    pub per_target: bool,
    pub instant_alert_range: f64,
    pub noise_weights: VarDictionary,
}

impl Default for AlertProperties {
    fn default() -> Self {
        let AlertSettings { rates, noise_suspicion, memory_time, per_target, .. } =
            AlertSettings::default();
        let AlertRates { gain, decay, threshold, hold_time } = rates;
        Self {
            detectors: WatchedList::default(),
            suspicion_rate: gain,
            suspicion_decay: decay,
            alert_threshold: threshold,
            alert_hold_time: hold_time,
            scale_by_visibility: false,
            noise_suspicion,
            memory_time,
            per_target,
            instant_alert_range: 0.0,
            noise_weights: VarDictionary::new(),
        }
    }
}

impl AlertProperties {
    pub fn for_core(&self) -> AlertSettings {
        AlertSettings {
            rates: AlertRates {
                gain: self.suspicion_rate,
                decay: self.suspicion_decay,
                threshold: self.alert_threshold,
                hold_time: self.alert_hold_time,
            },
            noise_suspicion: self.noise_suspicion,
            memory_time: self.memory_time,
            per_target: self.per_target,
            instant_range: self.instant_alert_range,
            scales_by_visibility: self.scale_by_visibility,
        }
    }
}

pub struct AlertNode {
    pub settings: AlertProperties,
    pub alert: Slot<Alert>,
    /// The `suspicion_level` that the game last set.
    pub assigned_level: f64,
    /// The detectors of a guard's character. They stand in for an empty `detectors`.
    pub own_detectors: Vec<NodeId>,
    /// Ticks until those are looked for again.
    pub ticks_to_search: Cell<u32>,
    /// The game has called `update_detection`.
    pub is_fed_by_hand: bool,
}

impl AlertNode {
    /// Runs `work` on the detectors that feed the alert.
    pub fn with_detectors<T>(&self, work: impl FnOnce(&[NodeId]) -> T) -> T {
        let listed = self.settings.detectors.ids();
        work(if self.settings.detectors.is_empty() { &self.own_detectors } else { &listed })
    }
}

table!(AlertNode);

impl Default for AlertNode {
    fn default() -> Self {
        Self {
            settings: AlertProperties::default(),
            alert: Slot::new(|simulation| &mut simulation.alerts, Alert::default()),
            assigned_level: 0.0,
            own_detectors: Vec::new(),
            ticks_to_search: Cell::new(0),
            is_fed_by_hand: false,
        }
    }
}

/// Adds what a listed node detects now, if it is a detector of one class. Returns whether it is.
type Gather = fn(NodeId, &mut Vec<(NodeId, Detection)>) -> bool;

/// The senses that go on detecting a target from tick to tick. A noise is one event, and is not among them.
const CONTINUOUS_SENSES: &[Gather] = &[gather_sight::<ThreeD>, gather_sight::<TwoD>];

fn gather_sight<D: Dimension>(eye: NodeId, detections: &mut Vec<(NodeId, Detection)>) -> bool {
    let eyes = DetectorNode::<D>::all();
    let Some(key) = eyes.key_of(eye) else { return false };
    let row = &eyes.rows()[key];
    row.state.list_detections(&row.node.node, detections);
    true
}

/// How well a detector senses a target, from 0 to 1. Any sense but sight does so fully.
fn visibility(eye: NodeId, target: NodeId) -> f64 {
    let spatial = DetectorNode::<ThreeD>::all().find(eye).map(|eye| eye.visibility(target));
    spatial
        .or_else(|| Some(DetectorNode::<TwoD>::all().find(eye)?.visibility(target)))
        .unwrap_or(1.0)
}

fn is_in_tree(node: NodeId) -> bool {
    node_from::<Node>(node).is_some_and(|node| node.is_inside_tree())
}

pub(super) fn step_alerts(delta: f64) {
    let mut relisted = Vec::new();
    let mut with_news = Vec::new();
    let mut detections = Vec::new();
    for Row { state, node, .. } in AlertNode::all().rows().values().filter(|row| row.is_running) {
        let Some(key) = state.alert.key() else { continue };
        let simulation = &mut *simulation();
        detections.clear();
        let (is_relisted, has_no_detectors) = state.with_detectors(|detectors| {
            for &detector in detectors {
                CONTINUOUS_SENSES.iter().any(|gather| gather(detector, &mut detections));
            }
            (*detectors != simulation.alerts[key].detectors[..], detectors.is_empty())
        });
        let is_list_empty = state.settings.detectors.is_empty();
        let is_search_due = is_list_empty
            && !state.is_fed_by_hand
            && state.ticks_to_search.replace(state.ticks_to_search.get().saturating_sub(1)) == 0;
        if is_search_due {
            state.ticks_to_search.set(SEARCH_INTERVAL);
        }
        if is_relisted || is_search_due {
            relisted.push(node.clone());
        }
        let takes_detections = !(is_list_empty && has_no_detectors);
        if simulation.step_alert(
            key,
            takes_detections.then_some(&detections),
            visibility,
            is_in_tree,
            delta,
        ) {
            with_news.push(node.clone());
        }
    }
    relisted.iter().for_each(Instance::settings_changed);
    with_news.iter().for_each(|alert| alert.announce());
}

/// Emits what has become of an alert that core has changed.
pub(super) fn announce_alert(node: Option<NodeId>) {
    if let Some(alert) = node.and_then(|node| AlertNode::all().find(node)) {
        alert.announce();
    }
}

impl Instance<AlertNode> {
    /// Changes the alert, and emits what has come of that.
    pub fn change(&self, change: impl FnOnce(&mut Alert)) {
        change(&mut self.get().alert.borrow());
        self.announce();
    }

    pub(super) fn hear(&self, ear: NodeId, noise: &Noise, tag: &StringName, loudness: f64) {
        let is_listed = self.is_running() && self.get().with_detectors(|all| all.contains(&ear));
        let is_from_leader =
            noise.lineage.iter().any(|&maker| self.get().alert.borrow().trusts(maker));
        let weight = if is_listed && !is_from_leader { self.weight_of(tag) } else { 0.0 };
        if weight > 0.0 {
            self.change(|alert| {
                alert.hear(noise.position, loudness * weight, noise.lineage.first().copied())
            });
        }
    }

    /// Scripts edit the dictionary in place, so entries are checked as they are used.
    fn weight_of(&self, tag: &StringName) -> f64 {
        let usual = || default_noise_weight(&tag.to_string());
        let Some(entry) = self.get().settings.noise_weights.get(tag) else { return usual() };
        let weight =
            entry.try_to_relaxed::<f64>().ok().filter(|weight| (0.0..=HUGE).contains(weight));
        weight.unwrap_or_else(|| {
            self.warnings.once("noise_weights", "entry", || {
                format!("gives \"{tag}\" the weight {entry}, which is not a number from 0 to 1e9 and is ignored.")
            });
            usual()
        })
    }
}

impl Announces for AlertNode {
    fn emit_changes(this: &Instance<Self>) {
        for _ in 0..MAX_SIGNALS_IN_A_ROW {
            let (change, has_forgotten) = {
                let state = this.get();
                let mut alert = state.alert.borrow();
                let change = alert.next_change();
                (change, change.is_none() && alert.take_forgetting())
            };
            match change {
                Some(AlertChange::Level(level)) => {
                    this.emit(cached_name!(c"suspicion_changed"), vslice![level])
                }
                Some(AlertChange::State(new)) => {
                    this.emit(cached_name!(c"state_changed"), vslice![new as i64])
                }
                None if has_forgotten => this.emit(cached_name!(c"target_forgotten"), &[]),
                None => return,
            }
        }
    }
}
