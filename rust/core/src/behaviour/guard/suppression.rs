//! Keeps a guard that is pinned down in the nearest cover. Its mode waits meanwhile, and goes on afterwards.

use super::mind::Mind;
use super::modes::Mode;
use super::tick::{GuardScene, GuardTick};
use super::tuning::RANGED;
use crate::tactics::{Cover, PositionQuery};

#[derive(Clone, Debug, Default)]
pub(crate) struct Suppression {
    pub time_left: f32,
    /// `None` while the guard has found none.
    pub cover: Option<Cover>,
}

impl Mind {
    /// Pins the guard down for at least this long.
    pub fn suppress(&mut self, seconds: f32) {
        if seconds <= 0.0 || matches!(self.mode(), Mode::Down | Mode::Manual) {
            return;
        }
        if self.suppression.is_none() && self.evasion.is_none() {
            self.interrupt();
        }
        let suppression = self.suppression.get_or_insert_default();
        suppression.time_left = suppression.time_left.max(seconds);
    }

    pub(super) fn count_down_suppression(&mut self, delta: f32) {
        let is_over = |suppression: &mut Suppression| {
            suppression.time_left -= delta;
            suppression.time_left <= 0.0
        };
        if self.suppression.take_if(is_over).is_some() {
            self.shared.commands.stand();
        }
    }

    /// Returns whether the guard is pinned down, in which case its mode does not get this tick.
    pub(super) fn keep_head_down(&mut self, tick: &GuardTick<impl GuardScene>) -> bool {
        let Some(Suppression { cover, .. }) = &mut self.suppression else { return false };
        let senses = &tick.senses;
        let commands = &mut self.shared.commands;
        let radius = RANGED.suppressed_cover_radius * senses.scale;
        // A guard that has sensed nothing takes the fire to come from where it was looking.
        let ahead = || commands.look_at.unwrap_or(senses.feet + tick.scene.facing() * radius);
        let threat = self.shared.stimulus.map_or_else(ahead, |stimulus| stimulus.memory.position);
        commands.look_at = Some(threat);
        if self.shared.clock.is_due(if cover.is_some() { 5 } else { 2 }) {
            let review = |query: &mut PositionQuery| {
                let still_hides = cover
                    .is_some_and(|cover| query.context.crouching().is_cover(cover.place, threat));
                if !still_hides && tick.scene.take_query_budget() {
                    *cover = query.find_cover_of_any_height(senses.feet, threat, radius);
                }
            };
            tick.scene.position_query(review);
        }
        match cover {
            Some(cover) => {
                _ = commands.go_to(
                    senses,
                    cover.place,
                    tick.settings.run_speed,
                    senses.close_reach(),
                )
            }
            None => commands.stand(),
        }
        true
    }
}
