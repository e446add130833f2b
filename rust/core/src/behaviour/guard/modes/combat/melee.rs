//! How a guard gets to its target, and where it waits when it may not or cannot.

use super::{Combat, CombatStage};
use crate::base::flat_distance;
use crate::behaviour::guard::commands::MoveResult;
use crate::behaviour::guard::modes::mode::Transition;
use crate::behaviour::guard::modes::search::search_duration;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::stimulus::{Cause, Stimulus};
use crate::behaviour::guard::tick::{GuardEvent, GuardScene, GuardTick, Remark};
use crate::behaviour::guard::tuning::COMBAT;
use crate::tactics::PositionQuery;
use glam::{Quat, Vec3};

/// Why a guard takes a place in the ring round its target.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RingReason {
    NoToken,
    NoPath,
}

impl Combat {
    /// Runs at a target that the guard sees and may attack.
    pub(super) fn close_in(
        &mut self,
        stimulus: &Stimulus,
        shared: &mut SharedState,
        tick: &GuardTick<impl GuardScene>,
    ) {
        let place = stimulus.memory.position;
        let speed = tick.settings.run_speed;
        let range = tick.settings.attack_range;
        let is_short = match tick.senses.move_result {
            MoveResult::Underway => false,
            MoveResult::Arrived => self.distance_out_of_range(stimulus, shared, tick) > 0.0,
            MoveResult::Failed => true,
        };
        if shared.commands.is_following() && is_short {
            self.begin(CombatStage::Blocked, Some(place));
        }
        let has_target_stayed = self
            .place
            .is_some_and(|was| was.distance(place) < COMBAT.retry_distance * tick.senses.scale);
        if self.stage.current == CombatStage::Blocked && has_target_stayed {
            let result =
                shared.commands.go_to(&tick.senses, place, speed, tick.senses.close_reach());
            if result != MoveResult::Underway
                && self.distance_out_of_range(stimulus, shared, tick) > 0.0
                && self.stage.time > COMBAT.dead_end_time
            {
                self.join_ring(stimulus, RingReason::NoPath, shared, tick);
            }
            return;
        }
        self.resume_approach();
        match stimulus.target() {
            Some(target) if tick.senses.contact == Some(true) => {
                shared.commands.follow(target, speed, range)
            }
            // Following a target that is out of sight would give away where it is now.
            _ => _ = shared.commands.go_to(&tick.senses, place, speed, range),
        }
    }

    /// Runs to the last known position, and returns the search to go on to if nobody is there.
    pub(super) fn run_to_stimulus(
        &mut self,
        stimulus: &Stimulus,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        self.resume_approach();
        let place = stimulus.memory.position;
        let speed = tick.settings.run_speed;
        let result = shared.commands.go_to(&tick.senses, place, speed, tick.senses.loose_reach());
        if result == MoveResult::Underway && !is_near_enough_to_search(stimulus, tick) {
            self.stage.time = 0.0;
            return None;
        }
        if stimulus.cause == Cause::HidingSpot {
            self.begin(CombatStage::OpenSpot, None);
            shared.commands.stand();
            return None;
        }
        // Someone who has just hit the guard from behind is still there, so the guard turns round before it searches.
        let is_attacker = tick.blackboard.fire.is_some() && stimulus.target().is_some();
        let is_still_reported =
            stimulus.cause == Cause::Told || tick.senses.contact.is_some() || is_attacker;
        if stimulus.memory.age < COMBAT.cold_age && is_still_reported {
            shared.commands.look_at = shared.commands.look_at.or(is_attacker.then_some(place));
            if self.stage.time > COMBAT.dead_end_time {
                self.join_ring(stimulus, RingReason::NoPath, shared, tick);
            }
            return None;
        }
        if shared.may_change_mode() && stimulus.target().is_some() {
            tick.events.push(GuardEvent::Remarked(Remark::Lost));
        }
        let duration = search_duration(stimulus, true, tick);
        Some(Transition::SearchHere { duration, is_after_chase: true })
    }

    pub(super) fn join_ring(
        &mut self,
        stimulus: &Stimulus,
        reason: RingReason,
        shared: &mut SharedState,
        tick: &GuardTick<impl GuardScene>,
    ) {
        let center = stimulus.memory.position;
        let feet = tick.senses.feet;
        let mut radius = tick.settings.attack_range + COMBAT.ring_margin * tick.senses.scale;
        if reason == RingReason::NoPath {
            radius = radius.max(flat_distance(center, feet));
        }
        let first_side = (shared.random.draw() - 0.5).signum();
        if !tick.scene.take_query_budget() {
            return;
        }
        let place = tick
            .scene
            .position_query(|query| find_ring_place(center, radius, feet, first_side, query));
        self.begin(CombatStage::Ring, place.flatten());
        if reason == RingReason::NoToken {
            self.awaited = stimulus.target();
        }
        self.hold_ring_place(shared, tick);
    }

    pub(super) fn hold_ring_place(
        &self,
        shared: &mut SharedState,
        tick: &GuardTick<impl GuardScene>,
    ) {
        let Some(place) = self.place else { return shared.commands.stand() };
        let is_far = place.distance(tick.senses.feet) > COMBAT.ring_margin * tick.senses.scale;
        let speed = if is_far { tick.settings.run_speed } else { tick.settings.walk_speed };
        shared.commands.go_to(&tick.senses, place, speed, tick.senses.close_reach());
    }

    fn resume_approach(&mut self) {
        if self.stage.current != CombatStage::Approach {
            self.begin(CombatStage::Approach, None);
        }
    }
}

/// Whether the guard need not go the rest of the way to the last known position.
fn is_near_enough_to_search(stimulus: &Stimulus, tick: &GuardTick<impl GuardScene>) -> bool {
    let gap = stimulus.memory.position - tick.senses.feet;
    // From a lift that is still on its way, the search would start on the wrong floor.
    let is_between_floors = tick.senses.is_waiting && gap.dot(tick.senses.up).abs() > 0.1;
    let is_being_searched = stimulus.memory.age >= COMBAT.cold_age
        && tick.blackboard.search_from(&stimulus.memory).is_some();
    let distance =
        if is_being_searched { COMBAT.join_search_distance } else { COMBAT.search_distance };
    gap.length() < distance * tick.senses.scale
        && !is_between_floors
        && stimulus.cause != Cause::HidingSpot
}

/// The free place on the ring that is nearest to the guard's own side of it, or else one behind the ring.
/// `first_side` is 1 or -1, and says which way round is tried first.
fn find_ring_place(
    center: Vec3,
    radius: f32,
    feet: Vec3,
    first_side: f32,
    query: &mut PositionQuery,
) -> Option<Vec3> {
    let context = query.context;
    let scale = context.graph.thinking_scale();
    let flood = query.flood(feet, flat_distance(center, feet) + 3.0 * radius)?;
    let outward = (feet - center).with_y(0.0).normalize_or(Vec3::X);
    let on_ring =
        [1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0, -4.0, 0.0].map(|steps: f32| (steps, radius));
    let behind = COMBAT.queue_offsets.map(|offset| (0.0, radius + offset * scale));
    on_ring.into_iter().chain(behind).find_map(|(steps, radius)| {
        let angle =
            steps * first_side * (COMBAT.ring_spacing * scale / radius).min(COMBAT.max_ring_angle);
        let wanted = (center + Quat::from_rotation_y(angle) * outward * radius).with_y(feet.y);
        let ground = context.graph.locate(wanted, scale, 1.5 * scale)?;
        // A place behind a wall is near, but takes a long detour.
        let is_direct = flood.cost_to(ground)? < 2.0 * feet.distance(ground.point) + scale;
        (is_direct && context.is_free(ground.point)).then_some(ground.point)
    })
}
