//! Takes an agent over a boarding link, and back if the platform leaves or has no room.

use crate::base::{NodeId, flat_distance};
use crate::nav::query::BoardingLink;
use crate::nav::world::Transit;
use glam::Vec3;

/// Seconds without getting nearer after which it gives up.
const GIVE_UP_TIME: f32 = 1.5;

pub(super) struct Boarding {
    pub boarding_link: BoardingLink,
    pub has_turned_back: bool,
    pub is_over: bool,
    /// Metres that were left of its way when it set foot on the boarding link.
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

    /// The point to walk to, and the platform that is under the feet. `None` if it has lost its way.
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
        if !self.has_turned_back && (has_parted || self.stalled_for > GIVE_UP_TIME) {
            *self =
                Self { has_turned_back: true, ..Self::begin(self.boarding_link, self.remaining) };
        }
        let target = if self.has_turned_back { behind? } else { ahead? };
        let gap = flat_distance(target, feet);
        if gap < self.nearest - reach / 4.0 {
            self.nearest = gap;
            self.stalled_for = 0.0;
        }
        self.stalled_for += delta;
        let is_lost = target.distance(feet) > 1.5 * span.length() + reach
            || self.has_turned_back && self.stalled_for > GIVE_UP_TIME;
        // Someone may stand on the very spot, and it is across before that.
        self.is_over = gap <= reach || gap <= 3.0 * reach && self.stalled_for > GIVE_UP_TIME / 5.0;
        (!is_lost).then_some((target, underfoot.platform_mesh))
    }
}
