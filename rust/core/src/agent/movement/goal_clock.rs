//! Tells one goal on the move from a new goal.

/// Seconds. A position that is assigned again within this, close to the last, is the same goal.
const STREAK: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
pub struct GoalClock {
    since_assigned: f32,
    /// How often the goal has moved since its move result, if it has had one.
    nudges: Option<u32>,
    /// The game is hearing of a move result, so whatever it assigns is its next goal.
    pub is_answering: bool,
}

impl Default for GoalClock {
    fn default() -> Self {
        Self { since_assigned: STREAK, nudges: None, is_answering: false }
    }
}

impl GoalClock {
    /// Notes an assignment. Returns whether it only moves the goal.
    pub fn assign(&mut self, is_near_last: bool) -> bool {
        let is_nudge = is_near_last && self.since_assigned < STREAK && !self.is_answering;
        self.since_assigned = 0.0;
        self.nudges = self.nudges.filter(|_| is_nudge).map(|count| count.saturating_add(1));
        is_nudge
    }

    pub fn note_result(&mut self) {
        self.nudges = Some(0);
    }

    /// Returns whether the one assignment since the move result has turned out to be a goal of its own.
    pub fn advance(&mut self, delta: f32) -> bool {
        self.since_assigned = (self.since_assigned + delta).min(STREAK);
        self.since_assigned >= STREAK && self.nudges.take_if(|count| *count == 1).is_some()
    }
}
