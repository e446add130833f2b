//! The guards' part in a tick. The game's handlers and its `_update_mode` run between the two halves
//! of each guard's turn, and may do anything.

use super::guard::GuardNode;
use super::host::EngineGuardHost;
use crate::bridge::alerts::announce_alert;
use crate::bridge::fixtures::DoorNode;
use crate::bridge::hiding::HidingSpotNode;
use crate::bridge::simulation::simulation;
use crate::class::{Instance, id_of, node_from};
use crate::ffi::cached_name;
use crate::scene::drawing::guard::sketch_guard;
use crate::scene::{Dimension, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::behaviour::guard::GuardEvent;
use prowl_core::perception::Memory;
use prowl_core::simulation::Guard;

pub fn step_guards(delta: f64) {
    if delta <= 0.0 {
        return;
    }
    simulation().step_dangers(&EngineGuardHost::<ThreeD>::default(), delta as f32);
    simulation().step_dangers(&EngineGuardHost::<TwoD>::default(), delta as f32);
    if GuardNode::all().rows().is_empty() {
        return;
    }
    simulation().begin_guard_tick(delta as f32);
    let events = &mut Vec::new();
    for key in GuardNode::all().running_keys() {
        let Some(guard) = GuardNode::all().node(key) else { continue };
        let is_3d = guard.get().is_3d;
        if !guard.is_at_work() {
            guard.stand_down();
        } else if is_3d {
            guard.take_turn::<ThreeD>(events, delta);
        } else {
            guard.take_turn::<TwoD>(events, delta);
        }
    }
    simulation().finish_guard_tick(&EngineGuardHost::<ThreeD>::default());
    simulation().finish_guard_tick(&EngineGuardHost::<TwoD>::default());
}

impl Instance<GuardNode> {
    fn is_at_work(&self) -> bool {
        let is_parent_stopped =
            || self.as_node().get_parent().is_some_and(|parent| !parent.is_physics_processing());
        let settings = &self.get().settings;
        self.is_running()
            && settings.enabled
            && !(settings.pauses_with_parent && is_parent_stopped())
    }

    fn take_turn<D: Dimension>(&self, events: &mut Vec<GuardEvent>, delta: f64) {
        let Some(key) = self.get().guard.key() else { return };
        let needs_briefing = simulation().guards[key].needs_briefing();
        if needs_briefing && let Some(fault) = self.faults().into_iter().next() {
            self.warnings.once("its set-up", "fault", || format!("is incomplete. {fault}"));
        }
        let host = &EngineGuardHost::<D>::default();
        let Some(turn) = simulation().perceive(key, host, events, delta as f32) else { return };
        let update_hook = cached_name!(c"_update_mode");
        if turn.is_briefed {
            self.get_mut().has_update_hook = self.has_hook(update_hook);
        }
        self.tell_game::<D>(events);

        let mode = self.mode();
        let has_hook = self.get().has_update_hook;
        let is_replaced =
            has_hook && self.call_hook(update_hook, vslice![mode as i64, delta]).booleanize();
        if !self.is_running() || !self.get().settings.enabled || has_hook && self.mode() != mode {
            return;
        }
        let has_acted = simulation().act(&turn, is_replaced, host, events);
        if has_acted && self.is_shown(self.get().settings.show_debug) {
            let simulation = simulation();
            let sketch =
                sketch_guard(&simulation.guards[key], simulation.search_of(key), turn.feet());
            self.get_mut().overlay.show_in_metres::<D>(self.as_node(), sketch);
        } else {
            self.get_mut().overlay.hide();
        }
        self.tell_game::<D>(events);
    }

    /// Emits the signals for one half of a turn.
    fn tell_game<D: Dimension>(&self, events: &mut Vec<GuardEvent>) {
        if self.get().guard.borrow().has_news() {
            // A script may take the new mode over, so the body is stopped first.
            if self.get().has_update_hook && !self.get().guard.borrow().is_still_fighting() {
                self.with_parts(Guard::let_go);
            }
            self.announce();
        }
        for event in events.drain(..) {
            self.announce_event::<D>(event);
        }
    }

    fn announce_event<D: Dimension>(&self, event: GuardEvent) {
        match event {
            GuardEvent::WaypointReached(index) => {
                let waypoint = self.route_node().and_then(|route| route.waypoint_at(index));
                if let Some(waypoint) = waypoint.and_then(node_from::<Node>) {
                    self.emit(cached_name!(c"waypoint_reached"), vslice![waypoint]);
                }
            }
            GuardEvent::EvidenceFound(node) => {
                if let Some(node) = node_from::<Node>(node) {
                    self.emit(cached_name!(c"evidence_found"), vslice![node]);
                }
            }
            GuardEvent::EvidenceReached(node) => {
                if let Some(door) = DoorNode::<D>::all().find(node) {
                    door.shut_when_clear();
                }
                if let Some(node) = node_from::<Node>(node) {
                    self.emit(cached_name!(c"evidence_reached"), vslice![node]);
                }
            }
            GuardEvent::Remarked(remark) => {
                self.emit(cached_name!(c"remarked"), vslice![remark as i64])
            }
            GuardEvent::Checked(spot) => self.check_hiding_spot::<D>(spot),
            GuardEvent::CalmedDown
            | GuardEvent::SawFall(_)
            | GuardEvent::Bumped(_)
            | GuardEvent::Told(..) => {
                let host = &EngineGuardHost::<D>::default();
                let character = self.character();
                announce_alert(
                    character.and_then(|own| simulation().apply_to_alert(own, event, host)),
                );
            }
        }
    }

    fn check_hiding_spot<D: Dimension>(&self, spot: NodeId) {
        let Some(spot) = HidingSpotNode::<D>::all().find(spot) else { return };
        let character = self.character();
        let occupant = spot.open().filter(|node| node.upcast_ref::<Node>().is_inside_tree());
        let found = occupant.map(|node| (id_of(&node), D::position(&node)));
        self.emit(cached_name!(c"hiding_spot_checked"), vslice![spot.node]);
        if let Some((target, place)) = found {
            let memory = Memory::at(place, Some(target));
            announce_alert(character.and_then(|own| simulation().discover(own, memory)));
            spot.announce_discovery(target, self.id());
        }
    }
}
