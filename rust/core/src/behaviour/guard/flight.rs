//! A civilian's flight: to a guard if it can get to one, and then away.

use super::mind::{GuardEvent, Lead, Mind, Turn};
use super::scene::{GuardScene, Progress};
use crate::base::saved_state::{Cause, Mode, Stage};
use crate::perception::Memory;
use crate::tactics::{PositionQuery, runs_at};

/// Metres: how far it runs for help, how near it comes to tell, and how far it runs to get away.
const HELP_RANGE: f32 = 80.0;
const EARSHOT: f32 = 2.5;
const FLIGHT: f32 = 14.0;
/// Seconds that it stands at the end of a run.
const REST: f32 = 5.0;

impl Mind {
    /// Whether it may soon ask its scene for helpers.
    pub fn needs_help(&self) -> bool {
        self.mode == Mode::Flee && self.stage == Stage::Approach
    }

    pub(super) fn flee(&mut self, turn: &mut Turn<impl GuardScene>) {
        let Some(lead) = self.lead else { return };
        match self.stage {
            Stage::Tell => self.run_for_help(&lead, turn),
            Stage::Run => self.run_away(&lead, turn),
            _ if self.stage_time > 0.0 && turn.scene.grants_search() => {
                self.choose_helper(&lead, turn)
            }
            _ => {}
        }
    }

    fn choose_helper(&mut self, lead: &Lead, turn: &mut Turn<impl GuardScene>) {
        let (helpers, feet) = (turn.scene.helpers(), turn.senses.feet);
        let threat = (lead.cause != Cause::Evidence).then_some(lead.memory.position);
        let nearest = |position_query: &mut PositionQuery| {
            let context = position_query.context;
            let flood = position_query.flood(feet, HELP_RANGE)?;
            let safe = helpers.iter().filter_map(|&(helper, place)| {
                let ground = context.ground_at(place)?;
                let is_safe = threat.is_none_or(|threat| !runs_at(&flood.way_to(ground), threat));
                Some((flood.cost_to(ground).filter(|_| is_safe)?, helper))
            });
            safe.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, helper)| helper)
        };
        let helper =
            (!helpers.is_empty()).then(|| turn.scene.position_query(nearest)).flatten().flatten();
        self.begin(if helper.is_some() { Stage::Tell } else { Stage::Run });
        self.subject = helper;
    }

    fn run_for_help(&mut self, lead: &Lead, turn: &mut Turn<impl GuardScene>) {
        let helper = self.subject.filter(|&helper| turn.scene.is_quarry(helper));
        let Some((helper, place)) =
            helper.and_then(|node| Some((node, turn.scene.position_of(node)?)))
        else {
            return self.begin(Stage::Approach);
        };
        let progress = self.go(&turn.senses, place, turn.temper.run_speed, f32::MAX);
        let is_heard = turn.senses.feet.distance(place) < EARSHOT || progress == Progress::Arrived;
        if is_heard {
            turn.events
                .push(GuardEvent::Told(helper, Memory { target: lead.quarry(), ..lead.memory }));
        }
        if is_heard || progress == Progress::Failed {
            self.begin(Stage::Run);
        }
    }

    fn run_away(&mut self, lead: &Lead, turn: &mut Turn<impl GuardScene>) {
        let (feet, threat) = (turn.senses.feet, lead.memory.position);
        let speed = turn.temper.run_speed;
        let is_running = self
            .goal
            .is_some_and(|goal| self.go(&turn.senses, goal, speed, f32::MAX) == Progress::Underway);
        let is_frightened = lead.memory.age < 1.0;
        if is_running {
            self.stage_time = 0.0;
        }
        self.look = (!is_running).then_some(threat);
        let is_calm = lead.memory.age > turn.temper.search_time.into();
        let has_rested = self.stage_time > REST;
        let is_pressed = is_frightened && feet.distance(threat) < FLIGHT;
        let wants_room = self.goal.is_none() || !is_running && is_pressed || has_rested && !is_calm;
        if wants_room && self.is_pulse(3) && turn.scene.grants_search() {
            let find = |position_query: &mut PositionQuery| {
                [FLIGHT, FLIGHT / 3.0]
                    .into_iter()
                    .find_map(|far| position_query.find_flee_position(feet, &[threat], far))
            };
            (self.goal, self.stage_time) =
                (turn.scene.position_query(find).flatten().or(Some(feet)), 0.0);
        } else if self.goal.is_none() {
            self.stand();
        }
        if has_rested && is_calm && self.move_on(Mode::GoHome) {
            turn.events.push(GuardEvent::CalmedDown);
        }
    }
}
