//! Looking toward a lead, walking over to it, and searching round it.

use super::mind::{GuardEvent, Mind, Remark, Role, Temper, Turn};
use super::reactions::WORTH_A_WALK;
use super::scene::{GuardScene, Progress};
use crate::base::flat_distance;
use crate::base::saved_state::{Cause, Mode, Stage};
use crate::behaviour::search_map::SearchMap;
use crate::perception::Memory;
use glam::{Quat, Vec3};

/// The share of `search_time` for a lead that came to nothing.
const BRIEF: f32 = 0.25;
/// Seconds for which it keeps running after a chase, since its target may be too.
const HOT_TRAIL: f32 = 8.0;
/// Seconds after which someone who stays in view earns a walk over, however harmless.
const LONGEST_STARE: f32 = 8.0;
/// Seconds for which it holds a glance, looks ahead between two, and keeps to a way that it has chosen.
const GLANCE_TIME: f32 = 0.9;
const GLANCE_REST: f32 = 0.9;
const RESOLVE: f32 = 1.2;
/// The cosine of the furthest that a glance strays from its way.
const WIDEST_GLANCE: f32 = 0.15;
/// Metres within which it can open a hiding spot, and seconds that this takes.
const ARMS_REACH: f32 = 2.5;
const CHECK_TIME: f32 = 0.5;

impl Mind {
    pub(super) fn time_to_search(&self, temper: &Temper) -> f32 {
        let is_serious =
            self.has_chased || self.lead.is_some_and(|lead| lead.cause == Cause::Evidence);
        temper.search_time * if is_serious { 1.0 } else { BRIEF }
    }

    /// Returns whether its mode has changed.
    pub(super) fn start_search(&mut self, temper: &Temper) -> bool {
        let has_begun = self.move_on(Mode::Search);
        if has_begun {
            self.begin(Stage::Sweep);
            self.search_left = self.time_to_search(temper);
        }
        has_begun
    }

    pub(super) fn stare(&mut self, turn: &mut Turn<impl GuardScene>) {
        let Some(lead) = self.lead else { return };
        let Temper { look_time, role, .. } = turn.temper;
        self.look = Some(lead.memory.position);
        let is_watching = turn.senses.contact.is_some();
        let is_worth_it = lead.alarm >= WORTH_A_WALK
            || lead.cause != Cause::Sight
            || is_watching && self.mode_time > LONGEST_STARE;
        if is_worth_it && role != Role::Civilian {
            if self.mode_time >= look_time || lead.cause == Cause::HidingSpot {
                self.move_on(Mode::Investigate);
            }
        } else if !is_watching && lead.memory.age as f32 >= look_time {
            self.move_on(self.way_back());
        }
    }

    pub(super) fn investigate(&mut self, turn: &mut Turn<impl GuardScene>) {
        let Some(lead) = self.lead else { return };
        let (place, Temper { walk_speed, run_speed, look_time, .. }) =
            (lead.memory.position, turn.temper);
        if self.stage == Stage::Approach {
            let is_find = matches!(lead.cause, Cause::Evidence | Cause::HidingSpot);
            let speed = if is_find { walk_speed.midpoint(run_speed) } else { walk_speed };
            self.look = turn.senses.contact.map(|_| place);
            let has_come = lead.cause == Cause::Evidence && turn.senses.feet.distance(place) < 1.5;
            if self.go(&turn.senses, place, speed, f32::MAX) != Progress::Underway || has_come {
                self.begin(Stage::Linger);
            }
        }
        if self.stage != Stage::Approach {
            self.stand();
            self.look = (flat_distance(turn.senses.feet, place) > 0.3).then_some(place);
            if lead.cause == Cause::HidingSpot {
                self.open_known_spot(turn);
            } else if lead.cause != Cause::Evidence || self.stage_time >= look_time {
                self.start_search(&turn.temper);
            }
        }
    }

    /// It stands as near as it gets to the spot that it saw someone enter.
    pub(super) fn open_known_spot(&mut self, turn: &mut Turn<impl GuardScene>) {
        let Some(lead) = self.lead.as_mut().filter(|_| self.stage_time >= CHECK_TIME) else {
            return;
        };
        let is_at_hand = turn.senses.feet.distance(lead.memory.position) < ARMS_REACH;
        turn.events
            .extend(lead.memory.target.take().filter(|_| is_at_hand).map(GuardEvent::Checked));
        (lead.cause, lead.memory.age) = (Cause::Report, 0.0);
    }

    pub(super) fn search_about(&mut self, turn: &mut Turn<impl GuardScene>) {
        let Temper { walk_speed, run_speed, .. } = turn.temper;
        let hurried =
            if self.mode_time < HOT_TRAIL { run_speed } else { walk_speed.midpoint(run_speed) };
        let speed = if self.has_chased { hurried } else { walk_speed };
        let Some(lead) = self.lead else { return };
        if self.stage == Stage::Approach {
            let speed = if lead.alarm >= 1.0 { run_speed } else { speed };
            self.look = turn.senses.contact.map(|_| lead.memory.position);
            if self.go(&turn.senses, lead.memory.position, speed, f32::MAX) != Progress::Underway {
                self.begin(Stage::Sweep);
            }
            return;
        }
        self.search_left = (self.search_left - turn.delta).max(0.0);
        if self.search_left <= 0.0 && self.stage == Stage::Sweep {
            if self.move_on(Mode::GoHome) {
                turn.events.extend([GuardEvent::Remarked(Remark::GaveUp), GuardEvent::CalmedDown]);
            }
            return;
        }
        if self.search.is_none_or(|id| turn.watch.search(id).is_none()) {
            // A body or a door does not say when the intruder left it.
            let age = if lead.cause == Cause::Evidence { 60.0 } else { lead.memory.age };
            self.search = join_search(&Memory { age, ..lead.memory }, turn);
        }
        if self.stage == Stage::Linger {
            self.check_spot(turn);
        } else {
            self.sweep(speed, turn);
        }
    }

    fn check_spot(&mut self, turn: &mut Turn<impl GuardScene>) {
        self.stand();
        self.look = self.subject.and_then(|spot| turn.scene.position_of(spot));
        if self.stage_time >= CHECK_TIME {
            turn.events.extend(self.subject.map(GuardEvent::Checked));
            self.begin(Stage::Sweep);
        }
    }

    fn sweep(&mut self, speed: f32, turn: &mut Turn<impl GuardScene>) {
        let (Turn { scene, senses, guard, .. }, feet) = (&*turn, turn.senses.feet);
        let (scene, senses, guard) = (*scene, *senses, *guard);
        let Some(map) = self.search.and_then(|id| turn.watch.use_search(id)) else {
            return self.look_about(feet, scene);
        };
        if self.is_pulse(1) {
            let (outlooks, pulses) = (scene.outlooks(), self.pulses);
            let glance = scene.position_query(|position_query| {
                outlooks
                    .into_iter()
                    .filter_map(|outlook| map.look(outlook, position_query.context, pulses))
                    .last()
            });
            self.glance(feet, glance.flatten(), scene);
            self.goal.take_if(|goal| self.stage_time > RESOLVE && map.is_cleared(*goal));
        }
        if self.goal.is_none() && self.is_pulse(1) && scene.grants_search() {
            let pick = scene
                .position_query(|position_query| {
                    map.pick((guard, feet, scene.facing()), speed, position_query)
                })
                .flatten();
            (self.goal, self.subject) =
                (pick.map(|pick| pick.place), pick.and_then(|pick| pick.spot));
            self.stage_time = 0.0;
            if pick.is_none() {
                self.look_about(feet, scene);
            }
        }
        let Some(goal) = self.goal else { return };
        if self.go(&senses, goal, speed, f32::MAX) != Progress::Underway {
            map.cross_off(goal, self.subject);
            let spot = self.subject.filter(|_| feet.distance(goal) < ARMS_REACH);
            self.begin(if spot.is_some() { Stage::Linger } else { Stage::Sweep });
            self.subject = spot;
        }
    }

    /// Turns to what it could see from here and has not, unless that is behind it.
    fn glance(&mut self, feet: Vec3, direction: Option<Vec3>, scene: &impl GuardScene) {
        if self.look_left > 0.0 || self.goal.is_none() {
            return;
        }
        if self.look.take().is_some() {
            self.look_left = GLANCE_REST;
        } else if let Some(direction) =
            direction.filter(|way| way.dot(scene.facing()) > WIDEST_GLANCE)
        {
            self.look_left = GLANCE_TIME;
            self.face(feet, direction);
        }
    }

    /// With nowhere to go.
    fn look_about(&mut self, feet: Vec3, scene: &impl GuardScene) {
        self.stand();
        if self.look_left <= 0.0 {
            let angle = (self.roll() - 0.5) * 4.0;
            self.face(feet, Quat::from_rotation_y(angle) * scene.facing());
            self.look_left = 2.0 * GLANCE_TIME;
        }
    }
}

/// `None` until it has a map and a turn to search that.
fn join_search(lead: &Memory, turn: &mut Turn<impl GuardScene>) -> Option<u32> {
    turn.watch.search_from(lead).or_else(|| {
        turn.scene.grants_search().then_some(())?;
        let spots = turn.scene.hiding_spots_near(lead.position, SearchMap::reach(lead));
        let map = turn.scene.position_query(|position_query| {
            SearchMap::spread(lead, turn.senses.feet, &spots, position_query)
        })?;
        Some(turn.watch.begin_search(map))
    })
}
