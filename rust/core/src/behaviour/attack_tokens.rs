//! Attack tokens, which limit how many of a squad attack one target at once.
//!
//! A guard keeps its token by asking for it in every tick, so one that is freed or distracted need not
//! give it back. A holder makes way for a guard that is much nearer, and after a while for the guard
//! that has waited longest.

use crate::base::{NodeId, tuning};

tuning! {
    /// How attack tokens change hands.
    TOKENS: TokenTuning {
        /// Seconds for which a token outlasts its holder's last request.
        lease: f32 = 0.5,
        /// Seconds for which a token cannot be taken from its holder. With less, nobody would land a blow.
        min_hold_time: f32 = 2.0,
        /// Metres by which a guard has to be nearer than a holder to take its token.
        overtake_distance: f32 = 3.0,
        /// Seconds after which a holder makes way for a guard that has waited.
        rotation_time: f32 = 8.0,
        /// Seconds for which a guard has to wait before a holder makes way for it.
        min_wait: f32 = 3.0,
        /// Metres out of range that a waiting guard may be for a holder to make way.
        rotation_distance: f32 = 6.0,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TokenRequest {
    pub guard: NodeId,
    pub target: NodeId,
    /// Metres that the guard is from having the target in range.
    pub distance: f32,
    /// Seconds for which the guard has been chasing without attacking.
    pub waited: f32,
}

impl TokenRequest {
    /// Whether the guard has waited long enough, and near enough, to be owed a turn.
    fn is_in_line(&self) -> bool {
        self.waited > TOKENS.min_wait && self.distance < TOKENS.rotation_distance
    }
}

#[derive(Clone, Copy)]
pub(crate) struct AttackToken {
    pub guard: NodeId,
    pub target: NodeId,
    /// The distance in the holder's last request.
    pub distance: f32,
    pub held_for: f32,
    /// Seconds since the holder's last request.
    pub unused_for: f32,
    /// The longest wait of any guard that is next in line for this token.
    pub longest_wait: f32,
}

#[derive(Default)]
pub(crate) struct AttackTokens {
    pub held: Vec<AttackToken>,
}

impl AttackTokens {
    pub fn step(&mut self, delta: f32) {
        self.held.retain_mut(|token| {
            token.held_for += delta;
            token.unused_for += delta;
            token.unused_for < TOKENS.lease
        });
    }

    /// Returns for how long the guard has held one of its target's `limit` tokens, or `None` if it gets
    /// none. A limit of 0 lets everyone attack at once.
    pub fn request(&mut self, request: TokenRequest, limit: usize) -> Option<f32> {
        let TokenRequest { guard, target, distance, .. } = request;
        if limit == 0 {
            return Some(f32::MAX);
        }
        let own = self.held.extract_if(.., |token| token.guard == guard).last();
        let own = own.filter(|own| own.target == target);
        if self.rivals(target).count() >= limit {
            let Some(index) = self.token_to_take(&request) else {
                self.note_wait(&request);
                return None;
            };
            self.held.remove(index);
            // The guard that was first in line has its token, so the line forms anew.
            self.rivals_mut(target).for_each(|token| token.longest_wait = 0.0);
        }
        let (held_for, longest_wait) =
            own.map_or((0.0, 0.0), |own| (own.held_for, own.longest_wait));
        self.held.push(AttackToken {
            guard,
            target,
            distance,
            held_for,
            unused_for: 0.0,
            longest_wait,
        });
        Some(held_for)
    }

    fn note_wait(&mut self, request: &TokenRequest) {
        if request.is_in_line() {
            for token in self.rivals_mut(request.target) {
                token.longest_wait = token.longest_wait.max(request.waited);
            }
        }
    }

    fn rivals_mut(&mut self, target: NodeId) -> impl Iterator<Item = &mut AttackToken> {
        self.held.iter_mut().filter(move |token| token.target == target)
    }

    fn rivals(&self, target: NodeId) -> impl Iterator<Item = (usize, &AttackToken)> {
        self.held.iter().enumerate().filter(move |(_, token)| token.target == target)
    }

    /// The index of the longest-held token whose holder has to make way for this request.
    fn token_to_take(&self, request: &TokenRequest) -> Option<usize> {
        let is_settled = |token: &AttackToken| token.held_for > TOKENS.min_hold_time;
        // Tokens rotate one at a time, so that the attack does not let up.
        let may_rotate =
            request.is_in_line() && self.rivals(request.target).all(|(_, token)| is_settled(token));
        let must_yield = |token: &AttackToken| {
            let is_overtaken = token.distance > request.distance + TOKENS.overtake_distance;
            let is_due =
                token.held_for > TOKENS.rotation_time && request.waited >= token.longest_wait;
            is_overtaken && is_settled(token) || may_rotate && is_due
        };
        let yielding = self.rivals(request.target).filter(|(_, token)| must_yield(token));
        yielding.max_by(|a, b| a.1.held_for.total_cmp(&b.1.held_for)).map(|(index, _)| index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    const DELTA: f32 = 0.1;

    /// One tick in which each guard, with its distance, asks for the same target. Returns the holders.
    fn tick(tokens: &mut AttackTokens, guards: &[(u64, f32)], limit: usize) -> Vec<u64> {
        tokens.step(DELTA);
        for &(guard, distance) in guards {
            let request =
                TokenRequest { guard: NodeId(guard), target: NodeId(0), distance, waited: 5.0 };
            tokens.request(request, limit);
        }
        tokens.held.iter().map(|token| token.guard.0).collect()
    }

    #[test]
    fn a_much_nearer_guard_takes_over_but_not_at_once() {
        let tokens = &mut AttackTokens::default();
        let holders = Vec::from_iter((0..30).map(|_| tick(tokens, &[(1, 9.0), (2, 0.0)], 1)));
        assert_eq!(holders[15], [1]);
        assert_eq!(holders[29], [2]);
    }

    #[test]
    fn a_token_that_is_no_longer_asked_for_passes_on() {
        let tokens = &mut AttackTokens::default();
        assert_eq!(tick(tokens, &[(1, 0.0), (2, 0.0)], 1), [1]);
        assert_eq!((0..6).map(|_| tick(tokens, &[(2, 0.0)], 1)).last().unwrap(), [2]);
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn as_many_attack_as_may_and_never_more(limit in 1..4usize, distances in prop::collection::vec(0.0..12.0f32, 1..8)) {
            let (tokens, guards) = (&mut AttackTokens::default(), Vec::from_iter((1..).zip(distances)));
            for _ in 0..300 {
                prop_assert_eq!(tick(tokens, &guards, limit).len(), limit.min(guards.len()));
            }
        }
    }
}
