//! How what a guard senses becomes its stimulus, and how a new stimulus changes its mode.

use super::mind::Mind;
use super::modes::{GuardMode, Mode, State, Transition, with_mode};
use super::settings::Role;
use super::stimulus::{Cause, Stimulus};
use super::tick::{Find, GuardEvent, GuardScene, GuardTick, Remark};
use super::tuning::MIND;
use crate::behaviour::alert::{News, Source};
use crate::perception::Memory;

impl Mind {
    pub(super) fn react(&mut self, tick: &mut GuardTick<impl GuardScene>) {
        self.take_news(tick);
        self.renew_caution(tick);
        if self.state.mode() == Mode::Manual {
            self.shared.stimulus.take_if(|stimulus| stimulus.memory.age > MIND.stale_age);
            return;
        }
        self.watch_for_danger(tick);
        self.forget_unvisited_oddity(tick);
        if self.has_time_for_evidence(tick) {
            self.look_for_evidence(tick);
        }
        let is_on_wrong_duty =
            self.state.is_idle() && self.shared.has_leader && self.state.mode() != Mode::Follow;
        match self.shared.stimulus {
            Some(stimulus) if stimulus.is_new => self.answer(stimulus, tick),
            None if !self.state.is_idle() => self.move_on(Transition::back_to_duty(&self.shared)),
            _ => {}
        }
        if is_on_wrong_duty && self.state.is_idle() {
            self.switch_to(Mode::Follow);
        }
        if self.state.is_idle() {
            self.shared.stimulus.take_if(|stimulus| stimulus.memory.age > MIND.stale_age);
            self.shared.is_at_end_of_leash &=
                self.shared.stimulus.is_some() || tick.senses.alarm > 0.0;
        }
        self.tug_leash(tick);
        self.duck_if_outranged(tick);
        let may_attack = self.evasion.is_none() && self.suppression.is_none();
        if let State::Combat(combat) = &mut self.state
            && let Some(next) = combat.reconsider(may_attack, &mut self.shared, tick)
        {
            self.move_on(next);
        }
    }

    fn forget_unvisited_oddity(&mut self, tick: &mut GuardTick<impl GuardScene>) {
        let current = self
            .shared
            .stimulus
            .filter(Stimulus::is_odd)
            .and_then(|stimulus| stimulus.memory.target);
        if let Some(oddity) = self.shared.oddity.take_if(|oddity| Some(*oddity) != current) {
            tick.blackboard.evidence.shift_remove(&oddity);
        }
    }

    fn renew_caution(&mut self, tick: &GuardTick<impl GuardScene>) {
        let time = match tick.blackboard.since_evidence {
            _ if tick.senses.alarm >= 1.0 => tick.settings.caution_time,
            Some(since) => tick.settings.caution_time - since,
            None => 0.0,
        };
        self.shared.caution_left = self.shared.caution_left.max(time);
    }

    /// Takes in what has become of the alert's memory since the last tick.
    fn take_news(&mut self, tick: &mut GuardTick<impl GuardScene>) {
        // A game that gives an order as a search ends has not asked for the reset that comes with that end.
        let is_new_order = |stimulus: Stimulus| {
            stimulus.cause == Cause::Order && stimulus.memory.age <= tick.delta.into()
        };
        match (tick.senses.news, tick.senses.memory) {
            (Some(News::Reset), _)
                if self.shared.stimulus.is_some_and(|stimulus| !is_new_order(stimulus)) =>
            {
                self.shared.stimulus = None;
                with_mode!(&mut self.state, mode => mode.restart());
                self.yield_body();
            }
            (Some(News::Stimulus), Some((memory, source))) => self.consider(memory, source, tick),
            _ => {}
        }
        // The level also rises without news, when the game raises it.
        let alarm = tick.senses.alarm;
        if let Some(stimulus) = &mut self.shared.stimulus
            && alarm > stimulus.alarm
            && stimulus.cause != Cause::Order
        {
            stimulus.alarm = alarm;
            stimulus.is_new |= stimulus.is_alarming();
        }
    }

    /// Makes a new memory the guard's stimulus, unless the one that it has matters more.
    fn consider(&mut self, memory: Memory, source: Source, tick: &mut GuardTick<impl GuardScene>) {
        let senses = &mut tick.senses;
        let cause = match source {
            Source::Noise => Cause::Noise,
            Source::Squad => Cause::Told,
            Source::Sight if senses.contact.is_some() => Cause::Sight,
            Source::Sight => Cause::Report,
        };
        let is_target_gone = memory.target.is_some_and(|target| !tick.scene.is_active(target));
        if cause == Cause::Told && is_target_gone {
            return;
        }
        let mut alarm = senses.alarm;
        if let Some(current) = self.shared.stimulus {
            let is_fighting = matches!(self.state, State::Combat(_));
            let is_someone_else = senses.is_per_target && current.target() != memory.target;
            // Only a new sighting draws a guard from a spot that it saw someone get into.
            let is_sure_of_spot = current.cause == Cause::HidingSpot
                && (cause != Cause::Sight || current.memory.age < MIND.hiding_grace);
            let is_bystander =
                is_fighting && is_someone_else && cause == Cause::Sight && alarm < 1.0;
            if is_sure_of_spot || is_bystander {
                if cause == Cause::Sight {
                    // The one in view is not the one that the guard is after, so its mode must not see them.
                    senses.contact = None;
                    senses.alarm = 0.0;
                }
                return;
            }
            if is_fighting
                && memory.target.is_some()
                && current.target().is_some_and(|old| Some(old) != memory.target)
            {
                // The guard's place and its way were chosen for the last target.
                self.state.interrupt();
                self.shared.commands.stand();
            }
            if (is_fighting || self.state.mode() == Mode::Look) && !is_someone_else {
                alarm = alarm.max(current.alarm);
            }
        }
        self.shared.stimulus = Some(Stimulus::new(memory, cause, alarm));
    }

    fn has_time_for_evidence(&self, tick: &GuardTick<impl GuardScene>) -> bool {
        let mode = self.state.mode();
        let is_occupied = self.shared.stimulus.is_some_and(|stimulus| {
            // A find that the guard has not walked over to yet would be forgotten for the next.
            let is_unvisited = stimulus.cause == Cause::Evidence && mode != Mode::Search;
            stimulus.is_new || tick.senses.contact.is_some() || is_unvisited
        });
        let is_busy =
            matches!(mode, Mode::Chase | Mode::Attack | Mode::Flee) || self.shared.has_leader;
        !is_occupied && !is_busy && self.is_due(3)
    }

    fn look_for_evidence(&mut self, tick: &mut GuardTick<impl GuardScene>) {
        let known = &tick.blackboard.evidence;
        // Only a guard with nothing better to do bothers with what is merely odd.
        let heeds_oddities = self.state.is_idle() && tick.settings.role != Role::Civilian;
        let is_wanted = |find: &Find| {
            (heeds_oddities || find.severity >= MIND.odd_severity) && !known.contains(&find.node)
        };
        let Some(Find { node, place, severity, is_door }) = tick.scene.evidence_in_sight(is_wanted)
        else {
            return;
        };
        let (cause, remark) = match severity < MIND.odd_severity {
            _ if is_door => (Cause::OpenDoor, Remark::Odd),
            true => (Cause::Oddity, Remark::Odd),
            false => (Cause::Evidence, Remark::FoundBody),
        };
        let stimulus = Stimulus::new(Memory::at(place, Some(node)), cause, MIND.investigate_alarm);
        let search_time = (severity != 1.0).then_some(severity * tick.settings.search_time);
        self.shared.stimulus = Some(Stimulus { search_time, ..stimulus });
        tick.blackboard.evidence.insert(node);
        if stimulus.is_odd() {
            self.shared.oddity = Some(node);
        } else {
            tick.blackboard.since_evidence = Some(0.0);
        }
        tick.events.extend([GuardEvent::EvidenceFound(node), GuardEvent::Remarked(remark)]);
    }

    fn answer(&mut self, stimulus: Stimulus, tick: &mut GuardTick<impl GuardScene>) {
        let is_in_view = stimulus.cause == Cause::Sight
            && tick.senses.has_suspect_in_view()
            && self.shared.may_change_mode();
        let stays = self.is_held_by_leash(&stimulus, tick)
            || self.state.mode() == Mode::Follow && !stimulus.is_alarming();
        let next = if stays {
            self.state.mode()
        } else {
            mode_for(&stimulus, is_in_view, self.state.mode(), tick.settings.role)
        };
        if next == self.state.mode() {
            with_mode!(&mut self.state, mode => mode.take_up(&stimulus, tick));
        } else {
            self.switch_to(next);
            match stimulus.cause {
                Cause::Sight => tick.events.push(GuardEvent::Remarked(Remark::Saw)),
                Cause::Noise => tick.events.push(GuardEvent::Remarked(Remark::Heard)),
                _ => {}
            }
        }
        self.shared.stimulus = Some(Stimulus { is_new: false, ..stimulus });
    }
}

/// The transition table: the mode that a new stimulus calls for. The first row that fits counts.
fn mode_for(stimulus: &Stimulus, is_in_view: bool, current: Mode, role: Role) -> Mode {
    let is_evidence = stimulus.cause == Cause::Evidence;
    match current {
        _ if role == Role::Civilian && (stimulus.is_alarming() || is_evidence) => Mode::Flee,
        Mode::Chase | Mode::Attack | Mode::Flee => current,
        // Footsteps lead a search on, and do not end it.
        Mode::Search if stimulus.cause == Cause::Noise => Mode::Search,
        _ if stimulus.is_alarming() && !is_evidence => Mode::Chase,
        Mode::Search if stimulus.is_find() || is_in_view => Mode::Investigate,
        Mode::Search | Mode::Investigate => current,
        _ => Mode::Look,
    }
}
