//! The leash, which keeps a guard from chasing too far from its leader, its route or its post.

use super::mind::Mind;
use super::modes::Mode;
use super::stimulus::Stimulus;
use super::tick::{GuardEvent, GuardScene, GuardTick, Remark};
use super::tuning::FOLLOW;
use glam::Vec3;

impl Mind {
    /// Sends a guard home from a hunt that has taken it beyond its leash, and leads no nearer.
    pub(super) fn tug_leash(&mut self, tick: &mut GuardTick<impl GuardScene>) {
        let Some(stimulus) =
            self.shared.stimulus.filter(|_| self.state.is_hunting() && self.is_due(1))
        else {
            return;
        };
        let is_searching = self.state.mode() == Mode::Search;
        if is_beyond_leash(tick.senses.feet, tick)
            && (is_searching || is_beyond_leash(stimulus.memory.position, tick))
            && self.shared.may_change_mode()
        {
            tick.events.push(GuardEvent::Remarked(Remark::GaveUp));
            self.shared.is_at_end_of_leash = true;
            self.switch_to(Mode::GoHome);
        }
    }

    /// Whether a guard that has broken off a chase is to let a stimulus be. If not, it would run to and fro.
    pub(super) fn is_held_by_leash(
        &mut self,
        stimulus: &Stimulus,
        tick: &GuardTick<impl GuardScene>,
    ) -> bool {
        if !self.shared.is_at_end_of_leash {
            return false;
        }
        let [feet, place] = [tick.senses.feet, stimulus.memory.position];
        let can_attack =
            feet.distance(place) < tick.settings.attack_range && !is_beyond_leash(feet, tick);
        self.shared.is_at_end_of_leash = is_beyond_leash(place, tick);
        self.shared.is_at_end_of_leash && !can_attack && !self.state.is_hunting()
    }
}

fn is_beyond_leash(place: Vec3, tick: &GuardTick<impl GuardScene>) -> bool {
    let settings = &tick.settings;
    let length = match tick.senses.leader {
        _ if settings.leash_distance > 0.0 => settings.leash_distance,
        Some(_) => FOLLOW.leash_factor * settings.follow_distance,
        None => return false,
    };
    distance_from_home(place, tick).is_some_and(|distance| distance > length)
}

/// The straight distance from the guard's leader, or else from the nearest leg of its route, or else from its post.
fn distance_from_home(place: Vec3, tick: &GuardTick<impl GuardScene>) -> Option<f32> {
    if let Some(leader) = tick.senses.leader {
        return Some(leader.feet.distance(place));
    }
    let (_, count) = tick.scene.route();
    let stops =
        Vec::from_iter((0..count).filter_map(|index| Some(tick.scene.waypoint(index)?.place)));
    let from_leg = |(&from, &to): (&Vec3, &Vec3)| {
        let share = (place - from).dot(to - from) / from.distance_squared(to).max(1e-6);
        place.distance(from.lerp(to, share.clamp(0.0, 1.0)))
    };
    let legs = stops.iter().zip(stops.iter().cycle().skip(1));
    legs.map(from_leg).reduce(f32::min).or_else(|| Some(tick.scene.post()?.distance(place)))
}
