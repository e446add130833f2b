//! The bodies and traces that guards can find.

use super::appearance::appearance_of;
use super::root::World;
use prowl_core::base::NodeId;

impl World {
    /// True for a guard that is down, and for a node whose `PerceptionTarget` says so.
    pub fn is_evidence(&self, node: NodeId) -> bool {
        self.evidence.borrow().contains(&node)
    }

    /// Call it when either reason for a node to be evidence may have changed. No guard or squad may be borrowed.
    pub fn review_evidence(&self, node: NodeId) {
        let is_marked = appearance_of(node)
            .is_some_and(|own| own.is_in_tree() && own.get().settings.is_evidence);
        if is_marked || self.is_down(node) {
            self.evidence.borrow_mut().insert(node);
        } else if self.evidence.borrow_mut().shift_remove(&node) {
            // If it becomes evidence again, that is news.
            self.squads
                .rows_mut()
                .values_mut()
                .for_each(|row| _ = row.state.squad.watch.evidence.shift_remove(&node));
            self.guards
                .rows_mut()
                .values_mut()
                .for_each(|row| _ = row.state.watch.evidence.shift_remove(&node));
        }
    }
}
