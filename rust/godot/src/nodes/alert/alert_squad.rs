use crate::bridge::SquadNode;
use crate::class::id_of;
use crate::class::rules::{Any, Within};
use crate::class::{NodeList, Shared, properties};
use crate::nodes::node_class;
use crate::scene::{Geometry, ThreeD, TwoD};
use godot::prelude::*;

/// Lets guards share an alarm, surround a target and split up to search.
///
/// List the characters in `members`. Each needs an `AlertSystem` as a child, and a `FlankTactic` to flank.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct AlertSquad {
    state: Shared<SquadNode>,
    base: Base<Node>,
}

#[godot_api]
impl AlertSquad {
    /// A member's call has gone out, after `share_delay`. It comes once until `all_clear`.
    #[signal]
    fn alarm_raised(member: Gd<Node>);

    /// After an alarm: no member is `ALERT`, and no `ProwlGuard` chases or searches any more.
    #[signal]
    fn all_clear();

    /// Gives each member's flank tactic the target, a side and a strength, so that they arrive spread
    /// round it without crossing paths.
    #[func]
    fn assign_flanks(&self, target: Option<Gd<Node>>) {
        let is_assigned = target.map(|target| id_of(&target)).is_some_and(|target| {
            self.state.assign_flanks::<ThreeD>(target) || self.state.assign_flanks::<TwoD>(target)
        });
        self.state.warnings.check("assign_flanks", is_assigned, "a 2D or 3D target in the tree");
    }

    /// A place for `member` to look: reachable, out of the squad's sight, near enough for the target
    /// to have got there, and neither looked at nor given to another. `INF` if none is left.
    #[func]
    fn get_search_point(&self, member: Option<Gd<Node3D>>) -> Vector3 {
        ThreeD::or_nowhere(member.and_then(|member| self.state.search_point::<ThreeD>(&member)))
    }

    /// `get_search_point` for a 2D squad.
    #[func]
    fn get_search_point_2d(&self, member: Option<Gd<Node2D>>) -> Vector2 {
        TwoD::or_nowhere(member.and_then(|member| self.state.search_point::<TwoD>(&member)))
    }
}

properties! { AlertSquad;
    "" {
        /// The characters.
        members: NodeList<Node> = Any;
        /// An alarm reaches the members within this distance of whoever raised it. 0 is any distance.
        share_radius: f64 = Within::positive(100.0, "");
        /// How long an alarm takes to reach them.
        share_delay: f64 = Within::positive(5.0, "s");
        /// Above 0, at most this many `ProwlGuard`s attack one target. The others hold in a ring or in cover.
        max_attackers: i64 = Within::positive(8.0, "");
    }
}
node_class!(AlertSquad<SquadNode>: Node, NodeNotification);
