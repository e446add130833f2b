//! Chasing and attacking: closing in, and waiting for a turn.

use super::mind::{GuardEvent, Lead, Mind, Remark, Role, Stride, Turn};
use super::patrol::ON_THE_SPOT;
use super::reactions::DWELL;
use super::scene::{GuardScene, Progress};
use crate::base::flat_distance;
use crate::base::saved_state::{Cause, Mode, Stage};
use crate::behaviour::watch::Bid;
use crate::crowd::ARRIVAL_HEIGHT;
use crate::perception::Memory;
use crate::tactics::PositionQuery;
use glam::{Quat, Vec3};

/// Shares of its range within which an attack starts, and beyond which it ends.
pub(super) const REACH: (f32, f32) = (1.05, 1.3);
/// Seconds for which it keeps its place in a ring, and the metres by which that is beyond its range.
const PACE: f32 = 3.0;
const RING: f32 = 2.5;
/// Seconds after which a lead no longer says where the target is.
const COLD: f64 = 1.2;

impl Mind {
    /// How far it is from having its target in range.
    fn shortfall(&self, lead: &Lead, turn: &Turn<impl GuardScene>) -> f32 {
        let (gap, range) = (lead.memory.position - turn.senses.feet, turn.temper.attack_range);
        let reach = range * if self.mode == Mode::Attack { REACH.1 } else { REACH.0 };
        let is_touching = matches!(self.stride, Stride::After { .. })
            && turn.senses.progress == Progress::Arrived;
        let rise = (gap.y.abs() - range.max(ARRIVAL_HEIGHT)).max(0.0);
        // A large target is touched before its middle is in range.
        if is_touching { 0.0 } else { (gap.with_y(0.0).length() - reach).max(0.0) + rise }
    }

    pub(super) fn sees(lead: &Lead, turn: &Turn<impl GuardScene>) -> bool {
        turn.senses.contact.is_some()
            && lead.cause == Cause::Sight
            && lead.alarm >= 1.0
            && lead.memory.age < COLD
    }

    /// For how long it has had a turn to attack. One that does not see its target takes nobody's.
    fn turn_time(&self, lead: &Lead, turn: &mut Turn<impl GuardScene>) -> Option<f32> {
        let target = lead.quarry().filter(|_| Self::sees(lead, turn))?;
        let has_waited = self.mode == Mode::Chase && self.mode_time > PACE;
        let bid =
            Bid { guard: turn.guard, target, distance: self.shortfall(lead, turn), has_waited };
        turn.watch.take_turn(bid, turn.temper.max_attackers)
    }

    pub(super) fn weigh_attack(&mut self, turn: &mut Turn<impl GuardScene>) {
        let Some(lead) = self.lead else { return };
        if lead.quarry().is_some_and(|target| !turn.scene.is_quarry(target)) {
            // The fight is over, and it has a short look for others.
            if self.start_search(&turn.temper) {
                self.search_left /= 4.0;
                self.lead = Some(Lead { memory: Memory::at(lead.memory.position, None), ..lead });
            }
            return;
        }
        // Whoever had the turn before needs a moment to leave its attack.
        let has_turn = self.turn_time(&lead, turn).is_some_and(|time| time > DWELL + 0.1);
        let attacks = has_turn && self.shortfall(&lead, turn) == 0.0;
        self.move_on(if attacks { Mode::Attack } else { Mode::Chase });
    }

    pub(super) fn fight(&mut self, turn: &mut Turn<impl GuardScene>) {
        let Some(lead) = self.lead else { return };
        let (sees, has_turn) = (Self::sees(&lead, turn), self.turn_time(&lead, turn).is_some());
        let distance = flat_distance(lead.memory.position, turn.senses.feet);
        let is_ranged = turn.temper.role == Role::Ranged && lead.quarry().is_some();
        let is_warm = lead.memory.age < COLD;
        let is_near = distance < turn.temper.attack_range + 3.0 * RING;
        self.look = (sees || self.stage != Stage::Approach).then_some(lead.memory.position);
        let stage = self.stage;
        match stage {
            Stage::Linger if lead.cause == Cause::HidingSpot => self.open_known_spot(turn),
            _ if lead.cause == Cause::HidingSpot => self.run_to(&lead, turn),
            Stage::Aim | Stage::Duck if is_ranged => self.exchange_fire(&lead, has_turn, turn),
            _ if is_ranged && is_near && is_warm && self.take_aim(&lead, turn) => {}
            Stage::Circle
                if is_warm && self.stage_time < PACE && !(has_turn && self.subject.is_some()) =>
            {
                self.hold(turn)
            }
            _ if sees && has_turn => self.close_in(&lead, turn),
            _ if sees && is_near => self.join_ring(&lead, true, turn),
            _ => self.run_to(&lead, turn),
        }
    }

    fn close_in(&mut self, lead: &Lead, turn: &mut Turn<impl GuardScene>) {
        let (speed, within) = (turn.temper.run_speed, turn.temper.attack_range);
        let (place, has_failed) = (lead.memory.position, turn.senses.progress == Progress::Failed);
        if matches!(self.stride, Stride::After { .. }) && has_failed {
            self.begin(Stage::Balk);
            self.goal = Some(place);
        }
        // With no way to its target, it goes to the very end of the way that there is.
        if self.stage == Stage::Balk && self.goal.is_some_and(|goal| goal.distance(place) < 1.0) {
            let is_there = self.go(&turn.senses, place, speed, ON_THE_SPOT) != Progress::Underway;
            if is_there && self.shortfall(lead, turn) > 0.0 && self.stage_time > 1.0 {
                self.join_ring(lead, false, turn);
            }
            return;
        }
        if self.stage != Stage::Approach {
            self.begin(Stage::Approach);
        }
        match lead.quarry().filter(|_| turn.senses.contact == Some(true)) {
            Some(target) => {
                (self.stride, self.bound_for) = (Stride::After { target, speed, within }, None)
            }
            // It runs to where the target was, not to where it is.
            None => _ = self.go(&turn.senses, place, speed, within),
        }
    }

    fn run_to(&mut self, lead: &Lead, turn: &mut Turn<impl GuardScene>) {
        let is_cold = lead.memory.age >= COLD;
        if self.stage != Stage::Approach {
            self.begin(Stage::Approach);
        }
        let progress = self.go(&turn.senses, lead.memory.position, turn.temper.run_speed, f32::MAX);
        // There is room for only so many on the spot, and no need to go where another has been.
        let is_known = is_cold && turn.watch.search_from(&lead.memory).is_some();
        let gap = lead.memory.position - turn.senses.feet;
        // From a lift that is still on its way, the search would start on the wrong floor.
        let is_between_floors = turn.senses.is_waiting && gap.y.abs() > 0.1;
        let is_near = gap.length() < if is_known { 12.0 } else { 1.5 } && !is_between_floors;
        let is_there = progress != Progress::Underway || is_near && lead.cause != Cause::HidingSpot;
        if !is_there {
            self.stage_time = 0.0;
        } else if lead.cause == Cause::HidingSpot {
            self.begin(Stage::Linger);
            self.stand();
        } else if is_cold || lead.cause != Cause::Word && turn.senses.contact.is_none() {
            let has_lost = lead.quarry().is_some();
            if self.start_search(&turn.temper) && has_lost {
                turn.events.push(GuardEvent::Remarked(Remark::Lost));
            }
        } else if self.stage_time > 1.0 {
            self.join_ring(lead, false, turn);
        }
    }

    /// Takes a place round the target, to wait for its turn or for want of a way there.
    fn join_ring(&mut self, lead: &Lead, awaits_turn: bool, turn: &mut Turn<impl GuardScene>) {
        let (center, feet) = (lead.memory.position, turn.senses.feet);
        let radius = (turn.temper.attack_range + RING)
            .max(flat_distance(center, feet) * f32::from(!awaits_turn));
        let (outward, side) =
            ((feet - center).with_y(0.0).normalize_or(Vec3::X), self.roll() - 0.5);
        let find = |position_query: &mut PositionQuery| {
            let context = position_query.context;
            let flood = position_query.flood(feet, flat_distance(center, feet) + 3.0 * radius)?;
            let round =
                [1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0, -4.0, 0.0].map(|steps: f32| (steps, radius));
            // In a corridor or a side view, they line up.
            let behind = [1.3, 2.6, 3.9].map(|more| (0.0, radius + more));
            round.into_iter().chain(behind).find_map(|(steps, radius)| {
                let angle = steps * side.signum() * (1.6 / radius).min(0.5);
                let wanted =
                    (center + Quat::from_rotation_y(angle) * outward * radius).with_y(feet.y);
                let ground = context.locate(wanted, 1.0, 1.5)?;
                flood
                    .cost_to(ground)
                    .filter(|&cost| cost < 2.0 * feet.distance(ground.point) + 1.0)?;
                context.is_free(ground.point).then_some(ground.point)
            })
        };
        if turn.scene.grants_search() {
            self.begin(Stage::Circle);
            self.goal = turn.scene.position_query(find).flatten();
            self.subject = lead.quarry().filter(|_| awaits_turn);
            self.hold(turn);
        }
    }

    fn hold(&mut self, turn: &Turn<impl GuardScene>) {
        let Some(goal) = self.goal else { return self.stand() };
        let is_far = goal.distance(turn.senses.feet) > RING;
        let speed = if is_far { turn.temper.run_speed } else { turn.temper.walk_speed };
        self.go(&turn.senses, goal, speed, ON_THE_SPOT);
    }
}
