//! A ranged guard's round: a place to shoot from, a volley, and cover.

use super::combat::REACH;
use super::mind::{Lead, Mind, Turn};
use super::patrol::ON_THE_SPOT;
use super::scene::{GuardScene, Progress};
use crate::base::saved_state::Stage;
use crate::base::{flat_distance, nearest_on_segment};
use crate::tactics::{PositionQuery, Shot};

/// Shares of its range between which it shoots from, and within which it backs away.
const STAND_OFF: (f32, f32) = (0.4, 0.9);
const TOO_NEAR: f32 = 0.3;
/// The least seconds that it shoots from one place, and stays in cover.
const VOLLEY: f32 = 3.0;
const DUCK: f32 = 1.2;
/// Metres that it goes for cover.
const COVER_RADIUS: f32 = 5.0;

impl Mind {
    /// Returns whether it has found a place to shoot from.
    pub(super) fn take_aim(&mut self, lead: &Lead, turn: &mut Turn<impl GuardScene>) -> bool {
        if !(self.is_pulse(3) || self.stage != Stage::Approach) || !turn.scene.grants_search() {
            return false;
        }
        let (scene, feet) = (turn.scene, turn.senses.feet);
        let sight = scene.outlooks().iter().map(|outlook| outlook.cone.range).reduce(f32::max);
        let range = turn.temper.attack_range.min(sight.unwrap_or(f32::MAX));
        let (min_range, max_range) = (range * STAND_OFF.0, range * STAND_OFF.1);
        let shot = Shot { target: lead.memory.position, min_range, max_range };
        // After a volley in the open it moves, to be harder to hit.
        let is_restless = self.stage == Stage::Aim;
        let find = |position_query: &mut PositionQuery| {
            let taken =
                [position_query.context.taken, Some(feet).filter(|_| is_restless).as_slice()]
                    .concat();
            let mut position_query = position_query.with_taken(&taken);
            position_query.find_firing_position(feet, shot, |from, to| scene.is_open(from, to))
        };
        let place = scene.position_query(find).flatten();
        self.begin(if place.is_some() { Stage::Aim } else { Stage::Approach });
        self.goal = place;
        place.is_some()
    }

    pub(super) fn exchange_fire(
        &mut self,
        lead: &Lead,
        has_turn: bool,
        turn: &mut Turn<impl GuardScene>,
    ) {
        let (feet, threat, range) =
            (turn.senses.feet, lead.memory.position, turn.temper.attack_range);
        let goal = self.goal.unwrap_or(feet);
        if self.go(&turn.senses, goal, turn.temper.run_speed, ON_THE_SPOT) == Progress::Underway {
            self.stage_time = 0.0;
        }
        let (sees, distance) = (Self::sees(lead, turn), flat_distance(goal, threat));
        let is_misplaced = sees && !(range * TOO_NEAR..=range * REACH.0).contains(&distance);
        if !self.is_pulse(1) {
            return;
        }
        let patience = 1.0 + (self.luck % 64) as f32 / 96.0;
        // The way was clear when it chose the place, but its target moves.
        let closest_pass = flat_distance(nearest_on_segment(feet, goal, threat), threat);
        let least = (range * TOO_NEAR).min(flat_distance(feet, threat)) * 2.0 / 3.0;
        if sees && closest_pass < least && self.is_pulse(2) {
            self.take_aim(lead, turn);
        } else if self.stage == Stage::Duck {
            if self.stage_time > DUCK * patience || is_misplaced && self.is_pulse(5) {
                self.take_aim(lead, turn);
            }
        } else if !sees && self.stage_time > 1.0 {
            self.begin(Stage::Approach);
        } else if is_misplaced && self.is_pulse(5) {
            self.take_aim(lead, turn);
        } else if sees
            && self.stage_time > if has_turn { VOLLEY * patience } else { 0.7 }
            && turn.scene.grants_search()
        {
            self.roll();
            match turn
                .scene
                .position_query(|position_query| {
                    position_query.find_cover(feet, threat, COVER_RADIUS)
                })
                .flatten()
            {
                Some(cover) => {
                    self.begin(Stage::Duck);
                    self.goal = Some(cover);
                }
                None if self.stage_time > VOLLEY => _ = self.take_aim(lead, turn),
                None => {}
            }
        }
    }
}
