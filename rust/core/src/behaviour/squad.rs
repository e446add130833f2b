//! Passes alarms between a squad's members.

use super::alert::Alert;
use super::squad_search::SquadSearch;
use super::suspicion::AlertState;
use crate::base::{NodeId, NodePaths, TIME_SLACK, saved_state};
use crate::perception::Memory;
use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SquadSettings {
    /// How far an alarm carries. 0 is any distance.
    pub share_radius: f64,
    /// Seconds that it takes.
    pub share_delay: f64,
}

impl Default for SquadSettings {
    fn default() -> Self {
        Self { share_radius: 0.0, share_delay: 0.5 }
    }
}

/// A character, and its alert.
pub type Member<'a> = (NodeId, &'a Alert);

/// What a squad asks about its members.
pub trait SquadScene {
    fn position_of(&self, member: NodeId) -> Option<Vec3>;
    /// Whether any member has a point in sight.
    fn is_watched(&self, point: Vec3) -> bool;
}

/// An alarm that has reached a member, for its [`Alert::be_told`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alarm {
    pub listener: NodeId,
    pub memory: Option<Memory>,
}

/// An alarm on its way.
struct Call {
    caller: NodeId,
    wait: f64,
    memory: Option<Memory>,
    listeners: Vec<NodeId>,
}

#[derive(Default)]
pub struct Squad {
    pub search: SquadSearch,
    calls: Vec<Call>,
    alerted: Vec<NodeId>,
}

impl Squad {
    pub fn step(
        &mut self,
        settings: SquadSettings,
        members: &[Member],
        scene: &impl SquadScene,
        delta: f64,
    ) -> Vec<Alarm> {
        for call in &mut self.calls {
            call.wait -= delta;
            call.memory.iter_mut().for_each(|memory| memory.age += delta);
        }
        self.raise_calls(settings, members, scene);
        self.search.cross_off_seen_places(members, scene);
        let mut alarms = Vec::new();
        for Call { memory, listeners, .. } in
            self.calls.extract_if(.., |call| call.wait <= TIME_SLACK)
        {
            let reached = members.iter().filter(|(member, _)| listeners.contains(member));
            alarms.extend(reached.map(|&(listener, _)| Alarm { listener, memory }));
        }
        alarms
    }

    /// Only what a member has sensed for itself is passed on, so that alarms cannot feed each other.
    fn raise_calls(
        &mut self,
        settings: SquadSettings,
        members: &[Member],
        scene: &impl SquadScene,
    ) {
        let was_alerted = std::mem::take(&mut self.alerted);
        for &(caller, alert) in
            members.iter().filter(|(_, alert)| alert.suspicion().state() == AlertState::Alert)
        {
            self.alerted.push(caller);
            let has_news = !was_alerted.contains(&caller)
                || alert.suspicion().since_stimulus == 0.0
                    && self.calls.iter().all(|call| call.caller != caller);
            if has_news && !alert.is_hearsay() {
                let distance_to =
                    |other| Some(scene.position_of(caller)?.distance(scene.position_of(other)?));
                let is_near = |other| {
                    settings.share_radius <= 0.0
                        || distance_to(other)
                            .is_some_and(|distance| f64::from(distance) <= settings.share_radius)
                };
                let others = members.iter().map(|&(other, _)| other);
                let listeners = others.filter(|&other| other != caller && is_near(other)).collect();
                self.calls.push(Call {
                    caller,
                    wait: settings.share_delay,
                    memory: alert.memory(),
                    listeners,
                });
            }
        }
    }

    pub fn save(&self, paths: &impl NodePaths) -> saved_state::Squad {
        let all = |nodes: &[NodeId]| nodes.iter().filter_map(|&node| paths.path_of(node)).collect();
        let call = |call: &Call| {
            Some(saved_state::Call {
                caller: paths.path_of(call.caller)?,
                wait: saved_state::Number(call.wait),
                memory: call.memory.map(|memory| memory.save(paths)),
                listeners: all(&call.listeners),
            })
        };
        saved_state::Squad {
            calls: self.calls.iter().filter_map(call).collect(),
            alerted: all(&self.alerted),
            ..self.search.save(paths)
        }
    }

    pub fn load(saved: &saved_state::Squad, paths: &impl NodePaths) -> Self {
        let all = |nodes: &[String]| nodes.iter().filter_map(|path| paths.node_at(path)).collect();
        let call = |call: &saved_state::Call| {
            Some(Call {
                caller: paths.node_at(&call.caller)?,
                wait: call.wait.0,
                memory: call.memory.as_ref().map(|memory| Memory::load(memory, paths)),
                listeners: all(&call.listeners),
            })
        };
        Self {
            calls: saved.calls.iter().filter_map(call).collect(),
            alerted: all(&saved.alerted),
            search: SquadSearch::load(saved, paths),
        }
    }
}
