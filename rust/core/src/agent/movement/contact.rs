//! What a body has run into, and for how long it has been pressing on that.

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
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    met: Option<NodeId>,
    /// Seconds since the contact began, and since the last touch.
    age: f32,
    since_touch: f32,
    /// What the body has met is a loose prop.
    is_loose: bool,
}

impl Contact {
    pub fn pass_time(&mut self, delta: f32) {
        self.age += delta;
        self.since_touch += delta;
    }

    pub fn touch(&mut self, node: NodeId, is_loose: bool) {
        let age = if self.touching() == Some(node) { self.age } else { 0.0 };
        *self = Self { met: Some(node), age, since_touch: 0.0, is_loose };
    }

    /// The body that was last run into, however long ago.
    pub fn met(&self) -> Option<NodeId> {
        self.met
    }

    /// The body that is being pressed on.
    pub fn touching(&self) -> Option<NodeId> {
        self.met.filter(|_| self.since_touch <= CONTACT.grace)
    }

    /// Whether a loose prop has been in the way for long enough to be pushed.
    pub fn may_push(&self) -> bool {
        self.is_loose && self.touching().is_some() && self.age >= CONTACT.push_delay
    }

    /// Whether the body walks into that prop on purpose.
    pub fn is_pushing(&self) -> bool {
        self.may_push() && self.age < CONTACT.push_time
    }
}
