//! A flying melee guard does not hang in front of its target: it strikes, climbs away, and dives again.

use super::{Combat, CombatStage};
use crate::behaviour::guard::commands::MoveResult;
use crate::behaviour::guard::settings::Role;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::stimulus::Stimulus;
use crate::behaviour::guard::tick::{GuardScene, GuardTick};
use crate::behaviour::guard::tuning::SWOOP;
use crate::tactics::PositionQuery;
use glam::Vec3;

impl Combat {
    /// Returns whether the guard is climbing away, in which case it has commanded the body.
    pub(super) fn pull_up(
        &mut self,
        stimulus: &Stimulus,
        shared: &mut SharedState,
        tick: &GuardTick<impl GuardScene>,
    ) -> bool {
        let senses = &tick.senses;
        let has_struck = self.is_attacking && shared.mode_time > SWOOP.strike_time;
        if senses.flies && tick.settings.role == Role::Melee && has_struck && shared.clock.is_due(1)
        {
            let away = senses.level(senses.feet - stimulus.memory.position).normalize_or(Vec3::X);
            let find = |query: &mut PositionQuery| {
                let graph = query.context.graph;
                let from = graph.ground_at(senses.feet)?;
                // Under a low ceiling the guard only backs off, and in a corner it stays.
                let climbs =
                    [away + senses.up, senses.up, away].into_iter().filter_map(Vec3::try_normalize);
                let mut ends = climbs.filter_map(|way| {
                    graph.walk_straight(from, way * SWOOP.distance * senses.scale)
                });
                Some(ends.find(|end| query.context.is_free(end.point))?.point)
            };
            if let Some(place) = tick.scene.position_query(find).flatten() {
                self.begin(CombatStage::PullUp, Some(place));
                self.set_attacking(false, shared);
            }
        }
        let Some(place) = self.place.filter(|_| self.stage.current == CombatStage::PullUp) else {
            return false;
        };
        let result =
            shared.commands.go_to(senses, place, tick.settings.run_speed, senses.loose_reach());
        if result != MoveResult::Underway || self.stage.time > SWOOP.max_climb_time {
            self.begin(CombatStage::Approach, None);
        }
        true
    }
}
