//! Bounding overwatch: a squad that advances under fire splits into two teams, which take turns to move.

use crate::base::{NodeId, tuning};

tuning! {
    /// How a squad advances.
    BOUNDING: BoundingTuning {
        /// Seconds after the last hit for which a squad counts as under fire.
        fire_memory: f32 = 30.0,
        /// Seconds for which one team may leave its cover, before it is the other's turn.
        turn_time: f32 = 2.0,
        /// The guard that joins an advance after this many others goes round the side.
        guards_before_flanker: usize = 2,
    }
}

/// What a squad, or a lone guard, knows of being shot at.
#[derive(Clone, Debug, Default)]
pub(crate) struct IncomingFire {
    /// Seconds since the last hit.
    pub since_hit: f32,
    /// Seconds into the cycle of both teams' turns.
    pub phase: f32,
    /// The guards that have set out, in that order.
    pub guards: Vec<NodeId>,
}

impl IncomingFire {
    /// Returns whether the squad is still under fire.
    pub fn pass_time(&mut self, delta: f32) -> bool {
        self.since_hit += delta;
        self.phase = (self.phase + delta) % (2.0 * BOUNDING.turn_time);
        self.since_hit < BOUNDING.fire_memory
    }

    /// Adds a guard to the advance, and returns whether it is the one to go round the side.
    pub fn join(&mut self, guard: NodeId) -> bool {
        if !self.guards.contains(&guard) {
            self.guards.push(guard);
        }
        self.guards.get(BOUNDING.guards_before_flanker) == Some(&guard)
    }

    /// Whether it is a guard's turn to leave its cover. A guard that is alone waits for nobody.
    pub fn may_move(&self, guard: NodeId) -> bool {
        let team = (self.phase / BOUNDING.turn_time) as usize;
        let index = self.guards.iter().position(|&other| other == guard);
        self.guards.len() < 2 || index.is_none_or(|index| index % 2 == team)
    }
}
