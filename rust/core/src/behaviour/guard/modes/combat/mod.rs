//! The guard fights: it chases its target, and attacks when it is in range and holds an attack token.
//!
//! `Chase` and `Attack` are one type, because the guard moves alike in both. The difference is only
//! that the game is told to deal damage.

mod advance;
mod melee;
mod ranged;
mod swoop;

use super::mode::{GuardMode, Mode, Namer, Staged, Transition};
use super::search::search_duration;
use crate::agent::movement::ARRIVAL_HEIGHT;
use crate::base::{NodeId, flat_distance};
use crate::behaviour::attack_tokens::TokenRequest;
use crate::behaviour::guard::commands::MoveResult;
use crate::behaviour::guard::settings::Role;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::stimulus::{Cause, Stimulus};
use crate::behaviour::guard::teammates::is_teammate_in_line;
use crate::behaviour::guard::tick::{GuardScene, GuardTick, Senses};
use crate::behaviour::guard::tuning::COMBAT;
use crate::behaviour::guard::way::Way;
use crate::perception::Memory;
use crate::tactics::Cover;
use glam::Vec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum CombatStage {
    /// The guard runs at its target, or to where that was last known to be.
    #[default]
    Approach,
    /// The guard opens the hiding spot that it saw its target get into.
    OpenSpot,
    /// The guard has no path to its target, and goes to the end of the path that there is.
    Blocked,
    /// The guard holds a place in a ring round its target.
    Ring,
    /// A ranged guard goes to a place and shoots from it.
    Shoot,
    /// A ranged guard goes to cover and stays there for a moment.
    Cover,
    /// The guard is under fire, and goes from cover to cover to get into range.
    Advance,
    /// A flying guard has struck, and climbs away for its next dive.
    PullUp,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Combat {
    pub is_attacking: bool,
    pub stage: Staged<CombatStage>,
    /// The guard's place in the ring, to shoot from or in cover. While `Blocked`, where the target was.
    pub place: Option<Vec3>,
    /// The target for whose attack token the guard waits in the ring. `None` if it waits for a path.
    pub awaited: Option<NodeId>,
    /// The guard's cover hides it only while it crouches.
    pub is_cover_low: bool,
    /// The rest of the guard's advance.
    pub way: Way,
    /// Where the target was when the guard last planned an advance on it.
    pub advanced_on: Option<Vec3>,
    /// A teammate stands between the guard and its target in this tick.
    pub is_line_taken: bool,
}

impl GuardMode for Combat {
    fn mode(&self) -> Mode {
        if self.is_attacking { Mode::Attack } else { Mode::Chase }
    }

    fn update(
        &mut self,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        let stimulus = &shared.stimulus?;
        let place = stimulus.memory.position;
        let stage = self.stage.current;
        let sees = sees_target(stimulus, &tick.senses);
        let has_token = self.request_token(stimulus, shared, tick).is_some();
        let is_ranged = tick.settings.role == Role::Ranged && stimulus.target().is_some();
        let is_recent = stimulus.memory.age < COMBAT.cold_age;
        let is_near = flat_distance(place, tick.senses.feet)
            < tick.settings.attack_range + COMBAT.engage_margin * tick.senses.scale;
        shared.commands.look_at = (sees || stage != CombatStage::Approach).then_some(place);

        if stimulus.cause == Cause::HidingSpot {
            if stage != CombatStage::OpenSpot {
                return self.run_to_stimulus(stimulus, shared, tick);
            }
            shared.open_known_spot(self.stage.time, tick);
            return None;
        }
        if self.pull_up(stimulus, shared, tick) || self.advance_under_fire(stimulus, shared, tick) {
            return None;
        }
        if is_ranged && matches!(stage, CombatStage::Shoot | CombatStage::Cover) {
            self.exchange_fire(stimulus, has_token, shared, tick);
            return None;
        }
        let has_place = if is_ranged && is_near && is_recent {
            self.find_firing_place(stimulus, shared, tick)
        } else {
            Some(false)
        };
        if has_place == Some(true) {
            return None;
        }
        if is_ranged && sees && self.has_no_reason_to_close_in(stimulus, tick) {
            if has_place.is_some() {
                self.begin(CombatStage::Shoot, Some(tick.senses.feet));
            }
            shared.commands.stand();
            return None;
        }
        let is_wait_over =
            self.stage.time >= COMBAT.ring_time || has_token && self.awaited.is_some();
        if stage == CombatStage::Ring && is_recent && !is_wait_over {
            self.hold_ring_place(shared, tick);
        } else if sees && has_token {
            self.close_in(stimulus, shared, tick);
        } else if sees && is_near {
            self.join_ring(stimulus, melee::RingReason::NoToken, shared, tick);
        } else {
            return self.run_to_stimulus(stimulus, shared, tick);
        }
        None
    }

    fn describe(&self, shared: &SharedState, name: Namer) -> String {
        let target = name(shared.stimulus.and_then(|stimulus| stimulus.target()));
        match self.stage.current {
            _ if self.is_attacking => format!("It attacks {target}"),
            CombatStage::Ring if self.awaited.is_some() => {
                format!("It waits for its turn at {target}")
            }
            CombatStage::Ring => format!("It paces, with no way to {target}"),
            CombatStage::Advance if self.is_holding() => {
                format!("It waits in cover for its turn to advance on {target}")
            }
            CombatStage::Advance => format!("It advances on {target} from cover to cover"),
            _ if self.is_line_taken => format!("It has a teammate between it and {target}"),
            CombatStage::PullUp => format!("It climbs away to dive at {target} again"),
            CombatStage::Shoot => format!("It takes a place to shoot at {target} from"),
            CombatStage::Cover => format!("It takes cover from {target}"),
            _ if shared.commands.is_following() => format!("It chases {target}"),
            _ => "It runs there".to_owned(),
        }
    }

    fn pass_time(&mut self, delta: f32) {
        self.stage.time += delta;
    }

    fn restart(&mut self) {
        self.begin(CombatStage::Approach, None);
    }

    fn is_meant_to_stand(&self, _: &SharedState) -> bool {
        self.is_attacking || self.stage.current == CombatStage::Shoot && self.is_line_taken
    }

    fn claim(&self) -> Option<Vec3> {
        self.way.end().or(self.place).filter(|_| self.stage.current != CombatStage::Blocked)
    }

    fn interrupt(&mut self) {
        self.restart();
        self.advanced_on = None;
    }

    fn forget_place(&mut self) {
        self.place = None;
    }

    fn shift(&mut self, by: Vec3) {
        self.place = self.place.map(|place| place + by);
        self.advanced_on = self.advanced_on.map(|place| place + by);
        self.way.shift(by);
    }
}

impl Combat {
    /// Starts or ends the attack, and returns the search to go on to if the target is down or gone.
    /// This runs in the first half of the tick, so that it works when a script moves the body too.
    pub fn reconsider(
        &mut self,
        may_attack: bool,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        follow_lift(&mut shared.stimulus.as_mut()?.memory, tick);
        let stimulus = shared.stimulus?;
        if stimulus.target().is_some_and(|target| !tick.scene.is_active(target)) {
            return search_for_others(stimulus, shared, tick);
        }
        let is_near = tick.senses.feet.distance(stimulus.memory.position)
            < COMBAT.queue_range * tick.settings.attack_range;
        let girth =
            if self.is_attacking { COMBAT.line_girth_to_stop } else { COMBAT.line_girth_to_start };
        // A game shoots at where the target is now, which a detector that looks a few times a second lags behind.
        let aim = || Some(tick.scene.position_of(stimulus.target()?)? + tick.senses.target_to_feet);
        self.is_line_taken = is_near
            && tick.senses.contact.is_some()
            && aim().is_some_and(|aim| is_teammate_in_line(aim, girth, tick));
        let held_for = may_attack.then(|| self.request_token(&stimulus, shared, tick)).flatten();
        let wants_to = held_for.is_some_and(|time| time > COMBAT.token_handover)
            && self.distance_out_of_range(&stimulus, shared, tick) == 0.0;
        let may_change = shared.may_change_mode();
        // The detector may still count a target as seen for a while, so the line is tested anew in each tick.
        let has_line = || {
            may_attack
                && !self.is_line_taken
                && !matches!(self.stage.current, CombatStage::Cover | CombatStage::PullUp)
                && stimulus.target().is_some_and(|target| tick.scene.has_in_sight(target))
        };
        let goes_on = if may_change { wants_to } else { self.is_attacking };
        let attacks = goes_on && has_line();
        if attacks != self.is_attacking {
            self.set_attacking(attacks, shared);
        }
        None
    }

    /// The cover that the guard is in or on its way to.
    pub fn cover(&self) -> Option<Cover> {
        let is_in_cover = self.stage.current == CombatStage::Cover || self.is_holding();
        Some(Cover { place: self.place.filter(|_| is_in_cover)?, is_low: self.is_cover_low })
    }

    /// Whether the guard has no way to get at its target.
    pub fn is_thwarted(&self) -> bool {
        self.stage.current == CombatStage::Ring && self.awaited.is_none() && !self.is_attacking
    }

    /// To the game this is a change of mode, so it restarts the mode's time.
    pub fn set_attacking(&mut self, is_attacking: bool, shared: &mut SharedState) {
        self.is_attacking = is_attacking;
        shared.mode_time = 0.0;
    }

    fn begin(&mut self, stage: CombatStage, place: Option<Vec3>) {
        self.stage.begin(stage);
        self.place = place;
        self.awaited = None;
        self.is_cover_low = false;
        self.way.points.clear();
    }

    /// Metres that the guard is from having its target in range, or 0 if it has.
    fn distance_out_of_range(
        &self,
        stimulus: &Stimulus,
        shared: &SharedState,
        tick: &GuardTick<impl GuardScene>,
    ) -> f32 {
        let gap = stimulus.memory.position - tick.senses.feet;
        // A large target is touched before its middle is in range. One that is higher up may stand on a wide box.
        let is_on_the_ground = gap.dot(tick.senses.up) < COMBAT.perch_height;
        if shared.commands.is_following()
            && tick.senses.move_result == MoveResult::Arrived
            && is_on_the_ground
        {
            return 0.0;
        }
        let range = tick.settings.attack_range;
        let reach = range * if self.is_attacking { COMBAT.attack_end } else { COMBAT.attack_start };
        let across = (gap.with_y(0.0).length() - reach).max(0.0);
        let rise = (gap.y.abs() - range.max(ARRIVAL_HEIGHT)).max(0.0);
        across + rise
    }

    /// Asks for an attack token, and returns for how long the guard has held it. A guard that does not
    /// see its target, or is a shooter that could not use one now, does not ask.
    fn request_token(
        &self,
        stimulus: &Stimulus,
        shared: &SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<f32> {
        let is_idle_shooter = tick.settings.role == Role::Ranged
            && (self.is_line_taken || self.stage.current == CombatStage::Cover);
        if !sees_target(stimulus, &tick.senses)
            || is_idle_shooter
            || self.stage.current == CombatStage::PullUp
        {
            return None;
        }
        let request = TokenRequest {
            guard: tick.guard,
            target: stimulus.target()?,
            distance: self.distance_out_of_range(stimulus, shared, tick),
            waited: if self.is_attacking { 0.0 } else { shared.mode_time },
        };
        tick.blackboard.tokens.request(request, tick.settings.max_attackers)
    }
}

fn sees_target(stimulus: &Stimulus, senses: &Senses) -> bool {
    senses.contact.is_some()
        && stimulus.cause == Cause::Sight
        && stimulus.is_alarming()
        && stimulus.memory.age < COMBAT.cold_age
}

/// Ends a fight whose target is down or gone with a short search for anyone else.
fn search_for_others(
    stimulus: Stimulus,
    shared: &mut SharedState,
    tick: &GuardTick<impl GuardScene>,
) -> Option<Transition> {
    if !shared.may_change_mode() {
        return None;
    }
    let memory = Memory::at(stimulus.memory.position, None);
    shared.stimulus = Some(Stimulus { memory, ..stimulus });
    let duration = search_duration(&stimulus, true, tick) * COMBAT.after_fight_share;
    Some(Transition::SearchHere { duration, is_after_chase: true })
}

/// Moves the memory of a target that a lift has just taken out of sight to the lift's next landing.
fn follow_lift(memory: &mut Memory, tick: &GuardTick<impl GuardScene>) {
    let is_just_lost = tick.senses.contact != Some(true) && memory.age < COMBAT.lift_guess_time;
    let rise = memory.velocity.dot(tick.senses.up);
    if !is_just_lost || rise.abs() <= COMBAT.min_lift_speed {
        return;
    }
    let Some(end) = tick.scene.ride_end(memory.position, rise, tick.senses.up) else { return };
    // A place in the shaft would be taken for the car, wherever that has gone by then.
    let landing = tick
        .scene
        .position_query(|query| query.context.graph.landing_near(end, COMBAT.landing_reach));
    memory.position = landing.flatten().unwrap_or(end);
    memory.velocity = Vec3::ZERO;
}
