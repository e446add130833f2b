//! Keeps a guard that is pinned down in the nearest cover. Its mode waits meanwhile, and goes on afterwards.

use super::mind::Mind;
use super::modes::Mode;
use super::tick::{GuardScene, GuardTick};
use super::tuning::{MIND, OUTRANGED, RANGED};
use crate::agent::movement::ARRIVAL_HEIGHT;
use crate::nav::query::{Path, PathStatus};
use crate::tactics::{Cover, PositionQuery};
use glam::Vec3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Suppression {
    pub time_left: f32,
    /// `None` while the guard has found none.
    pub cover: Option<Cover>,
}

impl Mind {
    /// Pins the guard down for at least this long. 0 lets it go.
    pub fn suppress(&mut self, seconds: f32) {
        if seconds <= 0.0 {
            return self.count_down_suppression(f32::INFINITY);
        }
        if matches!(self.mode(), Mode::Down | Mode::Manual) {
            return;
        }
        if self.suppression.is_none() && self.evasion.is_none() {
            self.interrupt();
        }
        let suppression = self.suppression.get_or_insert_default();
        suppression.time_left = suppression.time_left.max(seconds);
    }

    /// Has a guard that is under fire keep its head down for as long as it cannot fight back.
    pub(super) fn duck_if_outranged(&mut self, tick: &GuardTick<impl GuardScene>) {
        let is_under_fire =
            tick.blackboard.fire.as_ref().is_some_and(|fire| fire.since_hit < OUTRANGED.quiet_time);
        let is_due = is_under_fire && self.is_due(OUTRANGED.thinks_per_review);
        let Some(shooter) = self.stimulus_position().filter(|_| is_due) else { return };
        let is_helpless = if self.is_fighting() {
            self.mode() == Mode::Chase && is_cut_off_from(shooter, tick)
        } else {
            // A companion does not stay behind in cover.
            let escort_range = OUTRANGED.escort_range * tick.settings.follow_distance;
            let is_left_behind = tick
                .senses
                .leader
                .is_some_and(|leader| leader.feet.distance(tick.senses.feet) > escort_range);
            self.shared.is_at_end_of_leash && self.state.is_idle() && !is_left_behind
        };
        if is_helpless {
            self.suppress((OUTRANGED.thinks_per_review + 2) as f32 * MIND.think_interval);
        }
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
                    *cover = query.find_cover_of_any_height(senses.feet, threat, radius, |_| true);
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

/// Whether no way leads to within the guard's range of a place.
fn is_cut_off_from(place: Vec3, tick: &GuardTick<impl GuardScene>) -> bool {
    let range = tick.settings.attack_range.max(ARRIVAL_HEIGHT);
    let is_out_of_range = |from: &Vec3| from.distance(place) > range;
    let ends_short = |path: Path| {
        path.status == PathStatus::Unreachable && path.points.last().is_some_and(is_out_of_range)
    };
    is_out_of_range(&tick.senses.feet) && tick.scene.path_to(place).is_some_and(ends_short)
}
