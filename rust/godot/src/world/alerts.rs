//! Feeds each guard's senses into its alert, and emits the changes.

use super::appearance::appearance_of;
use super::root::{World, WorldDimension, world};
use crate::class::rules::HUGE;
use crate::class::{Announces, Instance, Row, Shared, WatchedList};
use crate::ffi::cached_name;
use crate::scene::{ThreeD, TwoD};
use crate::world::sight::DetectorNode;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::behaviour::{Alert, AlertChange, AlertRates, AlertSettings, SightStimulus};
use prowl_core::crowd::ARRIVAL_HEIGHT;
use prowl_core::glam::Vec3;
use prowl_core::perception::Noise;
use smallvec::SmallVec;

/// Handlers that keep undoing each other get this many signals in a row; the rest wait a tick.
const MAX_SIGNALS_IN_A_ROW: usize = 256;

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
        let AlertSettings { rates, noise_suspicion, memory_time, per_target } =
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

#[derive(Default)]
pub struct AlertNode {
    pub alert: Alert,
    pub settings: AlertProperties,
    /// The entries of `detectors` when the node last looked at them.
    pub listed: SmallVec<[NodeId; 2]>,
    /// The alert's guard is cautious, so its suspicion rises twice as fast.
    pub is_cautious: bool,
    /// The `suspicion_level` that the game last set.
    pub assigned_level: f64,
}

/// The listed detectors that have eyes, in one dimension.
fn eyes<D: WorldDimension>(listed: &[NodeId]) -> impl Iterator<Item = Shared<DetectorNode<D>>> {
    listed.iter().filter_map(|&node| D::world().detectors.find(node))
}

impl AlertNode {
    /// Adds what one detector has detected, if it is of this dimension.
    fn gather<D: WorldDimension>(
        &self,
        detector: NodeId,
        stimuli: &mut Vec<SightStimulus>,
    ) -> Option<()> {
        let detectors = &D::world().detectors;
        let key = detectors.key_of(detector)?;
        let detected = detectors.rows()[key].state.tracker(|tracker| {
            let with_sighting =
                |target| (target, tracker.in_sight().find(|seen| seen.target == Some(target)));
            tracker.detected().map(with_sighting).collect::<SmallVec<[_; 2]>>()
        });
        for (target, sighting) in
            detected.into_iter().filter(|&(target, _)| !world().is_evidence(target))
        {
            let (eye, settings) = (detectors.node(key)?, &self.settings);
            let (scale, priority) = appearance_of(target).map_or((1.0, 0), |own| {
                let settings = &own.get().settings;
                (settings.suspicion_scale, settings.priority)
            });
            // A perfect disguise.
            if scale == 0.0 {
                continue;
            }
            let distance =
                sighting.map_or(f32::MAX, |seen| distance_from::<D>(&eye, seen.position));
            let exposure = if f64::from(distance) < settings.instant_alert_range {
                f64::INFINITY
            } else {
                let clarity =
                    if settings.scale_by_visibility { eye.visibility(target) } else { 1.0 };
                clarity * scale * if self.is_cautious { 2.0 } else { 1.0 }
            };
            match stimuli.iter_mut().find(|stimulus| stimulus.target == target) {
                Some(known) => {
                    known.exposure = known.exposure.max(exposure);
                    known.distance = known.distance.min(distance);
                    known.sighting = known.sighting.or(sighting);
                }
                None => {
                    stimuli.push(SightStimulus { target, exposure, priority, distance, sighting })
                }
            }
        }
        Some(())
    }

    pub fn can_see(&self, point: Vec3) -> bool {
        eyes::<ThreeD>(&self.listed).any(|eye| eye.sees_point(None, point))
            || eyes::<TwoD>(&self.listed).any(|eye| eye.sees_point(None, point))
    }
}

/// An eye is up to a body's height over the feet of someone on the same floor.
fn distance_from<D: WorldDimension>(eye: &Instance<DetectorNode<D>>, target: Vec3) -> f32 {
    let gap = target - D::position(&eye.node);
    gap.with_y((gap.y.abs() - ARRIVAL_HEIGHT).max(0.0)).length()
}

impl World {
    pub(super) fn step_alerts(&self, delta: f64) {
        let mut relisted = Vec::new();
        let mut with_news = Vec::new();
        let mut stimuli = Vec::new();
        for Row { state, node, .. } in
            self.alerts.rows_mut().values_mut().filter(|row| row.is_running)
        {
            let listed = state.settings.detectors.ids();
            relisted.extend((listed[..] != state.listed[..]).then(|| node.clone()));
            stimuli.clear();
            for &node in listed.iter() {
                state
                    .gather::<ThreeD>(node, &mut stimuli)
                    .or_else(|| state.gather::<TwoD>(node, &mut stimuli));
            }
            let is_manual = listed.is_empty() && state.settings.detectors.is_empty();
            state.alert.step((!is_manual).then_some(&stimuli), delta);
            with_news.extend(state.alert.has_news().then(|| node.clone()));
        }
        relisted.iter().for_each(Instance::settings_changed);
        with_news.iter().for_each(|alert| alert.announce());
    }
}

impl Instance<AlertNode> {
    /// Changes the alert, and emits what has come of that.
    pub fn change(&self, change: impl FnOnce(&mut Alert)) {
        change(&mut self.get_mut().alert);
        self.announce();
    }

    pub(super) fn hear(&self, ear: NodeId, noise: &Noise, tag: &StringName, loudness: f64) {
        let is_listed = self.is_running() && self.get().settings.detectors.ids().contains(&ear);
        let weight = if is_listed { self.weight_of(tag) } else { 0.0 };
        if weight > 0.0 {
            self.change(|alert| {
                alert.hear(noise.position, loudness * weight, noise.lineage.first().copied())
            });
        }
    }

    /// Scripts edit the dictionary in place, so entries are checked as they are used.
    fn weight_of(&self, tag: &StringName) -> f64 {
        let Some(entry) = self.get().settings.noise_weights.get(tag) else { return 1.0 };
        let weight =
            entry.try_to_relaxed::<f64>().ok().filter(|weight| (0.0..=HUGE).contains(weight));
        weight.unwrap_or_else(|| {
            self.warnings.once("noise_weights", "entry", || {
                format!("gives \"{tag}\" the weight {entry}, which is not a number from 0 to 1e9 and is ignored.")
            });
            1.0
        })
    }
}

impl Announces for AlertNode {
    fn emit_changes(this: &Instance<Self>) {
        for _ in 0..MAX_SIGNALS_IN_A_ROW {
            let change = this.get_mut().alert.next_change();
            match change {
                Some(AlertChange::Level(level)) => {
                    this.emit(cached_name!(c"suspicion_changed"), vslice![level])
                }
                Some(AlertChange::State(new)) => {
                    this.emit(cached_name!(c"state_changed"), vslice![new as i64])
                }
                None if this.get_mut().alert.take_forgetting() => {
                    this.emit(cached_name!(c"target_forgotten"), &[])
                }
                None => return,
            }
        }
    }
}
