//! How a stimulus changes a guard's mode.

use super::mind::{GuardEvent, Lead, Mind, Remark, Role, Turn};
use super::scene::GuardScene;
use crate::base::saved_state::{Cause, Mode, News, Source, Stage};
use crate::perception::Memory;
use glam::Vec3;

/// Seconds that a mode lasts at least, unless something graver comes.
pub(super) const DWELL: f32 = 0.35;
/// The share of the threshold that earns a walk over.
pub(super) const WORTH_A_WALK: f32 = 1.0 / 3.0;
/// Seconds after which a lead that came while the game had control is let go.
const STALE: f64 = 5.0;
/// Metres a second: the slowest lift that it takes for moving.
const LIFT_SPEED: f32 = 0.3;
/// Metres from a rider to the landing, at most.
const LANDING_REACH: f32 = 5.0;

impl Mind {
    pub(super) fn is_settled(&self) -> bool {
        self.mode_time >= DWELL
    }

    /// Changes its mode unless that has only just changed. Returns whether it did.
    pub(super) fn move_on(&mut self, mode: Mode) -> bool {
        let is_settled = self.is_settled();
        if is_settled {
            self.enter(mode);
        }
        is_settled
    }

    pub(super) fn way_back(&self) -> Mode {
        if self.is_away { Mode::GoHome } else { Mode::Patrol }
    }

    pub(super) fn react(&mut self, turn: &mut Turn<impl GuardScene>) {
        self.take_news(turn);
        let left = turn.watch.since_evidence.map_or(0.0, |since| turn.temper.caution_time - since);
        let left = if turn.senses.alarm >= 1.0 { turn.temper.caution_time } else { left };
        self.caution_left = self.caution_left.max(left);
        if self.mode == Mode::Manual {
            self.lead.take_if(|lead| lead.memory.age > STALE);
            return;
        }
        let is_at_leisure = !matches!(self.mode, Mode::Chase | Mode::Attack | Mode::Flee)
            && self.lead.is_none_or(|lead| !lead.is_new && turn.senses.contact.is_none());
        if is_at_leisure && self.is_pulse(3) {
            self.look_for_evidence(turn);
        }
        match self.lead {
            Some(lead) if lead.is_new => self.answer(lead, turn),
            None if !matches!(self.mode, Mode::Patrol | Mode::GoHome) && self.goal.is_none() => {
                _ = self.move_on(self.way_back())
            }
            _ => {}
        }
        if matches!(self.mode, Mode::Chase | Mode::Attack) {
            self.follow_lift(turn);
            self.weigh_attack(turn);
        }
    }

    /// A target that a lift has taken out of sight is looked for at the next floor.
    fn follow_lift(&mut self, turn: &Turn<impl GuardScene>) {
        let is_just_lost = |lead: &&mut Lead| {
            turn.senses.contact != Some(true)
                && lead.memory.age < 1.0
                && lead.memory.velocity.y.abs() > LIFT_SPEED
        };
        if let Some(Lead { memory, .. }) = self.lead.as_mut().filter(is_just_lost)
            && let Some(end) = turn.scene.ride_end(memory.position, memory.velocity.y)
        {
            // A place in the shaft would be taken for the car, wherever that has gone by then.
            let landing = turn.scene.position_query(|position_query| {
                position_query.context.locate(end, LANDING_REACH, 1.0)
            });
            memory.position = landing.flatten().map_or(end, |landing| landing.point);
            memory.velocity = Vec3::ZERO;
        }
    }

    fn take_news(&mut self, turn: &mut Turn<impl GuardScene>) {
        let senses = &turn.senses;
        match (senses.news, senses.memory) {
            (Some(News::Reset), _) if self.lead.is_some() => {
                self.lead = None;
                self.begin(Stage::Approach);
                self.yield_body();
            }
            (Some(News::Stimulus), Some((memory, source))) => {
                let cause = match source {
                    Source::Noise => Cause::Noise,
                    Source::Squad => Cause::Word,
                    Source::Sight if senses.contact.is_some() => Cause::Sight,
                    Source::Sight => Cause::Report,
                };
                // Only a new sighting draws it from a spot that it saw someone get into.
                let is_sure = |lead: &Lead| {
                    lead.cause == Cause::HidingSpot
                        && (cause != Cause::Sight || lead.memory.age < 0.5)
                };
                let is_over = memory.target.is_some_and(|target| !turn.scene.is_quarry(target));
                let is_fighting = matches!(self.mode, Mode::Chase | Mode::Attack);
                let is_another =
                    |lead: &Lead| senses.is_selective && lead.quarry() != memory.target;
                let is_bystander = |lead: &Lead| {
                    is_fighting && is_another(lead) && cause == Cause::Sight && senses.alarm < 1.0
                };
                let is_heeded =
                    self.lead.as_ref().is_none_or(|lead| !is_sure(lead) && !is_bystander(lead));
                if is_heeded && !(is_over && cause == Cause::Word) {
                    let goes_on =
                        |lead: &Lead| (is_fighting || self.mode == Mode::Look) && !is_another(lead);
                    let alarm =
                        self.lead.filter(goes_on).map_or(0.0, |lead| lead.alarm).max(senses.alarm);
                    self.lead = Some(Lead { memory, cause, alarm, is_new: true });
                } else if cause == Cause::Sight {
                    // Whom it has in view is not whom it is after.
                    (turn.senses.contact, turn.senses.alarm) = (None, 0.0);
                    return;
                }
            }
            _ => {}
        }
        // The game may raise the level by itself.
        if let Some(lead) = self.lead.as_mut().filter(|lead| senses.alarm > lead.alarm) {
            (lead.alarm, lead.is_new) = (senses.alarm, lead.is_new || senses.alarm >= 1.0);
        }
    }

    fn look_for_evidence(&mut self, turn: &mut Turn<impl GuardScene>) {
        // One thing at a time: what it has not got to yet would be forgotten.
        if self.lead.is_some_and(|lead| lead.cause == Cause::Evidence) && self.mode != Mode::Search
        {
            return;
        }
        let known = &turn.watch.evidence;
        if let Some((node, place)) = turn.scene.evidence_in_sight(|node| known.contains(&node)) {
            turn.watch.evidence.insert(node);
            turn.watch.since_evidence = Some(0.0);
            let memory = Memory::at(place, Some(node));
            self.lead =
                Some(Lead { memory, cause: Cause::Evidence, alarm: WORTH_A_WALK, is_new: true });
            turn.events
                .extend([GuardEvent::EvidenceFound(node), GuardEvent::Remarked(Remark::FoundBody)]);
        }
    }

    fn answer(&mut self, lead: Lead, turn: &mut Turn<impl GuardScene>) {
        let (is_grave, is_civilian) = (lead.alarm >= 1.0, turn.temper.role == Role::Civilian);
        let is_find = matches!(lead.cause, Cause::Evidence | Cause::HidingSpot);
        let next = match self.mode {
            _ if is_civilian && (is_grave || lead.cause == Cause::Evidence) => Mode::Flee,
            Mode::Chase | Mode::Attack | Mode::Flee => self.mode,
            // Footsteps lead a search on, and do not end it.
            Mode::Search if lead.cause == Cause::Noise => Mode::Search,
            _ if is_grave && lead.cause != Cause::Evidence => Mode::Chase,
            Mode::Search if is_find => Mode::Investigate,
            Mode::Search | Mode::Investigate => self.mode,
            _ => Mode::Look,
        };
        if next == self.mode {
            self.follow_up(lead, turn);
        } else {
            self.enter(next);
            match lead.cause {
                Cause::Sight => turn.events.push(GuardEvent::Remarked(Remark::Saw)),
                Cause::Noise => turn.events.push(GuardEvent::Remarked(Remark::Heard)),
                _ => {}
            }
        }
        self.lead = Some(Lead { is_new: false, ..lead });
    }

    /// Takes up a new lead without a change of mode.
    fn follow_up(&mut self, lead: Lead, turn: &mut Turn<impl GuardScene>) {
        match self.mode {
            Mode::Search => {
                self.search.take().inspect(|&id| turn.watch.leave_search(id, turn.guard));
                self.has_chased |= lead.alarm >= 1.0;
                self.search_left = self.search_left.max(self.time_to_search(&turn.temper));
                self.begin(Stage::Approach);
            }
            Mode::Investigate => self.begin(Stage::Approach),
            _ => {}
        }
    }
}
