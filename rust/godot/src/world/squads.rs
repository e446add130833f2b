//! Steps each squad with its members' alerts, and delivers its alarms.

use super::alerts::AlertNode;
use super::root::{World, world};
use crate::class::{RowKey, Rows, WatchedList, node_from};
use crate::ffi::cached_name;
use crate::scene::{Geometry, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::behaviour::{Alarm, Member, Squad, SquadEvents, SquadScene, SquadSettings};
use prowl_core::glam::Vec3;

pub struct SquadProperties {
    pub members: WatchedList<Node>,
    pub share_radius: f64,
    pub share_delay: f64,
    pub max_attackers: i64,
}

impl Default for SquadProperties {
    fn default() -> Self {
        let SquadSettings { share_radius, share_delay } = SquadSettings::default();
        Self { members: WatchedList::default(), share_radius, share_delay, max_attackers: 0 }
    }
}

#[derive(Default)]
pub struct SquadNode {
    pub settings: SquadProperties,
    pub squad: Squad,
}

/// A squad's characters that have an alert system, and are neither disabled nor down.
pub struct Roster<'a>(Vec<(NodeId, &'a AlertNode)>);

impl<'a> Roster<'a> {
    pub fn of(settings: &SquadProperties, alerts: &'a Rows<AlertNode>) -> Self {
        let with_alert = |&member: &NodeId| {
            let row = &alerts[alert_on(member)?];
            let is_at_work =
                (row.is_running || !row.node.is_disabled()) && !world().is_down(member);
            is_at_work.then_some((member, &row.state))
        };
        Self(settings.members.ids().iter().filter_map(with_alert).collect())
    }

    pub fn members(&self) -> Vec<Member<'a>> {
        self.0.iter().map(|&(member, state)| (member, &state.alert)).collect()
    }
}

impl SquadScene for Roster<'_> {
    fn position_of(&self, member: NodeId) -> Option<Vec3> {
        let in_3d = node_from(member).map(|node| ThreeD::position(&node));
        in_3d.or_else(|| node_from(member).map(|node| TwoD::position(&node)))
    }

    fn is_watched(&self, point: Vec3) -> bool {
        self.0.iter().any(|(_, alert)| alert.can_see(point))
    }
}

/// The alert system that is a child of a character.
pub fn alert_on(member: NodeId) -> Option<RowKey> {
    world().alerts.children_of(member).first().copied()
}

impl World {
    pub(super) fn step_squads(&self, delta: f64) {
        let mut events = Vec::new();
        for row in self.squads.rows_mut().values_mut().filter(|row| row.is_running) {
            let (SquadNode { settings, squad }, alerts) = (&mut row.state, self.alerts.rows());
            settings.members.drop_freed();
            let roster = Roster::of(settings, &alerts);
            let settings = SquadSettings {
                share_radius: settings.share_radius,
                share_delay: settings.share_delay,
            };
            events
                .push((row.node.clone(), squad.step(settings, &roster.members(), &roster, delta)));
        }
        for (squad, SquadEvents { alarms, raised_by, is_all_clear }) in events {
            for Alarm { listener, memory } in alarms {
                let node = alert_on(listener).and_then(|key| self.alerts.node(key));
                node.inspect(|node| node.change(|alert| alert.be_told(memory)));
            }
            if let Some(member) = raised_by.and_then(node_from::<Node>) {
                squad.emit(cached_name!(c"alarm_raised"), vslice![member]);
            }
            if is_all_clear {
                squad.emit(cached_name!(c"all_clear"), &[]);
            }
        }
    }
}
