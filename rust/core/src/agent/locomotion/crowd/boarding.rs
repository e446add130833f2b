//! Takes an agent over a boarding link, and back if the platform leaves or has no room.

use crate::base::{NodeId, flat_distance, tuning};
use crate::nav::query::BoardingLink;
use crate::nav::world::Transit;
use glam::Vec3;

tuning! {
    /// `reach` is the distance within which an agent has come to an end of the boarding link.
    BOARDING: BoardingSettings {
        /// Seconds without getting nearer after which an agent turns back. More holds a full platform
        /// for longer.
        give_up_time: f32 = 1.5,
        /// An agent has to get nearer by `reach` divided by this to count as moving. More takes jitter
        /// for progress.
        progress_divisor: f32 = 4.0,
        /// Lengths of the link from its target at which an agent has lost its way. At 1 any shove would
        /// end the boarding.
        lost_spans: f32 = 1.5,
        /// The multiple of `reach` that is near enough for a stalled agent. At 1 it could not board
        /// where another stands.
        crowded_reach: f32 = 3.0,
        /// That wider reach counts after `give_up_time` divided by this. At 1 the agent would turn back
        /// first.
        crowded_divisor: f32 = 5.0,
    }
}

pub(super) struct Boarding {
    pub boarding_link: BoardingLink,
    pub has_turned_back: bool,
    pub is_over: bool,
    /// Metres that were left of the agent's way when it stepped onto the boarding link.
    remaining: f32,
    nearest: f32,
    stalled_for: f32,
}

impl Boarding {
    pub fn begin(boarding_link: BoardingLink, remaining: f32) -> Self {
        Self {
            boarding_link,
            has_turned_back: false,
            is_over: false,
            remaining,
            nearest: f32::MAX,
            stalled_for: 0.0,
        }
    }

    pub fn remaining(&self) -> f32 {
        (self.remaining - (self.boarding_link.span.length() - self.nearest).max(0.0)).max(0.0)
    }

    /// The point to walk to, and the platform that is under the feet. It is `None` if the agent has lost
    /// its way.
    pub fn steer(
        &mut self,
        transit: &Transit,
        feet: Vec3,
        reach: f32,
        delta: f32,
    ) -> Option<(Vec3, Option<NodeId>)> {
        let BoardingLink { from, to, span } = self.boarding_link;
        let [behind, ahead] = [from, to].map(|boarding_point| transit.position_of(boarding_point));
        let [back, on] = [behind, ahead].map(|end| end.map_or(f32::MAX, |end| end.distance(feet)));
        let underfoot = if back < on { from } else { to };
        let has_parted = back < on && !transit.is_joined(&self.boarding_link);
        if !self.has_turned_back && (has_parted || self.stalled_for > BOARDING.give_up_time) {
            *self =
                Self { has_turned_back: true, ..Self::begin(self.boarding_link, self.remaining) };
        }
        let target = if self.has_turned_back { behind? } else { ahead? };
        let gap = flat_distance(target, feet);
        if gap < self.nearest - reach / BOARDING.progress_divisor {
            self.nearest = gap;
            self.stalled_for = 0.0;
        }
        self.stalled_for += delta;
        let is_lost = target.distance(feet) > BOARDING.lost_spans * span.length() + reach
            || self.has_turned_back && self.stalled_for > BOARDING.give_up_time;
        // Someone may stand on the very end, so a stalled agent is across a little before that.
        self.is_over = gap <= reach
            || gap <= BOARDING.crowded_reach * reach
                && self.stalled_for > BOARDING.give_up_time / BOARDING.crowded_divisor;
        (!is_lost).then_some((target, underfoot.platform_mesh))
    }
}
