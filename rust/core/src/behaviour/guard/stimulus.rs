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
    /// The game has sent the guard to look.
    Order,
    /// Evidence that is too slight for a search.
    Oddity,
    /// A door that should be shut is open.
    OpenDoor,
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
    /// Seconds that the search for this lasts, if that is not the usual.
    pub search_time: Option<f32>,
}

impl Stimulus {
    pub fn new(memory: Memory, cause: Cause, alarm: f32) -> Self {
        Self { memory, cause, alarm, is_new: true, search_time: None }
    }

    /// Whether the stimulus is something out of place, which is worth a walk and no more.
    pub fn is_odd(&self) -> bool {
        matches!(self.cause, Cause::Oddity | Cause::OpenDoor)
    }

    /// Whether the stimulus is something that the guard goes to examine.
    pub fn is_evidence(&self) -> bool {
        self.cause == Cause::Evidence || self.is_odd()
    }

    /// Whether the stimulus is about a thing that the guard has found, and not about a character.
    pub fn is_find(&self) -> bool {
        self.is_evidence() || self.cause == Cause::HidingSpot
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
