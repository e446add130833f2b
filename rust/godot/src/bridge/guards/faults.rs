//! What is wrong with a guard's set-up.

use super::guard::GuardNode;
use super::route::{RouteNode, WaypointNode};
use crate::bridge::agents::AgentNode;
use crate::bridge::simulation::simulation;
use crate::class::{Instance, Shared};
use crate::scene::{Dimension, ThreeD, TwoD};
use prowl_core::base::NodeId;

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
        let is_stranger = |&node: &NodeId| WaypointNode::<D>::all().key_of(node).is_none();
        if self
            .route_node()
            .is_some_and(|route| route.with_waypoints(|all| all.iter().any(is_stranger)))
        {
            faults.push(format!(
                "Its route has waypoints of the other dimension. Use ProwlWaypoint{suffix} nodes."
            ));
        }
        if simulation().guards.children_of(character).len() > 1 {
            faults.push("Its character has another ProwlGuard. Remove one.".to_owned());
        }
        faults
    }
}
