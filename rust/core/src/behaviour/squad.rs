//! Passes alarms between a squad's members.

use super::alert::{Alert, FRESH_TIME};
use super::blackboard::Blackboard;
use super::squad_search::SquadSearch;
use super::suspicion::AlertState;
use crate::base::{NodeId, OrderedMap, OrderedSet, PointGrid, TIME_SLACK};
use crate::perception::Memory;
use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SquadSettings {
    /// How far an alarm carries. 0 is any distance.
    pub share_radius: f64,
    /// Seconds that an alarm takes to arrive.
    pub share_delay: f64,
    /// How many members may attack one target at once. 0 is any number.
    pub max_attackers: usize,
}

impl Default for SquadSettings {
    fn default() -> Self {
        Self { share_radius: 0.0, share_delay: 0.5, max_attackers: 0 }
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

/// What has come of one tick.
#[derive(Default)]
pub struct SquadEvents {
    pub alarms: Vec<Alarm>,
    /// The member whose call has raised the squad's alarm in this tick.
    pub raised_by: Option<NodeId>,
    /// The squad's alarm has ended in this tick.
    pub is_all_clear: bool,
}

/// An alarm on its way.
pub(crate) struct Call {
    pub caller: NodeId,
    /// The caller's count of resets when it called. A loaded call takes the count in its first tick.
    pub resets: Option<u32>,
    pub wait: f64,
    pub memory: Option<Memory>,
    /// Where the call was made, if alarms carry only so far.
    pub origin: Option<Vec3>,
    /// The members that the call is for, if it is not for all within reach.
    pub listeners: Option<Vec<NodeId>>,
    /// The call tells of a hit, so it arrives even if that has killed the caller.
    pub is_hit: bool,
}

impl Call {
    fn reaches(&self, listener: NodeId, place: Option<Vec3>, radius: f32) -> bool {
        let is_near = |origin: Vec3| place.is_some_and(|place| place.distance(origin) <= radius);
        listener != self.caller
            && self.listeners.as_ref().is_none_or(|named| named.contains(&listener))
            && (radius <= 0.0 || self.origin.is_none_or(is_near))
    }
}

#[derive(Default)]
pub struct Squad {
    pub settings: SquadSettings,
    /// The characters that the game has listed.
    pub members: Vec<NodeId>,
    pub search: SquadSearch,
    pub blackboard: Blackboard,
    /// A call has gone out since the last all clear.
    pub(crate) is_alarmed: bool,
    pub(crate) calls: Vec<Call>,
    pub(crate) alerted: OrderedSet<NodeId>,
}

impl Squad {
    /// Lets one tick pass. `members` are those that are at work, and the call of any other is cancelled.
    pub fn step(&mut self, members: &[Member], scene: &impl SquadScene, delta: f64) -> SquadEvents {
        let settings = self.settings;
        self.cancel_calls(members);
        for call in &mut self.calls {
            call.wait -= delta;
            call.memory.iter_mut().for_each(|memory| memory.age += delta);
        }
        self.raise_calls(settings, members, scene);
        self.search.cross_off_seen_places(&mut self.blackboard, members, scene);
        let due = Vec::from_iter(self.calls.extract_if(.., |call| call.wait <= TIME_SLACK));
        self.blackboard.step(delta as f32);
        let Some(first) = due.first() else {
            let is_calm =
                self.calls.is_empty() && self.alerted.is_empty() && !self.blackboard.is_hunting();
            let is_all_clear = is_calm && std::mem::take(&mut self.is_alarmed);
            return SquadEvents { is_all_clear, ..SquadEvents::default() };
        };
        let raised_by = (!std::mem::replace(&mut self.is_alarmed, true)).then_some(first.caller);
        let alarms = deliver(due, settings.share_radius as f32, members, scene);
        SquadEvents { alarms, raised_by, is_all_clear: false }
    }

    fn cancel_calls(&mut self, members: &[Member]) {
        if !self.calls.is_empty() {
            let alerts = OrderedMap::from_iter(members.iter().copied());
            self.calls.retain_mut(|call| {
                let resets = alerts.get(&call.caller).map(|alert| alert.resets());
                call.is_hit
                    || resets.is_some_and(|resets| *call.resets.get_or_insert(resets) == resets)
            });
        }
    }

    /// Only what a member has sensed for itself is passed on, so that alarms cannot feed each other.
    fn raise_calls(
        &mut self,
        settings: SquadSettings,
        members: &[Member],
        scene: &impl SquadScene,
    ) {
        let was_alerted = std::mem::take(&mut self.alerted);
        let calling = OrderedSet::from_iter(self.calls.iter().map(|call| call.caller));
        for &(caller, alert) in
            members.iter().filter(|(_, alert)| alert.suspicion().state() == AlertState::Alert)
        {
            self.alerted.insert(caller);
            let has_news = !was_alerted.contains(&caller)
                || alert.suspicion().since_stimulus == 0.0 && !calling.contains(&caller);
            if !has_news || alert.is_hearsay() {
                continue;
            }
            let origin = (settings.share_radius > 0.0).then(|| scene.position_of(caller));
            if origin != Some(None) {
                self.calls.push(Call {
                    caller,
                    resets: Some(alert.resets()),
                    wait: settings.share_delay,
                    memory: alert.memory(),
                    origin: origin.flatten(),
                    listeners: None,
                    is_hit: false,
                });
            }
        }
    }

    /// Has a member that has been hit tell the others where that came from, even if it is fighting someone else.
    pub(crate) fn call_out_hit(&mut self, (caller, alert): Member, attacker: Memory, origin: Vec3) {
        let is_calling = |call: &Call| {
            call.caller == caller
                && call.memory.is_some_and(|memory| memory.target == attacker.target)
        };
        if !self.calls.iter().any(is_calling) {
            self.calls.push(Call {
                caller,
                resets: Some(alert.resets()),
                wait: self.settings.share_delay,
                memory: Some(attacker),
                origin: (self.settings.share_radius > 0.0).then_some(origin),
                listeners: None,
                is_hit: true,
            });
        }
    }

    /// Moves the calls and the search with their level. `by` is in the scene's units, so the blackboard, which has metres, is left out.
    pub fn shift(&mut self, by: Vec3) {
        for call in &mut self.calls {
            call.memory.iter_mut().for_each(|memory| memory.position += by);
            call.origin.iter_mut().for_each(|origin| *origin += by);
        }
        self.search.shift(by);
    }
}

/// Gives each member the newest of the calls that reach it.
fn deliver(
    mut calls: Vec<Call>,
    radius: f32,
    members: &[Member],
    scene: &impl SquadScene,
) -> Vec<Alarm> {
    /// In a crowd, one of the first few calls nearly always reaches a member, which spares a look at all those near.
    const TRIED_FIRST: usize = 8;
    // In a fight someone has always just heard a shot, which must not drown out word of who is shooting.
    let age = |memory: Memory| memory.age + if memory.target.is_none() { FRESH_TIME } else { 0.0 };
    let rank = |call: &Call| call.memory.map_or(f64::INFINITY, age);
    calls.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    let mut placed = Vec::new();
    let mut everywhere = Vec::new();
    let mut grid = PointGrid::default();
    for (call, index) in calls.iter().zip(0..) {
        match call.origin.filter(|origin| radius > 0.0 && origin.is_finite()) {
            Some(origin) => placed.push((origin, index)),
            None => everywhere.push(index),
        }
    }
    grid.rebuild(&placed, radius.max(1e-3));
    let alarm = |&(listener, _): &Member| {
        let place = (!placed.is_empty()).then(|| scene.position_of(listener)).flatten();
        let reaches = |&index: &u32| calls[index as usize].reaches(listener, place, radius);
        let newest = (0..calls.len().min(TRIED_FIRST) as u32).find(reaches).or_else(|| {
            let mut newest = everywhere.iter().copied().find(reaches);
            let offer = |index: u32| {
                if newest.is_none_or(|newest| index < newest) && reaches(&index) {
                    newest = Some(index);
                }
            };
            if let Some(place) = place {
                grid.for_each_within(place, radius * 1.001, offer);
            }
            newest
        });
        Some(Alarm { listener, memory: calls[newest? as usize].memory })
    };
    members.iter().filter_map(alarm).collect()
}
