//! Passes alarms between a squad's members, and spreads them round a target.

use super::alert_system::AlertSystem;
use super::search::Search;
use super::state::Alert;
use crate::class::{Behaviour, Instance, Lifecycle, Shared, describe};
use crate::engine::ticker::{Enrolment, Phase, Ticked, tree_revision};
use crate::engine::{
    Dimension, Geometry, ThreeD, TwoD, WatchedList, id_of, instance_id, node_from,
};
use crate::save::{Paths, Persists};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::alert::{AlertState, Memory};
use prowl_core::glam::{Vec3, Vec3Swizzles};
use prowl_core::save::{self, Number, Saved};
use prowl_core::stealth::squad::spread_flanks;
use std::rc::Rc;

pub struct Settings {
    pub members: WatchedList<Node>,
    pub share_radius: f64,
    pub share_delay: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { members: WatchedList::default(), share_radius: 0.0, share_delay: 0.5 }
    }
}

/// An alarm on its way.
struct Call {
    caller: NodeId,
    wait: f64,
    memory: Option<Memory>,
    listeners: Vec<NodeId>,
}

pub type Member = (NodeId, Shared<Alert>);

#[derive(Default)]
pub struct Squad {
    pub settings: Settings,
    pub search: Search,
    calls: Vec<Call>,
    alerted: Vec<NodeId>,
    /// Holds while the list and the tree are as they were.
    found: (Vec<NodeId>, u64, Vec<Member>),
    enrolment: Option<Enrolment>,
}

fn child_of<T: Inherits<Node>>(member: NodeId) -> Option<Gd<T>> {
    node_from::<Node>(member)
        .filter(|node| node.is_inside_tree())?
        .get_children()
        .iter_shared()
        .find_map(|child| child.try_cast().ok())
}

pub fn position_of(node: NodeId) -> Option<Vec3> {
    node_from(node)
        .map(|node| ThreeD::position(&node))
        .or_else(|| node_from(node).map(|node| TwoD::position(&node)))
}

impl Behaviour for Squad {
    type Node = Node;

    fn on_lifecycle(this: &Shared<Self>, _event: Lifecycle) {
        Enrolment::keep(&mut this.get_mut().enrolment, this.is_running(), Phase::Squads, this);
    }

    fn on_settings_changed(_this: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let listed = this.get().settings.members.ids().clone();
        let lacking = listed.into_iter().filter(|&id| child_of::<AlertSystem>(id).is_none());
        lacking
            .map(|id| {
                format!(
                    "The member {} has no AlertSystem child. List the character itself.",
                    describe(instance_id(id))
                )
            })
            .collect()
    }
}

impl Instance<Squad> {
    pub fn members(&self) -> Vec<Member> {
        let Squad { settings, found, .. } = &mut *self.get_mut();
        let listed = settings.members.ids();
        if (&found.0, found.1) != (&listed, tree_revision()) {
            let members = listed
                .iter()
                .filter_map(|&id| Some((id, child_of::<AlertSystem>(id)?.bind().state.clone())));
            *found = (listed.clone(), tree_revision(), members.collect());
        }
        found.2.clone()
    }

    pub fn assign_flanks<D: Dimension>(&self, target: &Gd<Node>) -> Option<()> {
        let goal = D::position(&node_from(id_of(target)).filter(|_| target.is_inside_tree())?);
        let class = if D::IS_3D { "FlankTactic" } else { "FlankTactic2D" };
        let tactic_on = |&member: &NodeId| {
            let node = node_from::<Node>(member).filter(|node| node.is_inside_tree())?;
            let tactic = node.get_children().iter_shared().find(|child| child.is_class(class))?;
            Some((
                ((position_of(member)? - goal).xz(), tactic.get("stop_distance").try_to().ok()?),
                tactic,
            ))
        };
        let (flankers, tactics): (Vec<_>, Vec<_>) =
            self.get().settings.members.ids().iter().filter_map(tactic_on).unzip();
        for (mut tactic, lean) in tactics.into_iter().zip(spread_flanks(&flankers)) {
            tactic.set("flank_side", &(lean.signum() as i64).to_variant());
            tactic.set("flank_strength", &lean.abs().to_variant());
            tactic.set("target", &target.to_variant());
        }
        Some(())
    }

    /// Only what a member has sensed for itself is passed on, so that alarms cannot feed each other.
    fn raise_calls(&self, members: &[Member]) {
        let Squad { settings, calls, alerted, .. } = &mut *self.get_mut();
        let was_alerted = std::mem::take(alerted);
        for (member, alert) in members
            .iter()
            .map(|(id, alert)| (*id, alert.get()))
            .filter(|(_, alert)| alert.suspicion.state() == AlertState::Alert)
        {
            alerted.push(member);
            let has_news = !was_alerted.contains(&member)
                || alert.suspicion.since_stimulus == 0.0
                    && calls.iter().all(|call| call.caller != member);
            if has_news && !alert.is_hearsay {
                let distance_to = |other| Some(position_of(member)?.distance(position_of(other)?));
                let is_near = |other| {
                    settings.share_radius <= 0.0
                        || distance_to(other)
                            .is_some_and(|distance| f64::from(distance) <= settings.share_radius)
                };
                let listeners = members
                    .iter()
                    .map(|&(id, _)| id)
                    .filter(|&other| other != member && is_near(other))
                    .collect();
                calls.push(Call {
                    caller: member,
                    wait: settings.share_delay,
                    memory: alert.memory,
                    listeners,
                });
            }
        }
    }
}

impl Ticked for Instance<Squad> {
    fn tick(self: Rc<Self>, delta: f64) {
        let members = self.members();
        for call in &mut self.get_mut().calls {
            call.wait -= delta;
            call.memory.iter_mut().for_each(|memory| memory.age += delta);
        }
        self.raise_calls(&members);
        self.cross_off_seen_places(&members);
        let due: Vec<_> = self.get_mut().calls.extract_if(.., |call| call.wait <= 1e-6).collect();
        for call in due {
            members
                .iter()
                .filter(|(id, _)| call.listeners.contains(id))
                .for_each(|(_, alert)| alert.be_told(call.memory));
        }
    }
}

impl Persists for Instance<Squad> {
    fn save(&self, paths: &Paths) -> Saved {
        let squad = self.get();
        let all = |nodes: &[NodeId]| nodes.iter().filter_map(|&id| paths.of(id)).collect();
        let call = |call: &Call| {
            Some(save::Call {
                caller: paths.of(call.caller)?,
                wait: Number(call.wait),
                memory: call.memory.map(|memory| paths.save_memory(memory)),
                listeners: all(&call.listeners),
            })
        };
        let squad = save::Squad {
            calls: squad.calls.iter().filter_map(call).collect(),
            alerted: all(&squad.alerted),
            ..squad.search.save(paths)
        };
        Saved { squad: Some(squad), ..Saved::default() }
    }

    fn load(&self, saved: &Saved, paths: &Paths) -> Option<()> {
        let (saved, squad) = (saved.squad.as_ref()?, &mut *self.get_mut());
        let all = |nodes: &[String]| nodes.iter().filter_map(|path| paths.node(path)).collect();
        let call = |call: &save::Call| {
            Some(Call {
                caller: paths.node(&call.caller)?,
                wait: call.wait.0,
                memory: call.memory.as_ref().map(|memory| paths.load_memory(memory)),
                listeners: all(&call.listeners),
            })
        };
        (squad.calls, squad.alerted, squad.search) = (
            saved.calls.iter().filter_map(call).collect(),
            all(&saved.alerted),
            Search::load(saved, paths),
        );
        Some(())
    }
}
