//! A mind's state, its tick, and what the game can do to it.

use super::scene::{GuardScene, Progress, Senses};
use crate::base::saved_state::{Cause, Mode, News, Stage};
use crate::base::{NodeId, Random};
use crate::behaviour::watch::Watch;
use crate::perception::Memory;
use glam::Vec3;

/// Seconds between two pulses, on which it does what is too costly for every tick.
const PULSE: f32 = 0.1;
/// A goal that moves less than this is the same one.
pub const SAME_GOAL: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    #[default]
    Melee,
    Ranged,
    Civilian,
}

#[derive(Clone, Copy, Debug)]
pub struct Temper {
    pub role: Role,
    pub walk_speed: f32,
    pub run_speed: f32,
    pub attack_range: f32,
    pub look_time: f32,
    pub search_time: f32,
    pub caution_time: f32,
    /// Of its squad. 0 is any number.
    pub max_attackers: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remark {
    Saw,
    Heard,
    Lost,
    FoundBody,
    GaveUp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GuardEvent {
    WaypointReached(usize),
    EvidenceFound(NodeId),
    /// It has opened a hiding spot.
    Checked(NodeId),
    Remarked(Remark),
    /// Its alert is to be reset.
    CalmedDown,
    Told(NodeId, Memory),
}

/// Where its body is to go.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stride {
    #[default]
    Stand,
    /// It stops `within` that distance, or its agent's own if that is less.
    To {
        place: Vec3,
        speed: f32,
        within: f32,
    },
    After {
        target: NodeId,
        speed: f32,
        within: f32,
    },
}

/// What it is acting on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lead {
    /// Its target is the body for evidence, and the spot for a hiding spot.
    pub memory: Memory,
    pub cause: Cause,
    /// The highest share of the threshold that it has come to.
    pub alarm: f32,
    /// It has yet to be answered.
    pub is_new: bool,
}

impl Lead {
    /// The character that it is about.
    pub fn quarry(&self) -> Option<NodeId> {
        self.memory.target.filter(|_| !matches!(self.cause, Cause::Evidence | Cause::HidingSpot))
    }
}

/// One guard's part in one tick.
pub struct Turn<'a, S> {
    pub guard: NodeId,
    pub temper: Temper,
    pub senses: Senses,
    pub scene: &'a S,
    pub watch: &'a mut Watch,
    pub events: &'a mut Vec<GuardEvent>,
    pub delta: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Mind {
    pub(super) mode: Mode,
    pub(super) mode_time: f32,
    pub(super) stage: Stage,
    pub(super) stage_time: f32,
    pub(super) lead: Option<Lead>,
    /// The place that its stage is about.
    pub(super) goal: Option<Vec3>,
    /// The hiding spot, or the helper, at that place.
    pub(super) subject: Option<NodeId>,
    pub(super) stride: Stride,
    /// The place of the last stride, which the body's progress is about.
    pub(super) bound_for: Option<Vec3>,
    /// The point that it faces in place of its way.
    pub(super) look: Option<Vec3>,
    pub(super) look_left: f32,
    /// Where it has stood and for how long, and where it steps away to.
    pub(super) stood_at: Vec3,
    pub(super) stood_for: f32,
    pub(super) way_out: Option<Vec3>,
    /// It has left its route or post.
    pub(super) is_away: bool,
    pub(super) has_chased: bool,
    pub(super) post_facing: Option<Vec3>,
    pub(super) waypoint: usize,
    pub(super) is_backward: bool,
    pub(super) luck: u32,
    pub(super) search: Option<u32>,
    pub(super) search_left: f32,
    pub(super) caution_left: f32,
    /// Seconds since the last pulse, and how many there have been.
    pub(super) pulse: f32,
    pub(super) pulses: u32,
}

impl Mind {
    /// Guards with different seeds pulse on different ticks.
    pub fn seed(&mut self, seed: u64) {
        let mut random = Random::with_seed(seed);
        (self.luck, self.pulse, self.pulses) =
            (random.u32(..), random.f32() * PULSE, random.u32(..64));
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn stride(&self) -> Stride {
        self.stride
    }

    pub fn look(&self) -> Option<Vec3> {
        self.look
    }

    pub fn search(&self) -> Option<u32> {
        self.search
    }

    /// Where the last thing that it sensed or was told of is.
    pub fn lead_position(&self) -> Option<Vec3> {
        self.lead.map(|lead| lead.memory.position)
    }

    /// Whom it is after.
    pub fn target(&self) -> Option<NodeId> {
        self.lead?.quarry()
    }

    /// The place that it has taken for its own.
    pub fn claim(&self) -> Option<Vec3> {
        self.goal
            .filter(|_| matches!(self.stage, Stage::Circle | Stage::Aim | Stage::Duck | Stage::Run))
    }

    pub fn is_taking_cover(&self) -> bool {
        self.stage == Stage::Duck
    }

    pub fn is_cautious(&self) -> bool {
        self.caution_left > 0.0
    }

    /// Whether this tick is one of the few in each second that are for costly work.
    pub fn is_pulse(&self, one_in: u32) -> bool {
        self.pulse == 0.0 && self.pulses.is_multiple_of(one_in)
    }

    /// The first half of a tick, in which it takes in its senses and may change its mode.
    pub fn perceive(&mut self, turn: &mut Turn<impl GuardScene>) {
        let delta = turn.delta;
        (self.mode_time, self.stage_time) = (self.mode_time + delta, self.stage_time + delta);
        self.look_left = (self.look_left - delta).max(0.0);
        self.caution_left = (self.caution_left - delta).max(0.0);
        self.lead.iter_mut().for_each(|lead| lead.memory.age += f64::from(delta));
        self.pulse += delta;
        if self.pulse >= PULSE - 1e-4 {
            (self.pulse, self.pulses) = (0.0, self.pulses.wrapping_add(1));
        }
        if self.post_facing.is_none() {
            self.post_facing = Some(turn.scene.facing());
        }
        if turn.senses.shift != Vec3::ZERO {
            self.shift(turn.senses.shift);
            turn.watch.shift(turn.senses.shift);
        }
        if self.mode != Mode::Search {
            self.search.take().inspect(|&id| turn.watch.leave_search(id, turn.guard));
        }
        if self.mode != Mode::Down {
            self.react(turn);
        } else if turn.senses.news == Some(News::Stimulus) || turn.senses.alarm > 0.0 {
            turn.events.push(GuardEvent::CalmedDown);
        }
        if self.has_chased && matches!(self.mode, Mode::Chase | Mode::Attack | Mode::Search) {
            turn.watch.since_hunt = Some(0.0);
        }
    }

    /// The second half, which a script may do in its place.
    pub fn act(&mut self, turn: &mut Turn<impl GuardScene>) {
        if self.step_away(turn) {
            return;
        }
        match self.mode {
            Mode::Patrol => self.patrol(turn),
            Mode::GoHome => self.go_home(turn),
            Mode::Look => self.stare(turn),
            Mode::Investigate => self.investigate(turn),
            Mode::Search => self.search_about(turn),
            Mode::Chase | Mode::Attack => self.fight(turn),
            Mode::Flee => self.flee(turn),
            Mode::Down | Mode::Manual => {}
        }
    }

    /// Lets go of its body, which a script is moving.
    pub fn yield_body(&mut self) {
        (self.goal, self.look, self.way_out) = (None, None, None);
        self.stand();
    }

    /// At once, and at the game's word. Without a lead, it takes the `place` where it stands for one.
    pub fn change_mode(&mut self, mode: Mode, place: Vec3, search_time: f32, caution_time: f32) {
        if self.mode == Mode::Down {
            self.caution_left = caution_time;
        }
        match mode {
            Mode::Down => self.lead = None,
            Mode::Patrol | Mode::GoHome | Mode::Manual => {}
            _ => {
                let memory = Memory::at(place, None);
                self.lead.get_or_insert(Lead {
                    memory,
                    cause: Cause::Report,
                    alarm: 0.0,
                    is_new: false,
                });
            }
        }
        self.enter(mode);
        self.search_left = search_time;
    }

    /// It is to have no more ticks for now.
    pub fn break_off(&mut self) {
        if self.mode == Mode::Attack {
            self.enter(Mode::Chase);
        }
        self.stand();
    }

    /// It has seen its target get into a hiding spot.
    pub fn see_hide(&mut self, spot: NodeId, place: Vec3) {
        let alarm = self.lead.map_or(0.0, |lead| lead.alarm);
        let memory = Memory::at(place, Some(spot));
        self.lead = Some(Lead { memory, cause: Cause::HidingSpot, alarm, is_new: true });
    }

    pub(super) fn enter(&mut self, mode: Mode) {
        let is_fight = |mode: Mode| matches!(mode, Mode::Chase | Mode::Attack);
        if mode == self.mode {
            return;
        }
        if !(is_fight(mode) && is_fight(self.mode)) {
            self.begin(Stage::Approach);
            self.yield_body();
        }
        (self.mode, self.mode_time) = (mode, 0.0);
        self.has_chased = is_fight(mode) || self.has_chased && mode == Mode::Search;
        self.is_away = mode != Mode::Patrol && (self.is_away || mode != Mode::Look);
        if matches!(mode, Mode::Patrol | Mode::GoHome) {
            self.lead.take_if(|lead| !lead.is_new);
        }
    }

    pub(super) fn begin(&mut self, stage: Stage) {
        (self.stage, self.stage_time, self.goal, self.subject) = (stage, 0.0, None, None);
    }

    pub(super) fn stand(&mut self) {
        (self.stride, self.bound_for) = (Stride::Stand, None);
    }

    pub(super) fn go(&mut self, senses: &Senses, place: Vec3, speed: f32, within: f32) -> Progress {
        self.stride = Stride::To { place, speed, within };
        let is_same =
            self.bound_for.replace(place).is_some_and(|last| last.distance(place) < SAME_GOAL);
        if is_same { senses.progress } else { Progress::Underway }
    }

    /// From 0 to 1.
    pub(super) fn roll(&mut self) -> f32 {
        let mut random = Random::with_seed(self.luck.into());
        self.luck = random.u32(..);
        random.f32()
    }

    fn shift(&mut self, by: Vec3) {
        let lead = self.lead.iter_mut().map(|lead| &mut lead.memory.position);
        let places = [&mut self.goal, &mut self.bound_for, &mut self.look, &mut self.way_out]
            .into_iter()
            .flatten();
        lead.chain(places).for_each(|place| *place += by);
        self.stood_at += by;
    }
}
