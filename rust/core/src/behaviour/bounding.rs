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
    /// The flanker has just found no way round, so its next plan is for the front.
    pub has_flank_failed: bool,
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
            && !std::mem::take(&mut self.has_flank_failed)
    }

    /// Whether it is a guard's turn to leave its cover. A guard that is alone waits for nobody.
    pub fn may_move(&self, guard: NodeId) -> bool {
        let team = (self.phase / BOUNDING.turn_time) as usize;
        let index = self.guards.iter().position(|&other| other == guard);
        self.guards.len() < 2 || index.is_none_or(|index| index % 2 == team)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_of_a_squad_holds_while_the_rest_moves_and_one_of_three_or_more_flanks() {
        for size in 1..8 {
            let mut fire = IncomingFire::default();
            let guards = Vec::from_iter((0..size).map(NodeId));
            let flankers = guards.iter().filter(|&&guard| fire.join(guard)).count();
            assert_eq!(flankers, usize::from(size >= 3));
            let mut turns = vec![0; guards.len()];
            for _ in 0..2 {
                let moving = guards.iter().filter(|&&guard| fire.may_move(guard)).count();
                assert!((1..=guards.len().div_ceil(2)).contains(&moving));
                for (turn, &guard) in turns.iter_mut().zip(&guards) {
                    *turn += u32::from(fire.may_move(guard));
                }
                fire.pass_time(BOUNDING.turn_time);
            }
            assert!(!turns.contains(&0));
        }
    }
}
