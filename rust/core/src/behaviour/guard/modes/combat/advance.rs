//! How a guard that is shot at from beyond its range gets into range: by the least exposed way, from cover to cover.

use super::{Combat, CombatStage};
use crate::behaviour::guard::commands::MoveResult;
use crate::behaviour::guard::settings::Role;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::stimulus::Stimulus;
use crate::behaviour::guard::tick::{GuardScene, GuardTick};
use crate::behaviour::guard::tuning::{ADVANCE, RANGED};
use crate::tactics::{Approach, PositionQuery};
use glam::Vec3;

impl Combat {
    /// Whether an advancing guard waits at a shelter, or is about to.
    pub(super) fn is_holding(&self) -> bool {
        self.stage.current == CombatStage::Advance && self.place.is_some()
    }

    /// Returns whether the guard is advancing, in which case it has commanded the body.
    pub(super) fn advance_under_fire(
        &mut self,
        stimulus: &Stimulus,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> bool {
        let is_advancing = self.stage.current == CombatStage::Advance;
        if !is_advancing && tick.blackboard.fire.is_none() {
            return false;
        }
        let shooter = stimulus.memory.position;
        let scale = tick.senses.scale;
        let distance = tick.senses.feet.distance(shooter);
        let range = match tick.settings.role {
            Role::Ranged => RANGED.stand_off[1] * tick.settings.attack_range,
            _ => tick.settings.attack_range.max(ADVANCE.charge_distance * scale),
        };
        let has_shooter_moved = self
            .advanced_on
            .is_none_or(|was| was.distance(shooter) > ADVANCE.replan_distance * scale);
        if has_shooter_moved && !self.is_attacking && distance > range + ADVANCE.min_length * scale
        {
            let approach = Approach { shooter, range, flanks: false };
            if !tick.scene.take_approach_budget() || !self.plan_advance(approach, tick) {
                // The guard keeps its last command for the few ticks that it waits for its plan.
                return true;
            }
        } else if is_advancing
            && (has_shooter_moved || distance < range && tick.senses.contact == Some(true))
        {
            self.begin(CombatStage::Approach, None);
        }
        if self.stage.current != CombatStage::Advance {
            return false;
        }
        self.follow_advance(shooter, shared, tick);
        true
    }

    /// Returns false if a flanker has found no way round. Its search for another way waits for a later tick.
    fn plan_advance(&mut self, approach: Approach, tick: &mut GuardTick<impl GuardScene>) -> bool {
        let feet = tick.senses.feet;
        let flanks = tick.blackboard.fire.as_mut().is_some_and(|fire| fire.join(tick.guard));
        let find = |query: &mut PositionQuery| {
            let has_sides = query.context.across(feet, approach.shooter) != Vec3::ZERO;
            query.find_covered_approach(feet, Approach { flanks: flanks && has_sides, ..approach })
        };
        let path = tick.scene.position_query(find).flatten();
        if let Some(fire) = &mut tick.blackboard.fire
            && flanks
            && path.as_ref().is_none_or(|path| !path.is_complete)
        {
            fire.has_flank_failed = true;
            return false;
        }
        let gain = |end: Vec3| feet.distance(approach.shooter) - end.distance(approach.shooter);
        let path = path.filter(|path| {
            path.points.last().is_some_and(|end| {
                path.is_complete || gain(end.place) > ADVANCE.min_length * tick.senses.scale
            })
        });
        self.advanced_on = Some(approach.shooter);
        self.begin(if path.is_some() { CombatStage::Advance } else { CombatStage::Approach }, None);
        self.way = path.map(Into::into).unwrap_or_default();
        true
    }

    fn follow_advance(
        &mut self,
        shooter: Vec3,
        shared: &mut SharedState,
        tick: &GuardTick<impl GuardScene>,
    ) {
        let senses = &tick.senses;
        let may_move = tick.blackboard.fire.as_ref().is_none_or(|fire| fire.may_move(tick.guard));
        let result =
            self.way.follow(&mut shared.commands, senses, tick.settings.run_speed, may_move);
        let is_near =
            |shelter: &Vec3| shelter.distance(senses.feet) < ADVANCE.shelter_reach * senses.scale;
        self.place = self.way.next_shelter().filter(|shelter| !may_move && is_near(shelter));
        let is_watching =
            self.is_holding() || self.way.points.len() <= 1 || senses.contact.is_some();
        shared.commands.look_at = is_watching.then_some(shooter);
        if result != MoveResult::Underway {
            // A way that was too long for one search ends short, and the guard plans the rest from there.
            let is_short = senses.feet.distance(shooter)
                > tick.settings.attack_range + ADVANCE.charge_distance * senses.scale;
            self.advanced_on.take_if(|_| is_short && result == MoveResult::Arrived);
            self.begin(CombatStage::Approach, None);
        }
    }
}
