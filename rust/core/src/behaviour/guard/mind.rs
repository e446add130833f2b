//! The state machine itself: its tick, its changes of mode, and what a game can ask of it.

use super::commands::MoveCommand;
use super::detour::Detour;
use super::evasion::Evasion;
use super::modes::{GuardMode, Mode, PatrolStage, State, Transition, with_mode};
use super::settings::{GuardSettings, Role};
use super::shared::{RandomState, SharedState};
use super::stall::StallRecovery;
use super::stimulus::{Cause, Stimulus};
use super::suppression::Suppression;
use super::tick::{GuardEvent, GuardScene, GuardTick, Senses};
use super::tuning::{COMBAT, MIND, RANGED};
use super::way::Way;
use crate::base::{NodeId, Random};
use crate::behaviour::OccupancyMap;
use crate::behaviour::alert::News;
use crate::perception::Memory;
use crate::tactics::Cover;
use glam::Vec3;

#[derive(Clone, Debug, Default)]
pub struct Mind {
    /// The current mode, with what only that mode keeps.
    pub(crate) state: State,
    pub(crate) shared: SharedState,
    pub(crate) stall: StallRecovery,
    pub(crate) evasion: Option<Evasion>,
    pub(crate) suppression: Option<Suppression>,
    pub(crate) detour: Option<Detour>,
    /// A known danger is near, so the guard keeps to the shortest path, which it has checked.
    pub(crate) is_near_danger: bool,
    /// The direction in which the body must not go in this tick, because danger lies there.
    pub(crate) barred_direction: Option<Vec3>,
    /// The guard is at cover that hides it only while it crouches.
    pub(crate) is_crouching: bool,
}

impl Mind {
    /// Guards with different seeds think on different ticks, which spreads their cost.
    pub fn seed(&mut self, seed: u64) {
        let mut random = Random::with_seed(seed);
        self.shared.random = RandomState(random.u32(..));
        self.shared.clock.since_think = random.f32() * MIND.think_interval;
        self.shared.clock.thinks = random.u32(..64);
    }

    pub fn mode(&self) -> Mode {
        if self.evasion.is_some() { Mode::Evade } else { self.state.mode() }
    }

    pub fn move_command(&self) -> MoveCommand {
        match (&self.detour, self.shared.commands.movement) {
            (Some(detour), _) => detour.commands.movement,
            (None, MoveCommand::Follow { target, speed, within, .. }) if self.is_near_danger => {
                MoveCommand::Follow { target, speed, within, flanks: false }
            }
            (None, command) => command,
        }
    }

    /// The points that are left of the guard's way out of danger, round it, or from cover to cover.
    pub fn way(&self) -> impl Iterator<Item = Vec3> {
        let way: Option<&Way> = match (&self.evasion, &self.detour, &self.state) {
            (Some(evasion), ..) => Some(&evasion.way),
            (_, Some(detour), _) => Some(&detour.way),
            (.., State::Combat(combat)) => Some(&combat.way),
            _ => None,
        };
        way.into_iter().flat_map(|way| &way.points).map(|point| point.place)
    }

    /// What a roaming guard has seen of its territory, while it roams.
    pub fn territory(&self) -> Option<&OccupancyMap> {
        let is_roaming = matches!(&self.state, State::Patrol(patrol) if patrol.stage.current == PatrolStage::Roam);
        self.shared.territory.as_deref().filter(|_| is_roaming)
    }

    /// Whether the guard is looking about, and so takes its time.
    pub fn is_wary(&self) -> bool {
        matches!(self.mode(), Mode::Look | Mode::Investigate | Mode::Search)
            || self.mode() == Mode::Patrol && self.territory().is_some()
    }

    /// The point that the body is to face, if that is not the way that it goes.
    pub fn look_at(&self) -> Option<Vec3> {
        self.shared.commands.look_at
    }

    /// The id, on its blackboard, of the occupancy map that the guard is searching.
    pub fn search(&self) -> Option<u32> {
        match &self.state {
            State::Search(search) => search.map,
            _ => None,
        }
    }

    /// Where the last thing that the guard sensed or was told of is.
    pub fn stimulus_position(&self) -> Option<Vec3> {
        self.shared.stimulus.map(|stimulus| stimulus.memory.position)
    }

    /// The character that the guard is after.
    pub fn target(&self) -> Option<NodeId> {
        self.shared.stimulus?.target()
    }

    /// The place that the guard has taken, which others' position queries are to avoid.
    pub fn claim(&self) -> Option<Vec3> {
        match (&self.evasion, &self.suppression) {
            (Some(evasion), _) => evasion.way.end(),
            (_, Some(suppression)) => suppression.cover.map(|cover| cover.place),
            _ => with_mode!(&self.state, mode => mode.claim()),
        }
    }

    /// `Some` while the guard fights, with the metres within which it keeps track of its target all round.
    pub fn combat_reach(&self, settings: &GuardSettings) -> Option<f32> {
        let reach = if settings.role == Role::Melee {
            settings.attack_range * COMBAT.attack_end
        } else {
            0.0
        };
        matches!(self.state, State::Combat(_)).then_some(reach)
    }

    /// Radians by which the guard looks up. A shooter aims at where its target was, which may be on a tower. So does
    /// a flier, which otherwise watches the ground ahead.
    pub fn eye_pitch(&self, settings: &GuardSettings, senses: &Senses) -> f32 {
        let is_aiming = self.is_fighting() && settings.role == Role::Ranged
            || senses.flies && (self.is_fighting() || self.mode() == Mode::Look);
        let elevation = match self.stimulus_position().filter(|_| is_aiming) {
            Some(point) => (point - senses.feet)
                .dot(senses.up)
                .atan2(senses.level(point - senses.feet).length()),
            None => -senses
                .altitude
                .atan2(MIND.downward_gaze[usize::from(!self.is_wary())] * senses.scale),
        };
        (elevation / MIND.pitch_step).trunc() * MIND.pitch_step
    }

    /// The cover that the guard is in or on its way to.
    pub fn cover(&self) -> Option<Cover> {
        match (&self.suppression, &self.state) {
            _ if self.evasion.is_some() => None,
            (Some(suppression), _) => suppression.cover,
            (_, State::Combat(combat)) => combat.cover(),
            _ => None,
        }
    }

    pub fn is_taking_cover(&self) -> bool {
        self.cover().is_some()
    }

    pub fn is_crouching(&self) -> bool {
        self.is_crouching && self.is_taking_cover()
    }

    /// Whether the guard fights a target that it has no way to get at.
    pub fn is_thwarted(&self) -> bool {
        matches!(&self.state, State::Combat(combat) if combat.is_thwarted())
    }

    pub fn is_fighting(&self) -> bool {
        matches!(self.state, State::Combat(_))
    }

    pub fn is_cautious(&self) -> bool {
        self.shared.caution_left > 0.0
    }

    /// Whether the guard may soon ask its scene for helpers.
    pub fn needs_help(&self) -> bool {
        matches!(&self.state, State::Flee(flee) if flee.is_choosing())
    }

    /// Whether this tick is due for costly work that is done at one think in `one_in`.
    pub fn is_due(&self, one_in: u32) -> bool {
        self.shared.clock.is_due(one_in)
    }

    /// The first half of a tick, in which the guard takes in its senses and may change its mode.
    pub fn perceive(&mut self, tick: &mut GuardTick<impl GuardScene>) {
        self.shared.pass_time(tick.delta);
        self.count_down_suppression(tick.delta);
        self.shared.has_leader = tick.senses.leader.is_some();
        with_mode!(&mut self.state, mode => mode.pass_time(tick.delta));
        self.shared.route.post_facing.get_or_insert_with(|| tick.scene.facing());
        if self.state.mode() != Mode::Search {
            tick.blackboard.leave_searches(tick.guard);
        }
        if self.mode() != Mode::Down {
            // While something else steers the body, its move result says nothing of the mode's own command.
            if let Some(detour) = &self.detour {
                tick.senses.move_result = detour.move_result();
            }
            self.react(tick);
        } else if tick.senses.news == Some(News::Stimulus) || tick.senses.alarm > 0.0 {
            tick.events.push(GuardEvent::CalmedDown);
        }
        if self.state.is_hunting() {
            tick.blackboard.since_hunt = Some(0.0);
        }
    }

    /// The second half of a tick, in which the mode commands the body.
    pub fn act(&mut self, tick: &mut GuardTick<impl GuardScene>) {
        self.barred_direction = Self::step_into_danger(tick);
        if self.evade(tick) {
            return;
        }
        let had_goal = self.shared.commands.destination;
        let body_result = tick.senses.move_result;
        tick.senses.move_result = self.detour.as_ref().map_or(body_result, Detour::move_result);
        if !self.keep_head_down(tick) {
            self.update_mode(tick);
        }
        tick.senses.move_result = body_result;
        self.steer_round_danger(had_goal, tick);
        let reach = RANGED.crouch_reach * tick.senses.scale;
        self.is_crouching = self
            .cover()
            .is_some_and(|cover| cover.is_low && cover.place.distance(tick.senses.feet) < reach);
    }

    fn update_mode(&mut self, tick: &mut GuardTick<impl GuardScene>) {
        let is_meant_to_stand = with_mode!(&self.state, mode => mode.is_meant_to_stand(&self.shared))
            || self.detour.as_ref().is_some_and(Detour::is_waiting);
        if self.stall.update(is_meant_to_stand, &mut self.shared, tick) {
            return;
        }
        if let Some(next) = with_mode!(&mut self.state, mode => mode.update(&mut self.shared, tick))
        {
            self.move_on(next);
        }
    }

    pub fn start_route(&mut self, first_waypoint: usize) {
        self.shared.route.waypoint = first_waypoint;
        self.shared.route.is_backward = false;
        if let State::Patrol(patrol) = &mut self.state {
            patrol.restart();
        }
    }

    /// Stops commanding the body, which a script is moving or the next mode is about to.
    pub fn yield_body(&mut self) {
        with_mode!(&mut self.state, mode => mode.forget_place());
        self.stall.way_out = None;
        self.detour = None;
        self.shared.commands.look_at = None;
        self.shared.commands.stand();
    }

    /// Changes the mode at once, because the game says so. If the mode needs a stimulus and there is
    /// none, the `place` where the guard stands serves as one.
    pub fn change_mode(&mut self, mode: Mode, place: Vec3, search_time: f32, caution_time: f32) {
        if self.mode() == Mode::Down {
            self.shared.caution_left = caution_time;
        }
        self.suppression = None;
        if matches!(mode, Mode::Down | Mode::Manual) {
            self.evasion = None;
        }
        match mode {
            Mode::Down => self.shared.stimulus = None,
            // A guard that is released takes up again what it was after, as well as what it has sensed since.
            Mode::GoHome if self.mode() == Mode::Manual => {
                self.shared.stimulus.iter_mut().for_each(|stimulus| stimulus.is_new = true);
            }
            Mode::Patrol | Mode::GoHome | Mode::Manual | Mode::Follow | Mode::Evade => {}
            _ => {
                let memory = Memory::at(place, None);
                let report =
                    Stimulus { is_new: false, ..Stimulus::new(memory, Cause::Report, 0.0) };
                self.shared.stimulus.get_or_insert(report);
            }
        }
        let was_hunting = self.state.is_hunting();
        self.switch_to(mode);
        if let State::Search(search) = &mut self.state {
            search.time_left = search_time;
            search.is_after_chase = was_hunting;
        }
    }

    /// Sends the guard to a place, to search there with no alarm. A `search_time` of `None` is its own.
    pub fn investigate(&mut self, place: Vec3, search_time: Option<f32>) {
        let order = Stimulus::new(Memory::at(place, None), Cause::Order, 0.0);
        self.shared.stimulus = Some(Stimulus { search_time, is_new: false, ..order });
        self.suppression = None;
        self.enter(State::new(Mode::Investigate));
    }

    /// Ends any attack and stands still, because the guard is to have no more ticks for now.
    pub fn break_off(&mut self) {
        if self.mode() == Mode::Attack {
            self.switch_to(Mode::Chase);
        }
        self.evasion = None;
        self.detour = None;
        self.shared.commands.stand();
    }

    /// Tells the guard that it has seen its target get into a hiding spot.
    pub fn see_hide(&mut self, spot: NodeId, place: Vec3) {
        let alarm = self.shared.stimulus.map_or(0.0, |stimulus| stimulus.alarm);
        self.shared.stimulus =
            Some(Stimulus::new(Memory::at(place, Some(spot)), Cause::HidingSpot, alarm));
    }

    /// Changes the mode at once. A fight goes on as it stands between `Chase` and `Attack`.
    pub(super) fn switch_to(&mut self, mode: Mode) {
        if mode == self.state.mode() {
            return;
        }
        match &mut self.state {
            State::Combat(combat) if matches!(mode, Mode::Chase | Mode::Attack) => {
                combat.set_attacking(mode == Mode::Attack, &mut self.shared);
            }
            _ => self.enter(State::new(mode)),
        }
    }

    /// Enters the next mode, unless the current one has only just begun.
    pub(super) fn move_on(&mut self, next: Transition) {
        if self.shared.may_change_mode() {
            self.enter(State::from(next));
        }
    }

    fn enter(&mut self, next: State) {
        self.yield_body();
        // A companion has no route or post to go back to.
        self.state =
            if next.is_idle() && self.shared.has_leader { State::new(Mode::Follow) } else { next };
        self.shared.mode_time = 0.0;
        with_mode!(&self.state, mode => mode.enter(&mut self.shared));
    }

    /// Moves every place that the guard keeps, after an origin shift.
    pub(crate) fn shift(&mut self, by: Vec3) {
        if let Some(stimulus) = &mut self.shared.stimulus {
            stimulus.memory.position += by;
        }
        self.shared.commands.shift(by);
        self.stall.shift(by);
        self.shared.territory.iter_mut().for_each(|territory| territory.shift(by));
        self.evasion.iter_mut().for_each(|evasion| evasion.way.shift(by));
        if let Some(Suppression { cover: Some(cover), .. }) = &mut self.suppression {
            cover.place += by;
        }
        if let Some(detour) = &mut self.detour {
            detour.goal += by;
            detour.way.shift(by);
            detour.commands.shift(by);
        }
        with_mode!(&mut self.state, mode => mode.shift(by));
    }
}
