//! What is wrong with a guard's set-up.

use super::guard::GuardNode;
use super::route::{RouteNode, WaypointNode};
use crate::bridge::agents::AgentNode;
use crate::bridge::sight::DetectorNode;
use crate::bridge::simulation::simulation;
use crate::class::{Instance, Shared, node_from};
use crate::scene::{Dimension, EngineScene, ThreeD, TwoD};
use godot::classes::Node;
use prowl_core::agent::movement::Scene;
use prowl_core::base::NodeId;

/// The cosine of the angle from a character's front, beyond which an eye looks backwards. A turned head stays within it.
const BACKWARD_COSINE: f32 = -0.9;

impl Instance<GuardNode> {
    /// The guard's route, if that is in the tree.
    pub(super) fn route_node(&self) -> Option<Shared<RouteNode>> {
        RouteNode::all().find(self.get().guard.borrow().route()?)
    }

    /// What is wrong with the guard's set-up, each with how to mend it.
    pub fn faults(&self) -> Vec<String> {
        match self.character() {
            _ if !self.get().settings.enabled => Vec::new(),
            Some(character) if self.get().is_3d => self.faults_in::<ThreeD>(character),
            Some(character) => self.faults_in::<TwoD>(character),
            None => vec![
                "Its parent is not a 2D or 3D node. Make it a child of the character.".to_owned(),
            ],
        }
    }

    fn faults_in<D: Dimension>(&self, character: NodeId) -> Vec<String> {
        let suffix = if D::IS_3D { "" } else { "2D" };
        let mut faults = Vec::new();
        if simulation().alert_on(character).is_none() {
            faults.push("There is no AlertSystem beside it, so it notices nothing. Add one to the character.".to_owned());
        }
        if !AgentNode::<D>::has_agent(character) {
            let side_on = if D::IS_3D { "" } else { " or PlatformerAgent2D" };
            faults.push(format!("There is no PursuitAgent{suffix}{side_on} beside it, so it cannot move or turn. Add one to the character."));
        }
        faults.extend(self.faults_of_eyes::<D>(character));
        let is_stranger = |&node: &NodeId| WaypointNode::<D>::all().key_of(node).is_none();
        if self
            .route_node()
            .is_some_and(|route| route.with_waypoints(|all| all.iter().any(is_stranger)))
        {
            faults.push(format!(
                "Its route has waypoints of the other dimension. Use ProwlWaypoint{suffix} nodes."
            ));
        }
        let leader = self
            .get()
            .guard
            .borrow()
            .leader
            .node()
            .filter(|&leader| node_from::<Node>(leader).is_some());
        if leader.is_some_and(|leader| !self.shares_dimension_with(leader)) {
            faults.push(format!(
                "Its leader is not a Node{}, so it cannot be followed. Set leader to a character.",
                D::SUFFIX
            ));
        } else if leader
            .is_some_and(|leader| EngineScene::<D>::default().body_of(leader) == character)
        {
            faults.push("Its leader is its own character. Set leader to another.".to_owned());
        }
        if simulation().guards.children_of(character).len() > 1 {
            faults.push("Its character has another ProwlGuard. Remove one.".to_owned());
        }
        faults
    }

    /// A guard may have an eye for its back or one for close range, so only what holds for all of them is a fault.
    fn faults_of_eyes<D: Dimension>(&self, character: NodeId) -> Vec<String> {
        let listed = simulation().alert_on(character).map(|alert| alert.detectors.clone());
        let eyes = listed.into_iter().flatten().filter_map(|id| DetectorNode::<D>::all().find(id));
        let eyes = Vec::from_iter(eyes);
        let mut faults = Vec::new();
        let ranges = eyes.iter().map(|eye| {
            let settings = &eye.get().settings;
            settings.detection_range.max(settings.lose_range)
        });
        let attack_range = self.get().settings.attack_range;
        if let Some(range) = ranges.reduce(f64::max).filter(|&range| range < attack_range) {
            faults.push(format!("Its attack_range ({attack_range}) is beyond what it can see ({range}). Raise its detector's detection_range."));
        }
        // Only a 3D agent can be told that its front is elsewhere.
        let agent = AgentNode::<D>::all().newest_child_of(character).filter(|_| D::IS_3D);
        let front = agent.map(|agent| agent.with_agent(|agent, _| agent.facing()));
        let alignments =
            eyes.iter().filter_map(|eye| Some(eye.get().gaze()?.eye.forward.dot(front?)));
        if alignments.reduce(f32::max).is_some_and(|best| best < BACKWARD_COSINE) {
            faults.push("Its FovDetector looks backwards. Turn that so that its -Z is the character's front, or change the agent's use_model_front.".to_owned());
        }
        faults
    }
}
