//! Steps each squad with its members' alerts, and delivers its alarms.

use super::alerts::announce_alert;
use super::simulation::simulation;
use super::slot::Slot;
use crate::bridge::sight::DetectorNode;
use crate::class::{WatchedList, node_from, table};
use crate::ffi::cached_name;
use crate::scene::{Geometry, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::behaviour::{Squad, SquadEvents, SquadSettings};
use prowl_core::glam::Vec3;
use prowl_core::simulation::SquadHost;

pub struct SquadProperties {
    pub members: WatchedList<Node>,
    pub share_radius: f64,
    pub share_delay: f64,
    pub max_attackers: i64,
}

impl Default for SquadProperties {
    fn default() -> Self {
        let SquadSettings { share_radius, share_delay, .. } = SquadSettings::default();
        Self { members: WatchedList::default(), share_radius, share_delay, max_attackers: 0 }
    }
}

pub struct SquadNode {
    pub settings: SquadProperties,
    pub squad: Slot<Squad>,
}

table!(SquadNode);

impl Default for SquadNode {
    fn default() -> Self {
        let squad = Slot::new(|simulation| &mut simulation.squads, Squad::default());
        Self { settings: SquadProperties::default(), squad }
    }
}

impl SquadNode {
    /// Gives core the properties. Scripts edit `members` in place, so this is done before each use.
    pub fn update_core(&self) {
        let mut squad = self.squad.borrow();
        squad.members.clone_from(&self.settings.members.ids());
        squad.settings = SquadSettings {
            share_radius: self.settings.share_radius,
            share_delay: self.settings.share_delay,
            max_attackers: self.settings.max_attackers as usize,
        };
    }
}

/// Tells squads where their members are and what those see, in either dimension.
pub struct SquadSenses;

impl SquadHost for SquadSenses {
    fn position_of(&self, member: NodeId) -> Option<Vec3> {
        let in_3d = node_from(member).map(|node| ThreeD::position(&node));
        in_3d.or_else(|| node_from(member).map(|node| TwoD::position(&node)))
    }

    fn sees(&self, detector: NodeId, point: Vec3) -> bool {
        DetectorNode::<ThreeD>::all().find(detector).is_some_and(|eye| eye.sees_point(None, point))
            || DetectorNode::<TwoD>::all()
                .find(detector)
                .is_some_and(|eye| eye.sees_point(None, point))
    }
}

pub(super) fn step_squads(delta: f64) {
    for row in SquadNode::all().rows_mut().values_mut() {
        if row.is_running {
            row.state.settings.members.drop_freed();
        }
        row.state.update_core();
    }
    let stepped = simulation().step_squads(&SquadSenses, delta);
    let with_node = |(squad, events)| Some((SquadNode::all().find(squad)?, events));
    for (squad, events) in Vec::from_iter(stepped.into_iter().filter_map(with_node)) {
        let SquadEvents { alarms, raised_by, is_all_clear } = events;
        for alarm in alarms {
            let alert = simulation().alert_node_on(alarm.listener);
            announce_alert(alert);
        }
        if let Some(member) = raised_by.and_then(node_from::<Node>) {
            squad.emit(cached_name!(c"alarm_raised"), vslice![member]);
        }
        if is_all_clear {
            squad.emit(cached_name!(c"all_clear"), &[]);
        }
    }
}
