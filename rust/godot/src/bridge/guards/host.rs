//! Answers the questions that core's guards have for the engine. The simulation is borrowed meanwhile.

use super::route::RouteNode;
use crate::bridge::fixtures::DoorNode;
use crate::bridge::hearing::ListenerNode;
use crate::bridge::hiding::HidingSpotNode;
use crate::bridge::sight::{AppearanceNode, DetectorNode, team_among, team_number};
use crate::bridge::space::{Space, SpaceHandle};
use crate::scene::{Dimension, EngineScene, node_in_tree};
use prowl_core::agent::locomotion::SpaceKey;
use prowl_core::agent::movement::Scene;
use prowl_core::base::{NodeId, View};
use prowl_core::behaviour::FieldOfView;
use prowl_core::behaviour::guard::{HidingSpot, RouteOrder, Waypoint};
use prowl_core::glam::Vec3;
use prowl_core::perception::sight::Eye;
use prowl_core::simulation::{EyeOrders, GuardHost, OpenDoor};

#[derive(Default)]
pub(super) struct EngineGuardHost<D> {
    scene: EngineScene<D>,
}

pub(super) fn give_orders<D: Dimension>(detector: NodeId, orders: &EyeOrders) {
    if let Some(eye) =
        DetectorNode::<D>::all().find(detector).filter(|eye| eye.get().orders != *orders)
    {
        let eye = &mut *eye.get_mut();
        eye.orders = orders.clone();
        eye.follow_orders(detector);
    }
}

impl<D: Dimension> GuardHost for EngineGuardHost<D> {
    fn scene(&self) -> &dyn Scene {
        &self.scene
    }

    fn view(&self) -> View {
        D::DEFAULT_VIEW
    }

    fn space_of(&self, node: NodeId) -> Option<SpaceKey> {
        Some(Space::<D>::find(D::space_of(&node_in_tree::<D>(node)?))?.key)
    }

    fn random_seed(&self) -> u64 {
        godot::global::randi() as u64
    }

    fn route(&self, route: NodeId) -> (RouteOrder, usize) {
        let Some(route) = RouteNode::all().find(route) else { return Default::default() };
        (route.get().settings.order, route.with_waypoints(<[_]>::len))
    }

    fn waypoint(&self, route: NodeId, index: usize) -> Option<Waypoint> {
        RouteNode::all().find(route)?.read::<D>(index)
    }

    fn hiding_spots(&self, space: SpaceKey) -> Vec<HidingSpot> {
        let rows = HidingSpotNode::<D>::all().rows();
        let here = rows
            .values()
            .filter(|row| row.state.space.as_ref().is_some_and(|own| own.key == space));
        here.map(|row| HidingSpot {
            node: row.node.id(),
            place: D::position_in_metres(&row.node.node),
            check_chance: row.state.settings.check_chance as f32,
        })
        .collect()
    }

    fn open_doors(&self) -> Vec<OpenDoor> {
        let rows = DoorNode::<D>::all().rows();
        let open = rows.values().filter(|row| row.state.is_left_open());
        open.map(|row| OpenDoor { node: row.node.id(), opener: row.state.opener }).collect()
    }

    fn severity_of(&self, evidence: NodeId) -> f32 {
        AppearanceNode::of(evidence)
            .map_or(1.0, |appearance| appearance.get().settings.evidence_severity as f32)
    }

    fn team_members(&self) -> Vec<(NodeId, u32)> {
        let rows = AppearanceNode::all().rows();
        let members = rows
            .values()
            .filter_map(|row| Some((row.state.parent()?, team_number(&row.state.settings.team))));
        members.filter(|&(_, team)| team != 0).collect()
    }

    fn team_of(&self, character: NodeId, detectors: &[NodeId]) -> u32 {
        let team_of_eye = |&eye: &NodeId| {
            Some(team_number(&DetectorNode::<D>::all().find(eye)?.get().settings.team))
        };
        match team_among(&[character]) {
            0 => detectors.iter().find_map(team_of_eye).unwrap_or(0),
            own => own,
        }
    }

    fn give_orders(&self, detector: NodeId, orders: &EyeOrders) {
        give_orders::<D>(detector, orders);
    }

    fn field_of_view(&self, detector: NodeId) -> Option<FieldOfView> {
        let detector = DetectorNode::<D>::all().find(detector)?;
        let detector = detector.get();
        let SpaceHandle { space, key } = detector.handle.as_ref()?;
        let eye = detector.gaze()?.eye;
        let cone = space.sight.borrow()[*key].optics.cone.scaled(D::in_metres(1.0));
        Some(FieldOfView { eye: Eye { position: D::in_metres(eye.position), ..eye }, cone })
    }

    fn range_of(&self, detector: NodeId) -> Option<f32> {
        Some(D::setting_in_metres(
            DetectorNode::<D>::all().find(detector)?.get().settings.detection_range,
        ))
    }

    fn is_listening(&self, detector: NodeId) -> bool {
        ListenerNode::<D>::all()
            .find(detector)
            .is_some_and(|ear| ear.is_running() && ear.get().settings.enabled)
    }

    fn sight_mask(&self, detector: NodeId) -> Option<u32> {
        Some(DetectorNode::<D>::all().find(detector)?.get().gaze()?.mask)
    }

    fn spots(&self, detector: NodeId, node: NodeId) -> Option<Vec3> {
        DetectorNode::<D>::all().find(detector)?.spots(node).map(D::in_metres)
    }

    fn looks_for(&self, detector: NodeId, body: NodeId) -> bool {
        DetectorNode::<D>::all().find(detector).is_some_and(|eye| eye.looks_for(body))
    }

    fn is_line_clear(&self, space: SpaceKey, from: Vec3, to: Vec3, mask: u32) -> bool {
        Space::<D>::with_key(space).is_none_or(|space| space.is_line_clear(from, to, mask))
    }
}
