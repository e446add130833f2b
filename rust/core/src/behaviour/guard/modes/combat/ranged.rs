//! A ranged guard's cycle: it finds a place to shoot from, fires a volley, and takes cover.

use super::{Combat, CombatStage, sees_target};
use crate::base::{flat_distance, nearest_on_segment};
use crate::behaviour::guard::commands::MoveResult;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::stimulus::Stimulus;
use crate::behaviour::guard::teammates::Teammate;
use crate::behaviour::guard::tick::{GuardScene, GuardTick, Senses};
use crate::behaviour::guard::tuning::{COMBAT, RANGED};
use crate::tactics::{Cover, PositionQuery, QueryContext, Shot};
use glam::Vec3;

impl Combat {
    /// Returns whether the guard has found a place to shoot from, or `None` if it is not its turn to look.
    pub(super) fn find_firing_place(
        &mut self,
        stimulus: &Stimulus,
        shared: &SharedState,
        tick: &GuardTick<impl GuardScene>,
    ) -> Option<bool> {
        let scene = tick.scene;
        let feet = tick.senses.feet;
        let is_due = self.stage.current != CombatStage::Approach || shared.clock.is_due(3);
        if !is_due || !scene.take_query_budget() {
            return None;
        }
        let sight = scene.fields_of_view().iter().map(|view| view.cone.range).reduce(f32::max);
        let range = tick.settings.attack_range.min(sight.unwrap_or(f32::MAX));
        let [min_range, max_range] = RANGED.stand_off.map(|share| range * share);
        let shot = Shot { target: stimulus.memory.position, min_range, max_range };
        let distance = feet.distance(shot.target);
        let sees = sees_target(stimulus, &tick.senses);
        // The first place of a fight may be further off, if it is beside cover.
        let for_cover = if self.stage.current == CombatStage::Approach { max_range } else { 0.0 };
        let short_walk = (distance - max_range).max(min_range - distance).max(0.0)
            + for_cover
            + RANGED.cover_radius * tick.senses.scale;
        let mut teammates = Vec::new();
        scene.for_each_teammate(shot.target, distance.max(range) + tick.senses.scale, |mate| {
            teammates.push(Teammate { feet: mate.claim.unwrap_or(mate.feet), ..*mate });
        });
        let own = scene.own_figure();
        let up = tick.senses.up;
        let is_open = |eye: Vec3, chest: Vec3| {
            let there = Teammate { feet: eye - up * RANGED.eye_height * own.height, ..own };
            let clashes = |mate: &Teammate| {
                mate.blocks(&there, shot.target, up, RANGED.planned_girth)
                    || mate.shoots && there.blocks(mate, shot.target, up, RANGED.planned_girth)
                    || mate.shoots
                        && !self.is_line_taken
                        && own.spoils_shot_on_way(there.feet, mate, shot.target, up)
            };
            !teammates.iter().any(clashes) && scene.is_line_clear(eye, chest)
        };
        let find = |query: &mut PositionQuery| {
            let mut taken = query.context.taken.to_vec();
            // After a volley in the open the guard moves, to be harder to hit.
            if self.stage.current == CombatStage::Shoot {
                taken.push(feet);
            }
            let context = QueryContext { taken: &taken, ..query.context.crouching() };
            let query = &mut query.within(context);
            // The search of a whole area costs many times more, and a guard that has a clear shot can do without.
            let near = query.find_firing_position_within(feet, shot, short_walk, is_open);
            near.or_else(|| {
                (if sees {
                    self.is_line_taken && shared.clock.is_due(20)
                } else {
                    shared.clock.is_due(3)
                })
                .then(|| query.find_firing_position(feet, shot, is_open))?
            })
        };
        let place = scene.position_query(find).flatten();
        self.begin(if place.is_some() { CombatStage::Shoot } else { CombatStage::Approach }, place);
        Some(place.is_some())
    }

    /// Whether a guard that has found no place to shoot from is to stay where it is. It queues behind a teammate.
    pub(super) fn has_no_reason_to_close_in(
        &self,
        stimulus: &Stimulus,
        tick: &GuardTick<impl GuardScene>,
    ) -> bool {
        let distance = tick.senses.feet.distance(stimulus.memory.position);
        distance < RANGED.stand_off[1] * tick.settings.attack_range || self.is_line_taken
    }

    /// One tick of the `Shoot` or the `Cover` stage.
    pub(super) fn exchange_fire(
        &mut self,
        stimulus: &Stimulus,
        has_token: bool,
        shared: &mut SharedState,
        tick: &GuardTick<impl GuardScene>,
    ) {
        let feet = tick.senses.feet;
        let threat = stimulus.memory.position;
        let place = self.place.unwrap_or(feet);
        if shared.commands.go_to(
            &tick.senses,
            place,
            tick.settings.run_speed,
            tick.senses.close_reach(),
        ) == MoveResult::Underway
        {
            self.stage.time = 0.0;
        }
        if !shared.clock.is_due(1) {
            return;
        }
        let sees = sees_target(stimulus, &tick.senses);
        let time_factor = shared.random.time_factor();
        let is_in_cover = self.stage.current == CombatStage::Cover;
        let is_cover_over = is_in_cover && self.stage.time > tick.settings.cover_time * time_factor;
        let is_kept_from_firing =
            self.is_line_taken && self.stage.time > RANGED.exposed_time && shared.clock.is_due(10);
        let has_gone_bad = is_kept_from_firing || has_place_gone_bad(place, threat, shared, tick);
        if is_cover_over
            || sees && has_gone_bad && (!is_in_cover || is_too_near(feet, threat, tick))
        {
            self.find_firing_place(stimulus, shared, tick);
            return;
        }
        if is_in_cover {
            return;
        }
        let time_in_open = if has_token || self.is_line_taken {
            tick.settings.fire_time * time_factor
        } else {
            RANGED.exposed_time
        };
        if !sees && self.stage.time > RANGED.blind_time {
            self.begin(CombatStage::Approach, None);
        } else if sees
            && tick.settings.cover_time > 0.0
            && self.stage.time > time_in_open
            && tick.scene.take_query_budget()
        {
            // The draw gives the next stage a time factor of its own.
            shared.random.draw();
            let cover = find_cover_out_of_lines(threat, tick);
            if let Some(cover) = cover {
                self.begin(CombatStage::Cover, Some(cover.place));
                self.is_cover_low = cover.is_low;
                if self.is_attacking {
                    self.set_attacking(false, shared);
                }
            } else if has_token || self.stage.time > tick.settings.fire_time {
                self.find_firing_place(stimulus, shared, tick);
            }
        }
    }
}

/// Cover close by that the guard can get to without spoiling a teammate's shot.
fn find_cover_out_of_lines(threat: Vec3, tick: &GuardTick<impl GuardScene>) -> Option<Cover> {
    let Senses { feet, up, scale, .. } = tick.senses;
    let radius = RANGED.cover_radius * scale;
    let mut shooters = Vec::new();
    tick.scene.for_each_teammate(feet, radius + tick.settings.attack_range, |mate| {
        shooters.extend(mate.shoots.then_some(*mate));
    });
    let own = tick.scene.own_figure();
    let is_harmless = |place: Vec3| {
        let there = Teammate { feet: place, ..own };
        let is_spoilt = |mate: &Teammate| {
            there.blocks(mate, threat, up, RANGED.planned_girth)
                || own.spoils_shot_on_way(place, mate, threat, up)
        };
        !shooters.iter().any(is_spoilt)
    };
    tick.scene
        .position_query(|query| query.find_cover_of_any_height(feet, threat, radius, is_harmless))?
}

fn is_too_near(feet: Vec3, threat: Vec3, tick: &GuardTick<impl GuardScene>) -> bool {
    flat_distance(feet, threat) < tick.settings.attack_range * RANGED.too_near
}

/// Whether the target has moved so that the guard's place is at the wrong range, or the way there leads past it.
fn has_place_gone_bad(
    place: Vec3,
    threat: Vec3,
    shared: &SharedState,
    tick: &GuardTick<impl GuardScene>,
) -> bool {
    let feet = tick.senses.feet;
    let range = tick.settings.attack_range;
    let too_near = range * RANGED.too_near;
    let closest_pass = flat_distance(nearest_on_segment(feet, place, threat), threat);
    let leads_past = closest_pass < too_near.min(flat_distance(feet, threat)) * 2.0 / 3.0;
    let is_in_range =
        (too_near..=range * COMBAT.attack_start).contains(&flat_distance(place, threat));
    leads_past && shared.clock.is_due(2) || !is_in_range && shared.clock.is_due(5)
}
