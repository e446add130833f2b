//! The bodies and traces that guards can find.

use crate::base::{NodeId, OrderedMap};
use smallvec::SmallVec;

#[derive(Default)]
pub struct Evidence {
    /// Each piece, with the nodes that make it evidence. A downed guard may be marked as evidence too.
    reasons: OrderedMap<NodeId, SmallVec<[NodeId; 2]>>,
}

impl Evidence {
    pub fn contains(&self, node: NodeId) -> bool {
        self.reasons.contains_key(&node)
    }

    /// The pieces, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = NodeId> {
        self.reasons.keys().copied()
    }

    pub fn add(&mut self, node: NodeId, reason: NodeId) {
        let reasons = self.reasons.entry(node).or_default();
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }

    /// Takes away one reason, and returns whether the node has thereby stopped being evidence.
    pub fn remove(&mut self, node: NodeId, reason: NodeId) -> bool {
        let Some(reasons) = self.reasons.get_mut(&node) else { return false };
        reasons.retain(|other| *other != reason);
        let was_last = reasons.is_empty();
        if was_last {
            self.reasons.shift_remove(&node);
        }
        was_last
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_is_evidence_until_its_last_reason_has_gone() {
        let [body, guard, mark] = [1, 2, 3].map(NodeId);
        let mut evidence = Evidence::default();
        for reason in [guard, mark, guard] {
            evidence.add(body, reason);
        }
        assert!(!evidence.remove(body, guard) && evidence.contains(body));
        assert!(evidence.remove(body, mark) && !evidence.contains(body));
        assert!(!evidence.remove(body, mark));
    }
}
