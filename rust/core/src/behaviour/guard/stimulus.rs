//! The one thing that a guard is acting on.

use crate::base::NodeId;
use crate::perception::Memory;

/// How a guard came by its stimulus.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cause {
    #[default]
    Noise,
    /// Another guard or a civilian told the guard.
    Told,
    /// The game reported a position.
    Report,
    Sight,
    Evidence,
    /// The guard saw someone get into a hiding spot.
    HidingSpot,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stimulus {
    /// Where and when the stimulus arose. The memory's target is the body for evidence, and the spot for
    /// a hiding spot.
    pub memory: Memory,
    pub cause: Cause,
    /// The highest share of the alert threshold that the guard's suspicion of this has reached.
    pub alarm: f32,
    /// The guard has yet to react to this stimulus.
    pub is_new: bool,
}

impl Stimulus {
    /// Whether the stimulus is about a thing that the guard has found, and not about a character.
    pub fn is_find(&self) -> bool {
        matches!(self.cause, Cause::Evidence | Cause::HidingSpot)
    }

    /// The character that the stimulus is about.
    pub fn target(&self) -> Option<NodeId> {
        if self.is_find() { None } else { self.memory.target }
    }

    /// Whether the stimulus has taken the guard to the alert threshold.
    pub fn is_alarming(&self) -> bool {
        self.alarm >= 1.0
    }
}
