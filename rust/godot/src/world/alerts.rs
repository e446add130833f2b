//! Feeds each guard's senses into its alert, and emits the changes.

use super::root::{World, WorldDimension};
use crate::class::{Instance, Row, Shared, WatchedList, id_of};
use crate::ffi::cached_name;
use crate::scene::{ThreeD, TwoD};
use crate::world::sight::DetectorNode;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::behaviour::{Alert, AlertChange, AlertRates, AlertSettings, Perceived};
use prowl_core::glam::Vec3;
use prowl_core::perception::Memory;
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
}

impl Default for AlertProperties {
    fn default() -> Self {
        let AlertSettings { rates, noise_suspicion, memory_time } = AlertSettings::default();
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
        }
    }
}

#[derive(Default)]
pub struct AlertNode {
    pub alert: Alert,
    pub settings: AlertProperties,
    /// The entries of `detectors` when the node last looked at them.
    pub listed: SmallVec<[NodeId; 2]>,
    is_announcing: bool,
}

/// The listed detectors that have eyes, in one dimension.
fn eyes<D: WorldDimension>(listed: &[NodeId]) -> impl Iterator<Item = Shared<DetectorNode<D>>> {
    listed.iter().filter_map(|&node| D::world().detectors.find(node))
}

/// `None` if a node detects nothing. Inside is a target that was really in sight, `known` if that was.
fn glimpse<D: WorldDimension>(node: NodeId, known: Option<NodeId>) -> Option<Option<Memory>> {
    let detectors = &D::world().detectors;
    let key = detectors.key_of(node)?;
    detectors.rows()[key].state.tracker(|tracker| {
        tracker
            .detected()
            .next()
            .map(|_| tracker.in_sight().min_by_key(|memory| memory.target != known))
    })
}

/// How well the most visible target is seen.
fn exposure<D: WorldDimension>(listed: &[NodeId]) -> f64 {
    let of_eye = |eye: Shared<DetectorNode<D>>| {
        eye.visible_targets().into_iter().map(move |target| eye.visibility(id_of(&target)))
    };
    eyes::<D>(listed).flat_map(of_eye).fold(0.0, f64::max)
}

impl AlertNode {
    fn perceive(&self, listed: &[NodeId]) -> Perceived {
        if listed.is_empty() && self.settings.detectors.is_empty() {
            return Perceived::Manual;
        }
        let known = self.alert.memory().and_then(|memory| memory.target);
        let glimpses = listed.iter().filter_map(|&node| {
            glimpse::<ThreeD>(node, known).or_else(|| glimpse::<TwoD>(node, known))
        });
        let Some(sighting) = glimpses.reduce(Option::or) else { return Perceived::Nothing };
        let is_scaled = self.settings.scale_by_visibility;
        let exposure =
            if is_scaled { exposure::<ThreeD>(listed).max(exposure::<TwoD>(listed)) } else { 1.0 };
        Perceived::Target { exposure, sighting }
    }

    pub fn can_see(&self, point: Vec3) -> bool {
        eyes::<ThreeD>(&self.listed).any(|eye| eye.sees_point(None, point))
            || eyes::<TwoD>(&self.listed).any(|eye| eye.sees_point(None, point))
    }
}

impl World {
    pub(super) fn step_alerts(&self, delta: f64) {
        let (mut relisted, mut with_news) = (Vec::new(), Vec::new());
        for Row { state, node, .. } in
            self.alerts.rows_mut().values_mut().filter(|row| row.is_running)
        {
            let listed = state.settings.detectors.ids();
            relisted.extend((listed[..] != state.listed[..]).then(|| node.clone()));
            let perceived = state.perceive(&listed);
            state.alert.step(perceived, delta);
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

    pub(super) fn hear(&self, ear: NodeId, position: Vec3, loudness: f64) {
        if self.is_running() && self.get().settings.detectors.ids().contains(&ear) {
            self.change(|alert| alert.hear(position, loudness));
        }
    }

    /// Called from one of its own handlers, it leaves the signals to the outer call, so that every
    /// handler hears the same order.
    pub fn announce(&self) {
        let mut state = self.get_mut();
        if state.is_announcing || !state.alert.has_news() {
            return;
        }
        state.is_announcing = true;
        for _ in 0..MAX_SIGNALS_IN_A_ROW {
            let Some(change) = state.alert.next_change() else { break };
            drop(state);
            match change {
                AlertChange::Level(level) => {
                    self.emit(cached_name!(c"suspicion_changed"), &[level.to_variant()])
                }
                AlertChange::State(new) => {
                    self.emit(cached_name!(c"state_changed"), &[(new as i64).to_variant()])
                }
            }
            state = self.get_mut();
        }
        state.is_announcing = false;
        if state.alert.take_forgetting() {
            drop(state);
            self.emit(cached_name!(c"target_forgotten"), &[]);
        }
    }
}
