//! What is wrong with a guard's set-up.

use super::guard::GuardNode;
use crate::scene::{ThreeD, TwoD};
use crate::world::{WorldDimension, world};
use prowl_core::base::NodeId;

impl GuardNode {
    /// What is wrong with the guard's set-up, each with how to mend it.
    pub fn faults(&self) -> Vec<String> {
        match self.character {
            _ if !self.settings.enabled => Vec::new(),
            Some((character, true)) => self.faults_in::<ThreeD>(character),
            Some((character, false)) => self.faults_in::<TwoD>(character),
            None => vec![
                "Its parent is not a 2D or 3D node. Make it a child of the character.".to_owned(),
            ],
        }
    }

    fn faults_in<D: WorldDimension>(&self, character: NodeId) -> Vec<String> {
        let twin = if D::IS_3D { "" } else { "2D" };
        let senses = self.alert().is_none().then(|| "There is no AlertSystem beside it, so it notices nothing. Add one to the character.".to_owned());
        let legs = D::world().agents.newest_child_of(character).is_none().then(|| {
            let side_on = if D::IS_3D { "" } else { " or PlatformerAgent2D" };
            format!("There is no PursuitAgent{twin}{side_on} beside it, so it cannot move or turn. Add one to the character.")
        });
        let route = self.settings.route.and_then(|route| world().routes.find(route));
        let is_stranger = |&node: &NodeId| D::world().waypoints.key_of(node).is_none();
        let strangers = route
            .filter(|route| route.with_waypoints(|all| all.iter().any(is_stranger)))
            .map(|_| {
                format!(
                    "Its route has waypoints of the other dimension. Use ProwlWaypoint{twin} nodes."
                )
            });
        let twice = (world().guards.children_of(character).len() > 1)
            .then(|| "Its character has another ProwlGuard. Remove one.".to_owned());
        [senses, legs, strangers, twice].into_iter().flatten().collect()
    }
}
