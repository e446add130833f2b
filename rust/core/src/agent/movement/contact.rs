//! What a body has run into, and for how long it has been pressing on that.

use super::ObstacleKind;
use crate::base::{NodeId, tuning};

tuning! {
    /// When a body leans on what it has run into.
    CONTACT: ContactSettings {
        /// Seconds without a touch after which a contact is over. A crate that is pushed slides ahead for a moment.
        grace: f32 = 0.4,
        /// Seconds of contact after which a loose prop is pushed. With less, a crate that is only brushed flies off.
        push_delay: f32 = 0.15,
        /// Seconds of contact after which the body tries to get round again. With more, it pushes a crate across the room.
        push_time: f32 = 2.5,
        /// Seconds of pushing in vain after which the body pushes to each side in turn, to work a wedged prop loose.
        wedge_time: f32 = 0.2,
        /// Radians by which it then pushes aside, and the seconds of one swing there and back.
        swing: f32 = 2.0,
        swing_time: f32 = 1.2,
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    met: Option<NodeId>,
    /// Seconds since the contact began, and since the last touch.
    age: f32,
    since_touch: f32,
    kind: ObstacleKind,
    /// Seconds for which the body has not got on at all.
    wedged_for: f32,
}

impl Contact {
    pub fn pass_time(&mut self, delta: f32) {
        self.age += delta;
        self.since_touch += delta;
    }

    /// Notes a touch. `stalled_for` is this tick's length if the body has not got on in it, and otherwise 0.
    pub fn touch(&mut self, node: NodeId, kind: ObstacleKind, stalled_for: f32) {
        // A body that is wedged between a wall and something else meets them in turn, and the wall must not end that contact.
        if kind == ObstacleKind::Level && self.pressed_kind().is_some_and(|pressed| pressed != kind)
        {
            self.wedged_for += stalled_for;
            return;
        }
        // A body that presses on two crates touches them in turn, which is one push.
        let is_same_push = kind == ObstacleKind::LooseProp && self.pressed_kind() == Some(kind);
        let earlier =
            if is_same_push || self.touching() == Some(node) { *self } else { Self::default() };
        let wedged_for = earlier.wedged_for + stalled_for;
        *self = Self { met: Some(node), age: earlier.age, since_touch: 0.0, kind, wedged_for };
    }

    /// Radians between the body's way and the direction in which it pushes.
    pub fn push_angle(&self) -> f32 {
        let phase = (self.wedged_for - CONTACT.wedge_time).max(0.0) / CONTACT.swing_time;
        CONTACT.swing * (phase * std::f32::consts::TAU).sin()
    }

    /// The body that was last run into, however long ago.
    pub fn met(&self) -> Option<NodeId> {
        self.met
    }

    /// The body that is being pressed on.
    pub fn touching(&self) -> Option<NodeId> {
        self.met.filter(|_| self.since_touch <= CONTACT.grace)
    }

    /// The kind of the body that is being pressed on.
    pub fn pressed_kind(&self) -> Option<ObstacleKind> {
        self.touching().map(|_| self.kind)
    }

    /// The frozen prop at which the body has been stuck for a while.
    pub fn wedged_at(&self) -> Option<NodeId> {
        self.touching()
            .filter(|_| self.kind == ObstacleKind::FrozenProp && self.wedged_for > CONTACT.grace)
    }

    /// Whether the body is up against a prop that does not give.
    pub fn is_at_fixed_prop(&self) -> bool {
        match self.pressed_kind() {
            Some(ObstacleKind::FrozenProp) => true,
            Some(ObstacleKind::LooseProp) => self.wedged_for > CONTACT.grace,
            _ => false,
        }
    }

    /// Whether a loose prop has been in the way for long enough to be pushed.
    pub fn may_push(&self) -> bool {
        self.kind == ObstacleKind::LooseProp
            && self.touching().is_some()
            && self.age >= CONTACT.push_delay
    }

    /// Whether the body walks into that prop on purpose.
    pub fn is_pushing(&self) -> bool {
        // A prop that is wedged has to be pushed for as long as it takes, and then a little further.
        let is_recent = self.since_touch <= CONTACT.grace + self.wedged_for.min(CONTACT.push_time);
        let time = CONTACT.push_delay..CONTACT.push_time + self.wedged_for;
        self.kind == ObstacleKind::LooseProp && is_recent && time.contains(&self.age)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Presses on a body for some seconds. `is_stalled` says that it does not give.
    fn pressed(kind: ObstacleKind, seconds: f32, is_stalled: bool) -> Contact {
        let mut contact = Contact::default();
        for _ in 0..(seconds / 0.01) as u32 {
            contact.pass_time(0.01);
            contact.touch(NodeId(1), kind, if is_stalled { 0.01 } else { 0.0 });
        }
        contact
    }

    #[test]
    fn only_a_loose_prop_is_pushed_and_not_at_a_brush_or_across_the_room() {
        let pushes = |kind, seconds| pressed(kind, seconds, false).is_pushing();
        assert_eq!(
            [0.05, 1.0, 4.0].map(|time| pushes(ObstacleKind::LooseProp, time)),
            [false, true, false]
        );
        assert!(!pushes(ObstacleKind::FrozenProp, 1.0) && !pushes(ObstacleKind::Character, 1.0));
    }

    #[test]
    fn a_prop_is_pushed_though_a_wall_is_met_in_every_other_tick() {
        let mut contact = Contact::default();
        for (node, kind) in [(1, ObstacleKind::LooseProp), (2, ObstacleKind::Level)].repeat(15) {
            contact.pass_time(0.01);
            contact.touch(NodeId(node), kind, 0.01);
        }
        assert!(contact.may_push() && contact.touching() == Some(NodeId(1)));
    }

    #[test]
    fn a_wedged_prop_is_pushed_on_and_to_both_sides() {
        let after = |seconds| pressed(ObstacleKind::LooseProp, seconds, true);
        assert!(after(4.0).is_pushing());
        assert!(after(0.5).push_angle() > 1.0 && after(1.1).push_angle() < -1.0);
        assert_eq!(pressed(ObstacleKind::LooseProp, 0.5, false).push_angle(), 0.0);
    }
}
