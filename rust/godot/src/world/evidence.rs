//! Keeps the list of evidence in step with the nodes that make it.

use super::root::World;
use prowl_core::base::NodeId;

impl World {
    /// True for a guard that is down, and for a node whose `PerceptionTarget` says so.
    pub fn is_evidence(&self, node: NodeId) -> bool {
        self.evidence.borrow().contains(node)
    }

    /// Notes whether `reason`, a `ProwlGuard` or a `PerceptionTarget`, makes `node` evidence. That lasts
    /// while they are out of the tree, so that a body which is carried off is not found again.
    /// No guard or squad may be borrowed.
    pub fn set_evidence(&self, node: NodeId, reason: NodeId, is_evidence: bool) {
        let evidence = &mut *self.evidence.borrow_mut();
        if is_evidence {
            evidence.add(node, reason);
        } else if evidence.remove(node, reason) {
            self.forget_finds_of(node);
        }
    }

    /// A node that becomes evidence once more is found once more.
    fn forget_finds_of(&self, node: NodeId) {
        for row in self.squads.rows_mut().values_mut() {
            row.state.squad.blackboard.evidence.shift_remove(&node);
        }
        for row in self.guards.rows_mut().values_mut() {
            row.state.blackboard.evidence.shift_remove(&node);
        }
    }
}
