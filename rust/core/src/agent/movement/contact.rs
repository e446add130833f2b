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
        push_time: f32 = 1.5,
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
        let earlier = if self.touching() == Some(node) { *self } else { Self::default() };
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
        self.may_push() && self.age < CONTACT.push_time
    }
}
