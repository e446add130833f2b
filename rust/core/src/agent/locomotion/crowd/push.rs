//! An agent's request for room, and the rank that decides who heeds it. `right_of_way` acts on both.

use crate::base::tuning;
use glam::{Vec2, Vec3};

tuning! {
    RANK: RankSettings {
        /// How many agents a rank is handed along. Fewer leaves the back of a long file in the way.
        max_chain: i8 = 16,
    }
}

/// Whether two destinations are too near for an agent to stand on each.
pub(super) fn are_rivals(a: Option<Vec3>, b: Option<Vec3>, clearance: f32) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.distance(b) < clearance)
}

/// The agent with the greater rank has right of way. The fields are compared in their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) struct Rank {
    /// Describes the agent that the rank stems from: whether it has its turn, its priority, and its
    /// seniority in the crowd.
    pub source: (bool, f32, i64),
    /// The rank's holder goes the source's way, and is not backing off for it.
    pub is_advancing: bool,
    /// This falls by one for each agent that inherits the rank, so that those nearer the source win.
    nearness: i8,
}

impl Rank {
    pub fn of(has_turn: bool, priority: f32, serial: u32) -> Self {
        Self { source: (has_turn, priority, -i64::from(serial)), is_advancing: true, nearness: 0 }
    }

    pub fn handed_on(self, is_advancing: bool) -> Option<Self> {
        if self.nearness <= -RANK.max_chain {
            return None;
        }
        Some(Self { is_advancing, nearness: self.nearness - 1, ..self })
    }
}

/// An agent's request that others get out of its way.
#[derive(Clone, Copy)]
pub(super) struct Push {
    pub rank: Rank,
    pub direction: Vec2,
    /// The asking agent is held up, so even those who are going somewhere heed it.
    pub is_urgent: bool,
    /// There is no room to pass where the asking agent is. In the open, avoidance sorts a crowd out
    /// faster.
    pub is_confined: bool,
    pub destination: Option<Vec3>,
    /// How far the asking agent goes before it stops. Whoever stands beyond that may stay.
    pub distance_left: f32,
}

impl Push {
    pub fn of_obstacle(direction: Vec2) -> Option<Self> {
        let rank = Rank::of(false, 0.0, u32::MAX);
        (direction != Vec2::ZERO).then_some(Self {
            rank,
            direction,
            is_urgent: false,
            is_confined: false,
            destination: None,
            distance_left: f32::INFINITY,
        })
    }
}
