//! Time slicing for path searches: shares one tick's nodes among a map's agents, longest wait first.

/// The nodes that may be expanded in one tick: about a millisecond's work.
const NODES_PER_TICK: usize = 6000;
/// The nodes that each plan counts for, besides those that it expands.
const PLAN_OVERHEAD: usize = 60;

#[derive(Default)]
pub(in crate::nav) struct SearchBudget {
    plans: usize,
    /// The most ticks that any agent had waited to plan, in the last tick and in this one.
    longest_waits: [u32; 2],
}

impl SearchBudget {
    pub fn begin_tick(&mut self) {
        *self = Self { plans: 0, longest_waits: [self.longest_waits[1], 0] };
    }

    /// Whether an agent may plan, with so many nodes expanded in this tick. The longest waits go first.
    pub fn grants(&mut self, expanded: usize, ticks_waited: u32) -> bool {
        let is_granted = expanded + self.plans * PLAN_OVERHEAD < NODES_PER_TICK
            && ticks_waited >= self.longest_waits[0] / 2;
        if is_granted {
            self.plans += 1;
        } else {
            self.longest_waits[1] = self.longest_waits[1].max(ticks_waited + 1);
        }
        is_granted
    }
}
