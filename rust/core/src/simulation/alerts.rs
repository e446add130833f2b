//! The alerts' phase of a tick.

use super::state::Simulation;
use crate::base::{EntryKey, NodeId, ProcessState};
use crate::behaviour::Detection;

impl Simulation {
    /// Lets a tick pass for one alert. `detections` is `None` for an alert that the game feeds by hand.
    /// Each detection comes with the eye that made it, and `visibility` tells how well an eye sees a target.
    /// Returns whether the game has to be told of a change.
    pub fn step_alert(
        &mut self,
        key: EntryKey,
        detections: Option<&[(NodeId, Detection)]>,
        visibility: impl Fn(NodeId, NodeId) -> f64,
        is_in_tree: impl Fn(NodeId) -> bool,
        delta: f64,
    ) -> bool {
        let alert = &mut self.alerts[key];
        let stimuli = &mut self.stimuli;
        stimuli.clear();
        // Evidence is examined by a guard, and raises no suspicion.
        let suspects =
            detections.into_iter().flatten().filter(|(_, one)| !self.evidence.contains(one.target));
        for (eye, detection) in suspects {
            alert.add_detection(stimuli, detection, || visibility(*eye, detection.target));
        }
        if alert.threats.is_fighting || !alert.threats.attackers.is_empty() {
            // An enemy that has fallen or gone is no threat, so the guard turns to the next at once.
            let is_active = |enemy: Option<NodeId>| {
                enemy.is_some_and(|enemy| !self.evidence.contains(enemy) && is_in_tree(enemy))
            };
            alert.threats.attackers.retain(|attacker| is_active(attacker.memory.target));
            if alert.threats.is_fighting && !is_active(alert.target()) {
                alert.give_up_target();
            }
        }
        alert.step(detections.map(|_| &stimuli[..]), delta);
        alert.has_news()
    }

    /// The most that any alert suspects a target, from 0 to 1. An alert that is switched off does not count.
    pub fn highest_suspicion_of(&self, target: NodeId) -> f64 {
        let at_work =
            self.alerts.iter().filter(|(_, entry)| entry.process_state != ProcessState::Disabled);
        at_work.map(|(_, entry)| entry.value.ratio_of(target)).fold(0.0, f64::max)
    }
}
