//! Gets a guard out of danger. Its mode waits meanwhile, and goes on afterwards.

use super::commands::MoveResult;
use super::mind::Mind;
use super::modes::Mode;
use super::tick::{GuardEvent, GuardScene, GuardTick, Remark};
use super::tuning::{EVADE, MIND};
use super::way::Way;

#[derive(Clone, Debug, Default)]
pub(crate) struct Evasion {
    /// The way to safety. It has no points once the guard is at its end.
    pub way: Way,
    /// Seconds since the evasion began.
    pub time: f32,
}

impl Mind {
    /// Starts, plans and ends an evasion. It takes no query budget, because a grenade does not wait.
    pub(super) fn watch_for_danger(&mut self, tick: &mut GuardTick<impl GuardScene>) {
        if let Some(evasion) = &mut self.evasion {
            evasion.time += tick.delta;
        }
        let feet = tick.senses.feet;
        let near = EVADE.near_distance * tick.senses.scale;
        let is_near = tick.scene.dangers().iter().any(|danger| danger.gap_to(feet) < near);
        if !self.is_due(1) || !is_near && self.evasion.is_none() {
            return;
        }
        let end = self.evasion.as_ref().and_then(|evasion| evasion.way.end());
        let standing = tick.scene.position_query(|query| {
            let is_in_danger = |place| query.context.is_in_danger(place);
            (is_in_danger(feet), end.map(is_in_danger))
        });
        let (is_in_danger, is_end_in_danger) = standing.unwrap_or_default();
        let Some(evasion) = &self.evasion else {
            if is_in_danger {
                tick.events.push(GuardEvent::Remarked(Remark::Danger));
                self.interrupt();
                self.evasion = Some(Evasion { way: way_out(tick), time: 0.0 });
            }
            return;
        };
        let time = evasion.time;
        if is_in_danger && is_end_in_danger != Some(false) && self.is_due(EVADE.thinks_per_plan) {
            self.evasion = Some(Evasion { way: way_out(tick), time });
        } else if !is_in_danger
            && (is_end_in_danger != Some(false) || !is_near)
            && time >= MIND.min_mode_time
        {
            self.evasion = None;
            self.shared.commands.stand();
            self.shared.mode_time = 0.0;
        }
    }

    /// Returns whether the guard is evading, in which case its mode does not get this tick.
    pub(super) fn evade(&mut self, tick: &GuardTick<impl GuardScene>) -> bool {
        let Some(Evasion { way, .. }) = &mut self.evasion else { return false };
        let commands = &mut self.shared.commands;
        commands.look_at = None;
        if way.follow(commands, &tick.senses, tick.settings.run_speed, true) == MoveResult::Failed {
            way.points.clear();
        }
        true
    }

    /// Has the mode let go of the body and end any attack, without ending the mode.
    pub(super) fn interrupt(&mut self) {
        if self.state.mode() == Mode::Attack {
            self.switch_to(Mode::Chase);
        }
        self.yield_body();
        self.state.interrupt();
        if let Some(suppression) = &mut self.suppression {
            suppression.cover = None;
        }
    }
}

fn way_out(tick: &GuardTick<impl GuardScene>) -> Way {
    let path = tick.scene.position_query(|query| query.find_way_out_of_danger(tick.senses.feet));
    path.flatten().map(Way::from).unwrap_or_default()
}
